#include "sched/reserve.h"

#include "sched/allocation.h"
#include "sched/booking.h"
#include "sched/line.h"
#include "sched/outlook.h"
#include "sched/place.h"
#include "sched/rank.h"
#include "sched/sleep.h"

#define MOST_TIMES_IN_TURN 8

static int compare_times(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void add_time(const struct sched *sched, struct buf *times, uint64_t usec)
{
    usec = MAX(usec, sched->now_usec + 1);
    if (usec != NEVER)
        buf_append(times, &usec, sizeof usec);
}

/* When something is expected to be freed, in order. */
static size_t list_times(struct sched *sched, struct buf *times)
{
    EACH (struct allocation, run, &sched->allocations)
        add_time(sched, times, run->end_usec);
    EACH (struct allocation, claim, &sched->claims)
        add_time(sched, times, claim->end_usec);
    MAP_EACH (const struct advance, advance, &sched->advances)
        add_time(sched, times, advance->allocation->end_usec);
    size_t count = times->size / sizeof(uint64_t), distinct = 0;
    uint64_t *items = (uint64_t *)times->data;
    if (count)
        qsort(items, count, sizeof *items, compare_times);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || items[i] != items[distinct - 1])
            items[distinct++] = items[i];
    sched->work += count;
    return distinct;
}

/* Later is nearly always freer, so a long list is halved. That finds a time that fits, if not always the first. */
static struct allocation *place_earliest(struct sched *sched, struct category *category, const struct sched_job *job)
{
    AUTO(buf_free) struct buf times = { 0 };
    struct outlook outlook = outlook_of(sched, category, job, VIEW_LATER);
    struct allocation *best = NULL;
    for (size_t low = 0, high = list_times(sched, &times); low < high;) {
        size_t tried = high - low > MOST_TIMES_IN_TURN ? low + (high - low) / 2 : low;
        outlook.start_usec = ((const uint64_t *)times.data)[tried];
        struct allocation *found = place(sched, category, outlook);
        if (found) {
            allocation_free(best);
            best = found;
            high = tried;
        } else {
            low = tried + 1;
        }
    }
    return best;
}

bool claim_is_possible(struct sched *sched, struct category *category, const struct sched_job *job)
{
    struct allocation *claim = place_earliest(sched, category, job);
    bool found = claim != NULL;
    allocation_free(claim);
    return found;
}

const struct allocation *claim_of(const struct sched *sched, const struct sched_job *job)
{
    EACH (struct allocation, claim, &sched->claims)
        if (claim->job == job)
            return claim;
    return NULL;
}

void claims_expect(struct sched *sched)
{
    sched->claims_due |= sched->reserving && map_count(&sched->categories) <= FEW_CATEGORIES;
}

void claims_drop(struct sched *sched, const struct sched_job *job, bool booked)
{
    for (uint32_t i = sched->claims.count; i-- > 0;) {
        struct allocation *claim = sched->claims.items[i];
        if (job && claim->job != job)
            continue;
        if (booked)
            booking_add(sched, claim, -1);
        allocation_free(claim);
        vec_remove_at(&sched->claims, i);
        categories_stir(sched, NULL);
        claims_expect(sched);
    }
}

/* The claim that ranks last, if that is behind the job. */
static const struct allocation *last_behind(const struct sched *sched, double priority, const struct sched_job *job)
{
    const struct allocation *last = NULL;
    EACH (struct allocation, claim, &sched->claims)
        if (last ? ranks_before(last->priority, last->job, claim->priority, claim->job)
                 : ranks_before(priority, job, claim->priority, claim->job))
            last = claim;
    return last;
}

static bool lacks_claims(const struct sched *sched, const struct sched_job *job)
{
    uint32_t count = 0;
    EACH (struct allocation, claim, &sched->claims)
        count += claim->job == job;
    return count == 0 || (sched->hooks.ready_tasks && count < sched->hooks.ready_tasks(job, sched->hooks.context));
}

bool claims_make(struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    uint64_t work = sched->work;
    if (!request->reserve || request->immediate || request->reservation || !sched->config->max_reservation ||
        category->hopeless_epoch == sched->epoch)
        return true;
    bool is_done = true;
    for (const struct sched_job *job = category->first; job && is_done;) {
        if (!lacks_claims(sched, job)) {
            job = line_next(job);
            continue;
        }
        const struct allocation *behind = last_behind(sched, rank_of(sched, job, NULL).priority, job);
        if (sched->claims.count >= sched->config->max_reservation && !behind)
            break;
        struct allocation *claim = place_earliest(sched, category, job);
        if (!claim) {
            category->hopeless_epoch =
                place_is_possible(sched, category, outlook_of(sched, category, job, VIEW_EMPTY)) ? 0 : sched->epoch;
            break;
        }
        /* Those were made without regard to this one. While all are being made anew, that would never end. */
        sched->replanning.due |= behind && !sched->is_replanning;
        if (behind && sched->claims.count >= sched->config->max_reservation)
            claims_drop(sched, behind->job, true);
        claim->holding = HELD_FOR_JOB;
        booking_add(sched, claim, 1);
        vec_push(&sched->claims, claim);
        is_done = sched->work - work < MOST_WORK_A_CALL;
    }
    sched->replanning.cost += sched->work - work;
    return is_done;
}
