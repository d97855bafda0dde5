#include "sched/preempt.h"

#include "sched/allocation.h"
#include "sched/line.h"
#include "sched/match.h"
#include "sched/outlook.h"
#include "sched/tiers.h"
#include "sched/victims.h"

/* An attempt in vain visits every run below. Beyond this much work, it is not repeated until time has paid for it. */
#define FREE_ATTEMPT 2000
#define USEC_FOR_WORK 4

/* The tasks of -tcon y start at one moment or not at all, and an advance reservation has its own room. */
static bool may_preempt(struct sched *sched, struct category *category, const struct sched_job *job)
{
    struct outlook outlook = outlook_of(sched, category, job, VIEW_NOW);
    return category->request.together <= 1 && !category->request.reservation &&
           !outlook_obstacle(sched, category, &outlook);
}

/* A victim that is suspended already is in any queue's reach, or it would shield the run that has displaced it.
 * Nobody gains if a job displaces one of its owner's with the same request. */
static void list_candidates(struct sched *sched, const struct sched_job *job, const struct tier *tier, struct buf *out)
{
    sched->work += sched->allocations.count;
    EACH (struct allocation, run, &sched->allocations) {
        struct victim victim = { run };
        if (!run->advance &&
            (run->lent || (tier_is_above(tier, run) && run->job != job && run->category != job->category)) &&
            sched->hooks.judge_victim(&victim, sched->hooks.context))
            buf_append(out, &victim, sizeof victim);
    }
}

static struct allocation *place_in_tier(struct sched *sched, const struct sched_job *job, const struct tier *tier,
                                        struct buf *victims)
{
    AUTO(vec_free) struct vec among = { 0 };
    AUTO(buf_free) struct buf candidates = { 0 };
    EACH (struct instance, instance, &sched->open)
        if (instance->tier == tier && match_is_candidate(sched, job->category, instance))
            vec_push(&among, instance);
    sched->work += sched->open.count / 8;
    if (among.count)
        list_candidates(sched, job, tier, &candidates);
    return candidates.size ? victims_choose(sched, job, &among, &candidates, victims) : NULL;
}

static const struct sched_job *first_that_may(struct sched *sched, const struct category *category)
{
    const struct sched_job *job = category->first;
    for (; job && !sched->hooks.may_preempt(job, sched->hooks.context); job = line_next(job)) {
        sched->has_put_off_attempt = true;
        sched->work++;
    }
    return job;
}

struct allocation *preempt_place(struct sched *sched, struct category *category, struct buf *victims)
{
    if (!sched->preempts || !sched->hooks.judge_victim || !may_preempt(sched, category, category->first))
        return NULL;
    if (sched->now_usec < category->preempts_after_usec) {
        sched->has_put_off_attempt = true;
        return NULL;
    }
    struct allocation *best = NULL;
    uint64_t work = sched->work;
    const struct sched_job *job = first_that_may(sched, category);
    tiers_refresh(sched);
    EACH (struct tier, tier, job ? &sched->tiers : &(struct vec){ 0 }) {
        AUTO(buf_free) struct buf own = { 0 };
        struct allocation *allocation = place_in_tier(sched, job, tier, &own);
        if (allocation && (!best || victims_are_fewer(&own, victims))) {
            allocation_free(best);
            best = TAKE(allocation);
            buf_free(victims);
            buf_append(victims, own.data, own.size);
        }
        allocation_free(allocation);
    }
    if (!best && sched->work - work > FREE_ATTEMPT)
        category->preempts_after_usec = sched->vain_until_usec =
            MAX(sched->vain_until_usec, sched->now_usec) + (sched->work - work) * USEC_FOR_WORK;
    return best;
}

struct allocation *preempt_place_by_hand(struct sched *sched, const struct sched_job *job, const struct buf *candidates,
                                         struct buf *victims)
{
    AUTO(vec_free) struct vec among = { 0 };
    if (!may_preempt(sched, job->category, job))
        return NULL;
    EACH (struct instance, instance, &sched->open)
        vec_push(&among, instance);
    EACH (struct instance, instance, &sched->instances)
        if (!instance->open && !instance->state)
            vec_push(&among, instance);
    AUTO(buf_free) struct buf all = { 0 };
    AUTO(map_free) struct map named = { 0 };
    buf_append(&all, candidates->data, candidates->size);
    ITEMS_EACH (struct victim, victim, candidates)
        map_put_bytes(&named, &victim->allocation, sizeof(void *), victim);
    EACH (struct allocation, run, &sched->victims) {
        struct victim victim = { run };
        if (!map_get_bytes(&named, &run, sizeof(void *)) && sched->hooks.judge_victim(&victim, sched->hooks.context))
            buf_append(&all, &victim, sizeof victim);
    }
    return victims_choose(sched, job, &among, &all, victims);
}
