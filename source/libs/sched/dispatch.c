/* Time passing, and runs that start and end. */
#include "sched/advance.h"
#include "sched/allocation.h"
#include "sched/category.h"
#include "sched/charges.h"
#include "sched/hours.h"
#include "sched/line.h"
#include "sched/maps.h"
#include "sched/memo.h"
#include "sched/meter.h"
#include "sched/node.h"
#include "sched/outlook.h"
#include "sched/place.h"
#include "sched/preempt.h"
#include "sched/rank.h"
#include "sched/refresh.h"
#include "sched/reserve.h"
#include "sched/run.h"
#include "sched/sleep.h"
#include "sched/standing.h"
#include "sched/suspension.h"
#include "sched/tickets.h"
#include "sched/together.h"

#define FREE_RANKING 64 /* jobs; see struct allowance */
#define FREE_REPLANNING 2000

void sched_clock(struct sched *sched, uint64_t now_usec)
{
    sched->now_usec = now_usec;
    cluster_refresh(sched);
    sched->changes++;
    memos_free(sched);
    standings_free(sched);
    advances_update(sched);
    charges_tick(sched);
    if (sched->has_put_off_attempt)
        categories_stir(sched, NULL);
    sched->has_put_off_attempt = false;
    if (!calendars_update(sched))
        return;
    EACH (struct node, node, &sched->nodes)
        node_update(sched, node);
    categories_stir(sched, NULL);
}

void sched_tick(struct sched *sched, uint64_t now_usec)
{
    sched_clock(sched, now_usec);
    sched->tick_usec = now_usec;
    sched->funds_stirred |= sched->treasury != NULL; /* a suspended run claims less and less */
    runs_refade(sched);
    EACH (struct node, node, &sched->nodes)
        thresholds_apply(sched, node);
    categories_tick(sched);
    sched->ranking.due |= !sched->in_round; /* the end of the round does that */
    sched->in_round = false;
    sched->replanning.due = true;
    sched->claims_due = sched->reserving && sched->config->max_reservation;
}

/* A job that overtakes a reservation may have taken what that counted on. */
static struct allocation *start(struct sched *sched, struct allocation *allocation, struct sched_job *job)
{
    const double *tickets = tickets_of(sched, job);
    memcpy(allocation->tickets, tickets, sizeof allocation->tickets);
    allocation->ranking = sched->rankings;
    claims_drop(sched, job, true);
    EACH (struct allocation, claim, &sched->claims)
        sched->replanning.due |= ranks_before(allocation->priority, job, claim->priority, claim->job);
    run_book(sched, allocation);
    /* Waiting jobs have the tickets that they would get if they started in turn, so a round needs no new ones. */
    sched->last_started = job;
    sched->started_since_ranking = true;
    return allocation;
}

/* An array that has started a task takes the place in line of its next. */
static void move_back(struct sched *sched, struct sched_job *job)
{
    struct category *category = job->category;
    sched->ranking.due |= !tickets_pass_to_next_task(sched, job);
    category->priority = rank_of(sched, category->first, NULL).priority;
    if (!category->asleep)
        heap_update(&sched->awake, &category->awake);
}

static bool prepare_round(struct sched *sched)
{
    if (sched->last_started)
        move_back(sched, TAKE(sched->last_started));
    sched->ranking.due |= !sched->in_round && tickets_lack_tasks(sched);
    if (!ranks_refresh(sched, FREE_RANKING))
        return false;
    if (sched->claims.count && allowance_take(&sched->replanning, sched->now_usec, FREE_REPLANNING)) {
        claims_drop(sched, NULL, true);
        sched->replanning.cost = 0;
        sched->is_replanning = true;
    }
    categories_wake(sched);
    return true;
}

static bool has_more(const struct sched *sched)
{
    if (sched->outdated)
        return true;
    return (sched->open.count || sched->claims_due) && sched->waiting &&
           (sched->ranking_step != RANKING_DONE || heap_first(&sched->awake) ||
            (categories_are_stirred(sched) && !LIST_EMPTY(&sched->asleep)));
}

static struct allocation *take_next_of_job(struct sched *sched)
{
    struct allocation *allocation = sched->together.items[sched->together.count - 1];
    vec_truncate(&sched->together, sched->together.count - 1);
    return allocation;
}

static struct allocation *place_first(struct sched *sched, struct category *category)
{
    struct outlook outlook = outlook_of(sched, category, category->first, VIEW_NOW);
    if (category->request.together <= 1) {
        struct allocation *allocation = place(sched, category, outlook);
        if (allocation)
            allocation_choose(sched, allocation);
        return allocation;
    }
    AUTO(vec_free) struct vec placed = { 0 };
    together_place(sched, category, outlook, &placed);
    for (uint32_t i = placed.count; i-- > 0;)
        vec_push(&sched->together, placed.items[i]);
    return placed.count ? take_next_of_job(sched) : NULL;
}

static struct allocation *find_next(struct sched *sched, struct sched_job **ret_job, struct buf *victims)
{
    if ((sched->open.count == 0 && !sched->claims_due) || !prepare_round(sched))
        return NULL;
    uint64_t end = sched->work + MOST_WORK_A_CALL;
    for (struct heap_node *first; sched->work < end && (first = heap_first(&sched->awake)); sched->work += 8) {
        struct category *category = CONTAINER_OF(first, struct category, awake);
        *ret_job = category->first;
        struct allocation *allocation = place_first(sched, category);
        if (!allocation && (allocation = preempt_place(sched, category, victims))) {
            allocation->borrows = victims->size;
            *ret_job = (struct sched_job *)allocation->job;
        }
        if (allocation)
            return start(sched, allocation, *ret_job);
        if (claims_make(sched, category))
            category_sleep(sched, category);
    }
    /* A claim that was displaced has stirred them all. Were that a new pass, it could call for another without end. */
    bool pass_goes_on = heap_first(&sched->awake) || sched->all_stirred;
    sched->claims_due &= pass_goes_on;
    sched->is_replanning &= pass_goes_on;
    sched->ranking.due |= sched->started_since_ranking;
    return NULL;
}

struct decision sched_next(struct sched *sched, uint64_t now_usec)
{
    struct decision decision = { DECISION_START };
    sched->now_usec = now_usec;
    if (sched->together.count) {
        decision.allocation = take_next_of_job(sched);
        decision.job = (struct sched_job *)decision.allocation->job;
        if (sched->last_started)
            move_back(sched, TAKE(sched->last_started));
        decision.is_followed = sched->together.count > 0;
        start(sched, decision.allocation, decision.job);
        return decision;
    }
    sched->in_round &= sched->waiting > 0;
    if (sched->waiting == 0 && sched->outdated == 0 && !sched->yielded)
        return (struct decision){ DECISION_NONE };
    /* Either half of a refresh is work enough for a call. Never twice in a row, or a stream of changes would starve
     * the jobs. */
    sched->yielded = !sched->yielded && cluster_rebuild(sched);
    if (sched->yielded)
        return (struct decision){ DECISION_PENDING };
    cluster_refresh(sched);
    decision.allocation = find_next(sched, &decision.job, &decision.victims);
    sched->in_round = decision.allocation != NULL;
    decision.is_followed = sched->together.count > 0;
    if (decision.allocation)
        return decision;
    categories_catch_up(sched);
    return (struct decision){ has_more(sched) ? DECISION_PENDING : DECISION_NONE };
}

struct decision sched_start_in_place_of(struct sched *sched, struct sched_job *job, const struct buf *victims)
{
    struct decision decision = { DECISION_NONE, .job = job };
    cluster_refresh(sched);
    if (!(decision.allocation = preempt_place_by_hand(sched, job, victims, &decision.victims)))
        return decision;
    if (sched->last_started)
        move_back(sched, TAKE(sched->last_started));
    decision.kind = DECISION_START;
    decision.allocation->borrows = decision.victims.size;
    start(sched, decision.allocation, job);
    sched->ranking.due = true;
    return decision;
}

struct allocation *sched_restore(struct sched *sched, const struct sched_job *job, const struct request *request,
                                 const char *pe, const struct vec *grants, const struct vec *map_grants,
                                 uint64_t start_usec)
{
    cluster_refresh(sched);
    struct category *category = category_get(sched, request);
    struct allocation *allocation = allocation_of_grants(sched, category, pe, grants);
    struct outlook outlook = outlook_of(sched, category, job, VIEW_NOW);
    allocation->job = job;
    allocation->ranking = sched->rankings;
    allocation->advance = outlook.advance;
    allocation->start_usec = outlook.start_usec = start_usec;
    outlook_set_ends(sched, &outlook, allocation);
    EACH (struct map_grant, grant, map_grants)
        vec_push(&allocation->map_grants, object_copy(&map_grant_type, grant));
    run_book(sched, allocation);
    category_put(sched, category);
    sched->ranking.due = true;
    return allocation;
}

void sched_set_stopped(struct sched *sched, struct allocation *allocation, bool stopped)
{
    cluster_refresh(sched);
    allocation->stopped = stopped;
    for (uint32_t i = 0; i < allocation->count; i++)
        node_update(sched, allocation->shares[i].instance->node);
}

void sched_release(struct sched *sched, struct allocation *allocation)
{
    bool orphan_emptied = false;
    cluster_refresh(sched);
    run_unbook(sched, allocation);
    if (allocation->lent)
        vec_remove(&sched->victims, allocation);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        node_update(sched, share->instance->node);
        categories_stir(sched, share->instance->node);
        orphan_emptied |= (share->instance->state & INSTANCE_ORPHANED) && share->instance->level.slots_used == 0;
    }
    category_put(sched, allocation->category);
    allocation_free(allocation);
    sched->ranking.due = sched->replanning.due = true;
    sched->replanning.events++;
    sched->stale = orphan_emptied;
}

void sched_hold_ids(struct sched *sched, const struct vec *map_grants)
{
    vec_push(&sched->held_ids, (void *)map_grants);
    if (!sched->stale)
        maps_book(sched, map_grants, 1);
}

void sched_release_ids(struct sched *sched, const struct vec *map_grants)
{
    vec_remove(&sched->held_ids, map_grants);
    if (!sched->stale)
        maps_book(sched, map_grants, -1);
    categories_stir(sched, NULL);
}
