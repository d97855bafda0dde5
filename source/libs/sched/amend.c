/* Runs whose request or time changes while they keep their place. */
#include "sched/category.h"
#include "sched/gauges.h"
#include "sched/match.h"
#include "sched/outlook.h"
#include "sched/refresh.h"
#include "sched/run.h"
#include "sched/sleep.h"
#include "sched/want.h"

struct booking_terms {
    struct category *category;
    uint64_t end_usec, latest_end_usec;
};

static void rebook(struct sched *sched, struct allocation *allocation, struct booking_terms terms)
{
    run_unbook(sched, allocation);
    allocation->category->references--; /* the caller has another */
    allocation->category = terms.category;
    allocation->end_usec = terms.end_usec;
    allocation->latest_end_usec = terms.latest_end_usec;
    run_book(sched, allocation);
}

struct raise {
    struct sched *sched;
    const struct allocation *allocation;
    struct booking_terms before;
    struct reason *lack;
};

static bool is_raised(const struct raise *raise, const struct resource *resource, const struct share *share)
{
    return wants_amount(&raise->allocation->category->hard, resource, share) >
           wants_amount(&raise->before.category->hard, resource, share);
}

static double peak_from(const struct raise *raise, const struct gauge *gauge, uint64_t usec)
{
    uint64_t start = MAX(usec, raise->sched->now_usec), end = raise->allocation->latest_end_usec;
    struct outlook outlook = { VIEW_NOW, start, end == NEVER ? NEVER : MAX(end, start + 1) - start };
    return meter_peak(raise->sched, gauge->meter, &(struct site){ .outlook = &outlook });
}

static bool lacks_load(const struct raise *raise, const struct gauge *gauge)
{
    const struct allocation *run = raise->allocation;
    AUTO(buf_free) struct buf excess = { 0 };
    double more = 0;
    for (const struct share *share = run->shares; share < run->shares + run->count; share++)
        if (gauge->level == 'g' || streq(gauge->name, share->instance->node->name))
            more += wants_amount(&run->category->hard, gauge->resource, share) -
                    wants_amount(&raise->before.category->hard, gauge->resource, share);
    if (more <= MAX(0, gauge->load->number))
        return false;
    centry_format(gauge->resource->centry, more - gauge->load->number, &excess);
    *raise->lack = reason_make(WAIT_AMEND_TAKEN, "%s%s%s", gauge->resource->centry->name, gauge->name, excess.data);
    return true;
}

/* The reservations of waiting jobs are made anew afterwards, and do not count. */
static bool lacks_room(const struct gauge *gauge, void *context)
{
    const struct raise *raise = context;
    const struct allocation *allocation = raise->allocation;
    bool takes_more = false, stays_longer = allocation->latest_end_usec > raise->before.latest_end_usec;
    for (uint32_t i = 0; i < allocation->count; i++)
        takes_more |= is_raised(raise, gauge->resource, &allocation->shares[i]);
    if (!takes_more && !stays_longer)
        return false;
    if (takes_more && gauge->load && lacks_load(raise, gauge))
        return true;
    double peak = peak_from(raise, gauge, takes_more ? 0 : raise->before.latest_end_usec);
    bool is_reserved = peak > gauge->meter->used && !(takes_more && gauge_is_exceeded_by(gauge, gauge->meter->used));
    if (!gauge_is_exceeded_by(gauge, peak) || (!takes_more && !is_reserved))
        return false;
    const struct centry *centry = gauge->resource->centry;
    AUTO(buf_free) struct buf excess = { 0 };
    centry_format(centry, (is_reserved ? peak : gauge->meter->used) - gauge->capacity, &excess);
    *raise->lack = reason_make(is_reserved           ? WAIT_AMEND_RESERVED
                               : gauge->level == 'l' ? WAIT_AMEND_QUOTA
                               : gauge->level == 'a' ? WAIT_AMEND_BEYOND_ADVANCE
                                                     : WAIT_AMEND_TAKEN,
                               "%s%s%s", centry->name, gauge->name, excess.data);
    return true;
}

static bool lacks_offer(const struct raise *raise)
{
    const struct allocation *allocation = raise->allocation;
    const struct wants *wants = &allocation->category->hard;
    struct outlook outlook = outlook_at_present(raise->sched, VIEW_NOW);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        struct site site = { share->instance->node, share->instance, &outlook };
        for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
            if (want->resource && want->requested && is_raised(raise, want->resource, share) &&
                !match_offer(raise->sched, &site, want->resource, &(struct offer){ 0 })) {
                *raise->lack =
                    reason_make(WAIT_AMEND_NOT_OFFERED, "%s%s", want->resource->centry->name, share->instance->name);
                return true;
            }
        }
    }
    return false;
}

static bool outlasts_advance(const struct raise *raise)
{
    const struct allocation *run = raise->allocation;
    if (!run->advance ||
        run->latest_end_usec <= MAX(raise->before.latest_end_usec, run->advance->reservation->end_usec))
        return false;
    *raise->lack = reason_make(WAIT_AMEND_ADVANCE_ENDS, "%u", run->advance->reservation->id);
    return true;
}

/* An operator may give a run more time than its queue has. */
static struct booking_terms terms_of(struct sched *sched, const struct allocation *allocation,
                                     struct category *category, double limit_seconds)
{
    uint64_t most = limit_seconds > 0 ? seconds_to_usec(limit_seconds) + sched->offset_usec : NEVER;
    uint64_t expected = MIN(category->length_usec, most);
    for (uint32_t i = 0; i < allocation->count; i++)
        if (isfinite(allocation->shares[i].instance->expected_seconds))
            expected =
                MIN(expected, seconds_to_usec(allocation->shares[i].instance->expected_seconds) + sched->offset_usec);
    return (struct booking_terms){ category, time_after(allocation->start_usec, expected),
                                   time_after(allocation->start_usec, MIN(category->longest_usec, most)) };
}

bool sched_amend(struct sched *sched, struct allocation *allocation, const struct request *request,
                 double limit_seconds, struct reason *ret_lack)
{
    cluster_refresh(sched);
    struct category *old = allocation->category, *new = category_get(sched, request);
    struct raise raise = { sched, allocation, { old, allocation->end_usec, allocation->latest_end_usec }, ret_lack };
    old->references++;
    rebook(sched, allocation, terms_of(sched, allocation, new, limit_seconds));
    bool fails = ret_lack && (outlasts_advance(&raise) || lacks_offer(&raise) ||
                              gauges_find(sched, allocation, lacks_room, &raise));
    if (fails)
        rebook(sched, allocation, raise.before);
    category_put(sched, old);
    category_put(sched, new);
    categories_stir(sched, NULL);
    sched->ranking.due = sched->replanning.due = true;
    sched->replanning.events++;
    return !fails;
}

static void book_again(struct sched *sched, struct allocation *allocation)
{
    run_book(sched, allocation);
    allocation->category->references--;
}

void sched_delay_start(struct sched *sched, struct allocation *allocation, uint64_t start_usec)
{
    cluster_refresh(sched);
    uint64_t delay = start_usec - MIN(start_usec, allocation->start_usec);
    run_unbook(sched, allocation);
    allocation->start_usec += delay;
    allocation->end_usec = time_after(allocation->end_usec, delay);
    allocation->latest_end_usec = time_after(allocation->latest_end_usec, delay);
    book_again(sched, allocation);
}

void sched_restore_borrower(struct sched *sched, struct allocation *allocation)
{
    cluster_refresh(sched);
    run_unbook(sched, allocation);
    allocation->borrows = true;
    book_again(sched, allocation);
}
