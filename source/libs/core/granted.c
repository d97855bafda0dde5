#include "core/granted.h"

#define MOST_SUSPENSIONS 100

static bool is_same(const struct holding *a, const struct holding *b)
{
    return streq(a->resource, b->resource) && a->booked == b->booked && a->requested == b->requested &&
           a->kept == b->kept;
}

/* Takes the equal of an old holding out of the new ones of its place. */
static bool take_equal(struct vec *present, const struct holding *old)
{
    for (uint32_t i = 0; i < present->count; i++) {
        if (is_same(present->items[i], old)) {
            object_free(&holding_type, present->items[i]);
            vec_remove_at(present, i);
            return true;
        }
    }
    return false;
}

void granted_note(const struct core *core, struct run *run)
{
    struct run_record *record = &run->record;
    if (!record->has_holdings) {
        sched_list_holdings(core->sched, run->allocation, &record->holdings);
        record->has_holdings = true;
        return;
    }
    AUTO(vec_free) struct vec old = record->holdings, new = { 0 }, here = { 0 };
    record->holdings = (struct vec){ 0 };
    sched_list_holdings(core->sched, run->allocation, &new);
    for (uint32_t place = 0, i = 0, k = 0; place < record->grants.count; place++) {
        vec_truncate(&here, 0);
        for (; k < new.count && ((struct holding *)new.items[k])->place == place; k++)
            vec_push(&here, new.items[k]);
        for (struct holding *holding; i < old.count && (holding = old.items[i])->place <= place; i++) {
            if (!holding->until_usec && !take_equal(&here, holding))
                holding->until_usec = core->now_usec;
            vec_push(&record->holdings, holding);
        }
        EACH (struct holding, holding, &here) {
            holding->from_usec = core->now_usec;
            vec_push(&record->holdings, holding);
        }
    }
}

/* The two that are closest become one, as long as both were, so the sum stays right. */
static void merge_closest(struct vec *times)
{
    struct suspended_time **items = (struct suspended_time **)times->items;
    uint32_t best = 0;
    for (uint32_t i = 1; i + 1 < times->count; i++)
        if (items[i + 1]->until_usec - items[i]->from_usec < items[best + 1]->until_usec - items[best]->from_usec)
            best = i;
    struct suspended_time *first = items[best], *second = items[best + 1];
    first->until_usec += (second->until_usec / USEC_PER_SEC - second->from_usec / USEC_PER_SEC) * USEC_PER_SEC;
    object_free(&suspended_time_type, second);
    vec_remove_at(times, best + 1);
}

/* It counts from when the host says that the job has stopped, since a notice may come first. */
bool granted_note_suspension(const struct core *core, struct run *run)
{
    struct vec *times = &run->record.suspensions;
    struct suspended_time *last = times->count ? times->items[times->count - 1] : NULL;
    bool was = last && !last->until_usec, is_suspended = (run->record.suspended || run->allocation->suspension) &&
                                                         (was || run->has_stopped || run->record.simulated);
    AUTO(strv_free) struct strv lent = { 0 };
    EACH (struct holding, holding, run->allocation->lent ? &run->record.holdings : &(struct vec){ 0 })
        if (!streq(holding->resource, "slots") && allocation_has_lent(run->allocation, holding->resource))
            strv_add(&lent, holding->resource);
    if (is_suspended == was && (!was || lent.count == last->lent.count))
        return false;
    uint64_t now = last ? MAX(core->now_usec, MAX(last->from_usec, last->until_usec)) : core->now_usec;
    if (was)
        last->until_usec = now;
    if (is_suspended && times->count >= MOST_SUSPENSIONS)
        merge_closest(times);
    if (is_suspended)
        vec_push(times, object_copy(&suspended_time_type, &(struct suspended_time){ now, 0, lent }));
    return true;
}

/* Its owner can wake the processes behind qmaster's back. */
void granted_note_end(struct run *run, const struct run_report *report)
{
    struct vec *times = &run->record.suspensions;
    struct span whole = { (uint32_t)(report->start_usec / USEC_PER_SEC), (uint32_t)(report->end_usec / USEC_PER_SEC) };
    double busy = (report->usage.cpu + run_task_usage(run)->cpu) / MAX(1, run->allocation->slots);
    int64_t room = (int64_t)whole.until - whole.from - (int64_t)MIN(MAX(0, busy), UINT32_MAX);
    EACH (struct suspended_time, time, times) {
        struct span span = span_within(whole, time->from_usec, time->until_usec);
        int64_t kept = MAX(0, MIN(room, (int64_t)span.until - span.from));
        if (kept < (int64_t)span.until - span.from)
            time->until_usec = MAX(time->from_usec, (span.from + (uint64_t)kept) * USEC_PER_SEC);
        room -= kept;
    }
}
