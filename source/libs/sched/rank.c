#include "sched/rank.h"

#include "sched/line.h"
#include "sched/tickets.h"

/* A unit of cost is about a microsecond. So a tenth of the time may go into it, and some more for each event. */
#define USEC_A_UNIT 10
#define UNITS_AN_EVENT 16

bool allowance_take(struct allowance *allowance, uint64_t now_usec, uint64_t free_cost)
{
    uint64_t passed = now_usec >= allowance->last_usec ? now_usec - allowance->last_usec : NEVER;
    uint64_t by_time = MIN(passed / USEC_A_UNIT, allowance->most_by_time ? allowance->most_by_time : NEVER);
    if (!allowance->due || allowance->cost > free_cost + allowance->events * UNITS_AN_EVENT + by_time)
        return false;
    allowance->due = false;
    allowance->events = 0;
    allowance->last_usec = now_usec;
    return true;
}

/* Then a job's rank depends on the other jobs, or on its age; otherwise on its category alone. */
static bool is_dynamic(const struct sched *sched)
{
    return sched->config->weight_waiting_time != 0 || tickets_are_in_force(sched);
}

static double waiting_urgency(const struct sched *sched, const struct sched_job *job)
{
    uint64_t now = sched->ranked_usec / USEC_PER_SEC, since = job->since_usec / USEC_PER_SEC;
    return sched->config->weight_waiting_time * (double)(now - MIN(now, since));
}

static double urgency_of(const struct category *category)
{
    return category->resource_urgency + category->deadline_urgency;
}

struct rank rank_of(const struct sched *sched, const struct sched_job *job, const struct allocation *allocation)
{
    const struct sched_config *config = sched->config;
    const struct category *category = job->category;
    const double *tickets = allocation ? tickets_of_run(sched, allocation) : tickets_of(sched, job);
    double span = sched->most_urgency.value - sched->least_urgency.value;
    struct rank rank = { .nposix = (category->request.priority + 1024) / 2048.0,
                         .resource_urgency = category->resource_urgency,
                         .waiting_urgency = waiting_urgency(sched, job),
                         .deadline_urgency = category->deadline_urgency };
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++)
        rank.tickets += rank.by_policy[policy] = tickets[policy];
    rank.urgency = urgency_of(category) + rank.waiting_urgency;
    rank.nurgency = span > 0 ? MAX(0, MIN(1, (rank.urgency - sched->least_urgency.value) / span)) : 0.5;
    rank.ntickets = sched->most_tickets > 0 ? MIN(1, rank.tickets / sched->most_tickets) : 0.5;
    double all = allocation ? sched->running_tickets : sched->waiting_tickets;
    rank.share = all > 0 ? rank.tickets / all : 0;
    rank.priority = config->weight_priority * rank.nposix + config->weight_urgency * rank.nurgency +
                    config->weight_ticket * rank.ntickets;
    return rank;
}

/* Returns whether the extreme moved, or lost its last holder. */
static bool track_extreme(struct extreme *extreme, double value, double direction, int change)
{
    if (change > 0 && (extreme->holders == 0 || (value - extreme->value) * direction > 0)) {
        *extreme = (struct extreme){ value, 1 };
        return true;
    }
    if (value == extreme->value)
        extreme->holders += (uint32_t)change;
    return extreme->holders == 0;
}

static bool track_urgency(struct sched *sched, double urgency, int change)
{
    bool least_moved = track_extreme(&sched->least_urgency, urgency, -1, change);
    return track_extreme(&sched->most_urgency, urgency, 1, change) || least_moved;
}

void category_set_active(struct sched *sched, struct category *category, int change)
{
    category->active += (uint32_t)change;
    sched->ranking.events++;
    sched->changes++;
    if (!sched->stale && !sched->ranks_stale && category->active == (change > 0) && !is_dynamic(sched))
        sched->ranks_stale = track_urgency(sched, urgency_of(category), change);
}

static void find_extremes(struct sched *sched)
{
    bool ages = sched->config->weight_waiting_time != 0;
    sched->least_urgency = sched->most_urgency = (struct extreme){ 0 };
    CATEGORIES_EACH (category, sched) {
        if (category->active && !ages) {
            track_urgency(sched, urgency_of(category), 1);
        } else if (category->waiting) {
            track_urgency(sched, urgency_of(category) + waiting_urgency(sched, category->first), 1);
            track_urgency(sched, urgency_of(category) + waiting_urgency(sched, line_last(category)), 1);
        }
    }
    if (ages)
        EACH (struct allocation, run, &sched->allocations)
            track_urgency(sched, urgency_of(run->category) + waiting_urgency(sched, run->job), 1);
}

static void set_priorities(struct sched *sched)
{
    sched->changes++;
    find_extremes(sched);
    CATEGORIES_EACH (category, sched)
        if (category->waiting)
            category->priority = rank_of(sched, category->first, NULL).priority;
    EACH (struct allocation, claim, &sched->claims)
        claim->priority = rank_of(sched, claim->job, NULL).priority;

    if (sched->claims.count && is_dynamic(sched)) /* a job may have overtaken the claim that held it back */
        sched->replanning.due = true;
}

bool ranks_refresh(struct sched *sched, uint64_t free_cost)
{
    uint32_t running = sched->config->weight_waiting_time != 0 ? sched->allocations.count : sched->run_groups.count;
    uint32_t past = sched->config->tickets_share && sched->accounts ? map_count(sched->accounts) : 0;
    sched->ranking.cost =
        map_count(&sched->categories) + running + past + MIN(sched->waiting, MOST_ENTRIES) + sched->more_tasks;
    bool at_once = map_count(&sched->categories) < MOST_ENTRIES;
    if (sched->ranking_step == RANKING_DONE &&
        ((is_dynamic(sched) && allowance_take(&sched->ranking, sched->now_usec, free_cost)) || sched->ranks_stale)) {
        sched->ranks_stale = sched->started_since_ranking = false;
        sched->last_started = NULL;
        sched->ranked_usec = sched->now_usec;
        sched->changes++;
        tickets_calculate(sched);
        sched->ranking_step = RANKING_PRIORITIES;
        if (!at_once)
            return false;
    }
    if (sched->ranking_step == RANKING_PRIORITIES) {
        set_priorities(sched);
        sched->ranking_step = RANKING_ORDER;
        if (!at_once)
            return false;
    }
    if (sched->ranking_step == RANKING_ORDER)
        heap_reorder(&sched->awake);
    sched->ranking_step = RANKING_DONE;
    return true;
}
