/* Who holds what: making decisions, booking them, and giving them back. */
#include "sched/internal.h"

#define MOST_WORK_A_CALL 20000
#define FREE_RANKING 64 /* jobs; see struct allowance */
#define FREE_REPLANNING 2000

struct sched *sched_new(const struct catalog *catalog, const struct map *accounts, struct sched_hooks hooks)
{
    struct sched *sched = xmalloc(sizeof *sched);
    *sched = (struct sched){
        .catalog = catalog, .accounts = accounts, .hooks = hooks, .stale = true, .awake.before = category_before
    };
    return sched;
}

static void pe_meters_free(struct sched *sched)
{
    MAP_EACH (struct meter, meter, &sched->pe_meters) {
        meter_free(meter);
        free(meter);
    }
    map_free(&sched->pe_meters);
}

void sched_free(struct sched *sched)
{
    cluster_free(sched);
    quotas_free(sched);
    holders_free(sched);
    pe_meters_free(sched);
    heap_free(&sched->awake);
    vec_free(&sched->stirred);
    vec_free(&sched->category_list);
    vec_free(&sched->allocations);
    vec_free(&sched->held_ids);
    vec_free(&sched->claims);
    free(sched->entries);
    free(sched);
}

void sched_invalidate(struct sched *sched)
{
    sched->stale = true;
    sched->rebuilt = false;
}

struct meter *pe_meter(struct sched *sched, const char *pe)
{
    struct meter *meter = map_get(&sched->pe_meters, pe);
    if (!meter)
        map_put(&sched->pe_meters, pe, meter = xcalloc(1, sizeof *meter));
    return meter;
}

/* A run in an advance reservation takes from that, which has taken from the levels already. */
void booking_add_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                       enum booking booking, int sign)
{
    struct level *levels[] = { &sched->global, &share->instance->node->level, &share->instance->level };
    const struct wants *wants = &holder->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        bool skipped = holder->holding == HELD_IN_ADVANCE && !want_is_reserved(sched, want);
        double amount = skipped ? 0 : sign * want_amount(want, share);
        for (size_t i = 0; i < ARRAY_SIZE(levels) && amount != 0; i++) {
            struct pool *pool = advance_pool(holder->advance, levels[i], want->resource);
            bool idle = i == 0 && booking == BOOK_HOLD && !levels[0]->fixed[want->resource->index].text &&
                        !(want->resource == sched->slots && sched->globally_exclusive);
            if (pool || !idle)
                meter_book(sched, pool ? &pool->meter : &levels[i]->meters[want->resource->index], holder, booking,
                           amount);
        }
    }
    if (!holder->advance && holder->holding != HELD_IN_ADVANCE && holder->category->quota_rules.count)
        quotas_book(sched, holder, share, booking, sign);
}

void booking_add(struct sched *sched, const struct allocation *allocation, int sign)
{
    for (uint32_t i = 0; i < allocation->count; i++)
        booking_add_share(sched, allocation, &allocation->shares[i], BOOK_HOLD, sign);
    if (allocation->pe && !allocation->advance)
        meter_book(sched, pe_meter(sched, allocation->pe), allocation, BOOK_HOLD, sign * (double)allocation->slots);
    maps_book(sched, &allocation->map_grants, sign);
}

/* Adds how much of a run's load has yet to show in its hosts' reports, as of the last tick. */
static void add_recent_slots(const struct sched *sched, const struct allocation *allocation, int sign)
{
    double decay = sched->config->load_adjustment_decay_time.value;
    double age = usec_to_seconds(sched->tick_usec) - usec_to_seconds(allocation->start_usec);
    double freshness = decay <= 0 || age >= decay ? 0 : age <= 0 ? 1 : 1 - age / decay;
    for (uint32_t i = 0; i < allocation->count; i++) {
        struct node *node = allocation->shares[i].instance->node;
        node->recent_slots += sign * freshness * allocation->shares[i].slots;
        if (node->recent_slots < ROUNDING)
            node->recent_slots = 0;
    }
}

/* These counts outlast a refresh. */
static void book_slots(struct sched *sched, struct allocation *allocation, int sign)
{
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        struct node *node = share->instance->node;
        uint32_t change = (uint32_t)sign * share->slots;
        share->instance->level.slots_used += change;
        node->level.slots_used += change;
        if (share->first_on_host && sign > 0)
            vec_push(&node->allocations, allocation);
        else if (share->first_on_host)
            vec_remove(&node->allocations, allocation);
    }
    allocation->category->holders[HOLDER_USER]->runs += (uint32_t)sign;
    category_set_active(sched, allocation->category, sign);
}

static void book(struct sched *sched, struct allocation *allocation)
{
    allocation->category->references++;
    allocation->place = sched->allocations.count;
    vec_push(&sched->allocations, allocation);
    book_slots(sched, allocation, 1);
    if (sched->stale)
        return;
    booking_add(sched, allocation, 1);
    add_recent_slots(sched, allocation, 1);
    for (uint32_t i = 0; i < allocation->count; i++)
        node_update(sched, allocation->shares[i].instance->node);
}

static void refade(struct sched *sched)
{
    EACH (struct node, node, &sched->nodes)
        node->recent_slots = 0;
    EACH (struct allocation, allocation, &sched->allocations)
        add_recent_slots(sched, allocation, 1);
    EACH (struct node, node, &sched->nodes)
        if (node_update(sched, node))
            categories_stir(sched, node);
}

void booking_redo_all(struct sched *sched)
{
    pe_meters_free(sched);
    advances_rebook(sched);
    EACH (struct allocation, allocation, &sched->allocations) {
        category_refresh(sched, allocation->category);
        booking_add(sched, allocation, 1);
    }
    EACH (struct vec, grants, &sched->held_ids)
        maps_book(sched, grants, 1);
    refade(sched);
}

void sched_clock(struct sched *sched, uint64_t now_usec)
{
    sched->now_usec = now_usec;
    cluster_refresh(sched);
    advances_update(sched);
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
    refade(sched);
    EACH (struct node, node, &sched->nodes)
        thresholds_apply(sched, node);
    categories_tick(sched);
    sched->ranking.due = sched->replanning.due = true;
}

/* A job that overtakes a reservation may have taken what that counted on. */
static struct allocation *start(struct sched *sched, struct allocation *allocation, struct sched_job *job)
{
    const double *tickets = tickets_of(sched, job);
    memcpy(allocation->tickets, tickets, sizeof allocation->tickets);
    claims_drop(sched, job, true);
    EACH (struct allocation, claim, &sched->claims)
        sched->replanning.due |= ranks_before(allocation->priority, job, claim->priority, claim->job);
    maps_choose(sched, allocation);
    book(sched, allocation);
    /* The tickets of waiting jobs are those that they would get if they started in turn, so a round needs no new ones.
     * Only a job that stays in line, for its next task, does. */
    sched->last_started = job;
    sched->started_since_ranking = true;
    return allocation;
}

static bool prepare_round(struct sched *sched)
{
    sched->ranking.due |= sched->last_started != NULL;
    sched->last_started = NULL;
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

bool sched_has_more(const struct sched *sched)
{
    if (sched->outdated || sched->yielded)
        return true;
    return sched->open.count && sched->waiting &&
           (sched->ranking_step != RANKING_DONE || heap_first(&sched->awake) ||
            ((sched->all_stirred || sched->stirred.count) && !LIST_EMPTY(&sched->asleep)));
}

static struct allocation *find_next(struct sched *sched, struct sched_job **ret_job)
{
    if (sched->open.count == 0 || !prepare_round(sched))
        return NULL;
    uint64_t end = sched->work + MOST_WORK_A_CALL;
    for (struct heap_node *first; sched->work < end && (first = heap_first(&sched->awake)); sched->work += 8) {
        struct category *category = CONTAINER_OF(first, struct category, awake);
        *ret_job = TAILQ_FIRST(&category->line);
        struct allocation *allocation = place(sched, category, outlook_of(sched, category, *ret_job, VIEW_NOW), NULL);
        if (allocation)
            return start(sched, allocation, *ret_job);
        claims_make(sched, category);
        category_sleep(sched, category);
    }
    sched->is_replanning &= heap_first(&sched->awake) != NULL;
    sched->ranking.due |= sched->started_since_ranking;
    return NULL;
}

struct allocation *sched_next(struct sched *sched, uint64_t now_usec, struct sched_job **ret_job)
{
    sched->now_usec = now_usec;
    if (sched->waiting == 0 && sched->outdated == 0 && !sched->yielded)
        return NULL;
    /* Either half of a refresh is work enough for a call. Never twice in a row, or a stream of changes would starve
     * the jobs. */
    sched->yielded = !sched->yielded && cluster_rebuild(sched);
    if (sched->yielded)
        return NULL;
    cluster_refresh(sched);
    struct allocation *allocation = find_next(sched, ret_job);
    if (!allocation)
        categories_catch_up(sched);
    return allocation;
}

struct allocation *sched_restore(struct sched *sched, const struct sched_job *job, const char *pe,
                                 const struct vec *grants, const struct vec *map_grants, uint64_t start_usec)
{
    cluster_refresh(sched);
    struct allocation *allocation = allocation_of_grants(sched, job->category, pe, grants);
    struct outlook outlook = outlook_of(sched, job->category, job, VIEW_NOW);
    allocation->job = job;
    allocation->advance = outlook.advance;
    allocation->start_usec = outlook.start_usec = start_usec;
    allocation->end_usec = NEVER;
    for (uint32_t i = 0; i < allocation->count; i++)
        allocation->end_usec = MIN(allocation->end_usec, outlook_end(sched, &outlook, allocation->shares[i].instance));
    EACH (struct map_grant, grant, map_grants)
        vec_push(&allocation->map_grants, object_copy(&map_grant_type, grant));
    book(sched, allocation);
    sched->ranking.due = true;
    return allocation;
}

void sched_release(struct sched *sched, struct allocation *allocation)
{
    bool orphan_emptied = false;
    cluster_refresh(sched);
    struct allocation *last = sched->allocations.items[sched->allocations.count - 1];
    last->place = allocation->place;
    sched->allocations.items[last->place] = last;
    vec_truncate(&sched->allocations, sched->allocations.count - 1);
    booking_add(sched, allocation, -1);
    add_recent_slots(sched, allocation, -1);
    book_slots(sched, allocation, -1);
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

bool sched_would_fit(struct sched *sched, const struct request *request, enum sched_view view, struct strv *why)
{
    struct category *category = category_get(sched, request);
    struct allocation *allocation =
        place(sched, category, outlook_of(sched, category, TAILQ_FIRST(&category->line), view), why);
    bool fits = allocation != NULL;
    if (fits && why)
        strv_free(why);
    allocation_free(allocation);
    category_put(sched, category);
    return fits;
}

struct sched_totals sched_totals(const struct sched *sched)
{
    return (struct sched_totals){
        map_count(&sched->categories), sched->nodes.count, sched->instances.count, sched->open.count, sched->waiting,
        sched->allocations.count,      sched->claims.count
    };
}
