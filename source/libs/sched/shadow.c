#include "sched/shadow.h"

#include "sched/hours.h"
#include "sched/match.h"
#include "sched/node.h"
#include "sched/outlook.h"
#include "sched/reasons.h"
#include "sched/refresh.h"
#include "sched/resource.h"
#include "sched/shortfall.h"

/* A tick visits each host and run. It is skipped until events have paid for that. */
#define FREE_VISITS 512
#define VISITS_AN_EVENT 16
/* A shadow's time costs nothing, so only events pay for more tickets or claims than this; see struct allowance. */
#define MOST_RANKING_BY_TIME 1000
#define MOST_REPLANNING_BY_TIME 10000

struct sched *shadow_open(struct sched *real, const struct map *accounts, struct sched_hooks hooks, uint64_t now_usec)
{
    if (real->shadow)
        return NULL;
    struct sched *shadow = real->shadow = sched_new(real->catalog, accounts, hooks);
    shadow->now_usec = now_usec;
    shadow->tick_usec = real->tick_usec;
    shadow->ranking.most_by_time = MOST_RANKING_BY_TIME;
    shadow->replanning.most_by_time = MOST_REPLANNING_BY_TIME;
    shadow->treasury = real->treasury;
    shadow->planning = real->planning;
    shadow->has_override_tickets = real->has_override_tickets;
    return shadow;
}

void shadow_close(struct sched *real)
{
    sched_free(TAKE(real->shadow));
}

bool shadow_catch_up(struct sched *shadow)
{
    bool stale = shadow->stale;
    if (!cluster_rebuild(shadow))
        cluster_refresh(shadow);
    return stale;
}

static void copy_load(const struct node *node, struct strv *out)
{
    strv_extend(out, &node->reported);
    if (node->reported_layout)
        pairs_set(out, LAYOUT_LOAD_VALUE, node->reported_layout);
}

void shadow_copy_load(struct sched *real, const char *host)
{
    const struct node *node = map_get(&real->node_names, host);
    AUTO(strv_free) struct strv load = { 0 };
    if (!node)
        return;
    EACH (struct instance, instance, &node->instances) { /* a closed host's are in no record of theirs */
        struct instance *copy = map_get(&real->shadow->instance_names, instance->name);
        if (copy && ((copy->state ^ instance->state) & INSTANCE_SET_STATES))
            sched_set_state(real->shadow, copy, instance->state & INSTANCE_SET_STATES);
    }
    if (!node->up && !node->reported.count)
        return;
    copy_load(node, &load);
    sched_report(real->shadow, host, &load);
    if (!node->up)
        sched_report(real->shadow, host, NULL);
}

void node_copy_own_load(const struct node *node, struct strv *out)
{
    copy_load(node, out);
    for (uint32_t i = out->count; i-- > 0;)
        if (out->items[i][strcspn(out->items[i], ":=")] == ':')
            strv_remove_at(out, i);
}

/* A value on the good side of each load threshold that the host has crossed, or has never reported. */
static void calm_thresholds(struct sched *shadow, const struct instance *instance, struct strv *load)
{
    EACH (char, threshold, &instance->values->load_thresholds) {
        struct value limit;
        struct offer offer = { 0 };
        const struct resource *resource = resource_of_pair(shadow, threshold, &limit);
        if (!resource || (!match_threshold(shadow, instance, threshold, false, &offer) && offer.level))
            continue;
        const struct centry *centry = resource->centry;
        pairs_set(load, centry->name,
                  !centry_number_fits(centry, 0, limit.number) ? "0"
                  : centry->type == TYPE_BOOL                  ? "1"
                                                               : "1000T");
    }
}

static void forget_use(struct strv *load)
{
    static const char *const uses[] = { "mem_used",    "swap_used",     "virtual_used",   "cpu",
                                        "load_avg",    "load_short",    "load_medium",    "load_long",
                                        "np_load_avg", "np_load_short", "np_load_medium", "np_load_long" };
    static const char *const rests[][2] = { { "mem_free", "mem_total" },
                                            { "swap_free", "swap_total" },
                                            { "virtual_free", "virtual_total" } };
    for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
        if (pairs_get(load, uses[i]))
            pairs_set(load, uses[i], "0");
    for (size_t i = 0; i < ARRAY_SIZE(rests); i++)
        if (pairs_get(load, rests[i][1]))
            pairs_set(load, rests[i][0], pairs_get(load, rests[i][1]));
}

/* Load adjustments are divided by num_proc. */
void shadow_presume_idle(struct sched *shadow, const char *host, bool is_emptied)
{
    const struct node *node = sched_node(shadow, host);
    AUTO(strv_free) struct strv load = { 0 };
    uint32_t slots = 1;
    copy_load(node, &load);
    if (is_emptied)
        forget_use(&load);
    EACH (struct instance, instance, &node->instances) {
        calm_thresholds(shadow, instance, &load);
        slots = MAX(slots, instance->values->slots);
    }
    AUTO(freep) char *guess = xasprintf("%u", slots);
    if (!pairs_get(&load, "num_proc"))
        pairs_set(&load, "num_proc",
                  text_or(node->config ? pairs_get(&node->config->complex_values, "num_proc") : NULL, guess));
    sched_report(shadow, host, &load);
}

void sched_presume_connected(struct sched *sched, const char *host, bool connected)
{
    struct node *node = sched_node(sched, host);
    if (!node)
        return;
    node->up = connected;
    node_update(sched, node);
}

const struct vec *shadow_claims(const struct sched *shadow)
{
    return &shadow->claims;
}

/* The allocation's ends have DURATION_OFFSET added, which is also how late a run may be. */
uint64_t shadow_end_of(struct sched *shadow, const struct allocation *allocation)
{
    uint64_t end = allocation->end_usec > shadow->now_usec ? allocation->end_usec : allocation->latest_end_usec;
    if (end == NEVER || end < shadow->now_usec)
        return NEVER;
    return MAX(shadow->now_usec, end - MIN(end, shadow->offset_usec));
}

void shadow_outlive_load(const struct allocation *allocation)
{
    for (uint32_t i = 0; i < allocation->count; i++)
        allocation->shares[i].instance->node->has_outlived_load = true;
}

/* After a round the tickets are calculated anew, and then the claims, which may let another job pass. */
struct decision shadow_next(struct sched *shadow)
{
    struct decision decision = sched_next(shadow, shadow->now_usec);
    if (decision.kind == DECISION_START)
        shadow->has_new_runs = shadow->has_started_since_tick = true;
    if (decision.kind != DECISION_NONE || !shadow->claims.count || !shadow->has_new_runs)
        return decision;
    shadow->has_new_runs = false;
    shadow->ranking.last_usec = shadow->replanning.last_usec = 0;
    return (struct decision){ DECISION_PENDING };
}

static uint64_t interval_of(const struct sched *shadow)
{
    return seconds_to_usec(MAX(1, MIN(60, shadow->config->interval.value)));
}

static bool is_tick_paid(const struct sched *shadow, uint32_t events)
{
    return shadow->nodes.count + shadow->allocations.count <= FREE_VISITS + (uint64_t)events * VISITS_AN_EVENT;
}

/* A tick has the claims made anew. Those that were made before the last starts may then move, and let a job pass. */
static bool awaits_replanning(const struct sched *shadow)
{
    return shadow->claims.count && shadow->has_started_since_tick && is_tick_paid(shadow, 0) &&
           shadow->replanning.cost <= MOST_REPLANNING_BY_TIME;
}

/* Whether a queue is closed only by the load that recent jobs are expected to add. */
static bool awaits_fading(const struct sched *shadow)
{
    if (shadow->config->job_load_adjustments.count)
        EACH (struct instance, instance, &shadow->instances)
            if (instance->overloaded && !instance->state && instance->node->recent_slots > 0)
                return true;
    return false;
}

uint64_t shadow_next_change(struct sched *shadow)
{
    cluster_refresh(shadow);
    uint64_t next =
        awaits_fading(shadow) || awaits_replanning(shadow) ? shadow->tick_usec + interval_of(shadow) : NEVER;
    MAP_EACH (struct opening_hours, hours, &shadow->calendars) {
        uint64_t change =
            hours->state == CALENDAR_ON ? hours->closes_usec : hours_next_opening(hours, shadow->now_usec);
        if (change == NEVER && hours->state != CALENDAR_ON)
            change = hours->searched_usec + OPENING_HORIZON_USEC;
        next = MIN(next, change);
    }
    return MAX(next, shadow->now_usec + 1);
}

bool shadow_set_time(struct sched *shadow, uint64_t usec, uint32_t events)
{
    cluster_refresh(shadow);
    uint64_t last_tick = usec - (usec - MIN(usec, shadow->tick_usec)) % interval_of(shadow);
    bool ticks = last_tick > shadow->tick_usec && (is_tick_paid(shadow, events) || awaits_fading(shadow));
    if (ticks) {
        sched_tick(shadow, MAX(last_tick, shadow->now_usec));
        shadow->has_started_since_tick = false;
    }
    sched_clock(shadow, usec);
    return ticks;
}

/* A run that has what the category needs at any host, such as a licence or its owner's quota. */
static const struct allocation *holder_of_shared(const struct sched *shadow, const struct category *category)
{
    const struct allocation *found = NULL;
    EACH (struct allocation, run, &shadow->allocations) {
        if (run->category->holders[HOLDER_USER] == category->holders[HOLDER_USER] && run->category->needs_shared)
            return run;
        found = found || !run->category->needs_shared ? found : run;
    }
    return found;
}

struct hindrance shadow_hindrance(struct sched *shadow, const struct sched_job *job)
{
    static const struct share roles = { .is_master = true, .first_on_host = true };
    cluster_refresh(shadow);
    struct category *category = job->category;
    struct outlook outlook = outlook_of(shadow, category, job, VIEW_NOW);
    if (find_short_budget(shadow, category, &outlook, NULL))
        return (struct hindrance){ WAIT_START_BUDGET };
    const struct allocation *run = NULL;
    bool has_queue = false, lacks_shared = outlook_obstacle(shadow, category, &outlook) == WAIT_USER_LIMIT;
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    EACH (struct instance, instance, &shadow->instances) {
        struct obstacle obstacle = { 0 };
        if (!match_is_candidate(shadow, category, instance) ||
            (instance->state &
             ~(uint32_t)(INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED | INSTANCE_SUBORDINATED)))
            continue;
        has_queue = true;
        match_slots(shadow, category, &(struct site){ instance->node, instance, &outlook }, &roles, &obstacle);
        if (obstacle.kind == OBSTACLE_QUOTA || (obstacle.kind == OBSTACLE_RESOURCE && obstacle.offer.level == 'g'))
            lacks_shared |= obstacle.offer.source == 'c';
        else if (!run && obstacle.kind != OBSTACLE_RULE && instance->node->allocations.count)
            run = instance->node->allocations.items[0];
    }
    if (has_queue && (lacks_shared || (!run && category->request.pe)) && holder_of_shared(shadow, category))
        run = holder_of_shared(shadow, category);
    return (struct hindrance){ run         ? WAIT_START_BEHIND_ENDLESS
                               : has_queue ? WAIT_START_NOT_FREED
                                           : WAIT_START_CLOSED,
                               run ? run->job->id : 0 };
}
