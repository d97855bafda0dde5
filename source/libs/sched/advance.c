/* Advance reservations. One takes its share from the levels for its time, and its jobs take theirs from its pools.
 * What it has no pool of, they take from the levels like any job. */
#include "sched/internal.h"

struct pool_key {
    const struct level *level;
    const struct resource *resource;
};

struct advance *advance_find(const struct sched *sched, uint32_t id)
{
    return map_get_bytes(&sched->advances, &id, sizeof id);
}

struct pool *advance_pool(const struct advance *advance, const struct level *level, const struct resource *resource)
{
    return advance ? map_get_bytes(&advance->pools, &(struct pool_key){ level, resource }, sizeof(struct pool_key))
                   : NULL;
}

static void pools_free(struct advance *advance)
{
    MAP_EACH (struct pool, pool, &advance->pools) {
        meter_free(&pool->meter);
        free(pool);
    }
    map_free(&advance->pools);
}

static void fill_pools(struct sched *sched, struct advance *advance, const struct share *share)
{
    const struct level *levels[] = { &sched->global, &share->instance->node->level, &share->instance->level };
    const struct wants *wants = &advance->allocation->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        for (size_t i = 0; i < ARRAY_SIZE(levels) && want_is_reserved(sched, want) && want_amount(want, share) > 0;
             i++) {
            struct pool *pool = advance_pool(advance, levels[i], want->resource);
            if (!pool)
                map_put_bytes(&advance->pools, &(struct pool_key){ levels[i], want->resource }, sizeof(struct pool_key),
                              pool = xcalloc(1, sizeof *pool));
            pool->capacity += want_amount(want, share);
        }
    }
}

static void book(struct sched *sched, struct advance *advance)
{
    pools_free(advance);
    category_refresh(sched, advance->allocation->category);
    booking_add(sched, advance->allocation, 1);
    for (uint32_t i = 0; i < advance->allocation->count; i++)
        fill_pools(sched, advance, &advance->allocation->shares[i]);
}

void advances_rebook(struct sched *sched)
{
    MAP_EACH (struct advance, advance, &sched->advances)
        book(sched, advance);
}

static void set_begun(struct sched *sched, struct advance *advance, bool begun)
{
    if (advance->begun == begun)
        return;
    advance->begun = begun;
    for (const struct share *share = advance->allocation->shares;
         share < advance->allocation->shares + advance->allocation->count; share++)
        share->instance->reserved += begun ? share->slots : -share->slots;
    categories_stir(sched, NULL);
}

void advances_update(struct sched *sched)
{
    MAP_EACH (struct advance, advance, &sched->advances)
        set_begun(sched, advance, sched->now_usec >= advance->reservation->start_usec);
}

bool sched_is_reserved(const struct sched *sched, const struct instance *instance)
{
    MAP_EACH (const struct advance, advance, &sched->advances)
        EACH (struct instance, held, &advance->instances)
            if (held == instance)
                return true;
    return false;
}

static void start_planning(struct sched *sched)
{
    sched->stale |= !sched->planning;
    sched->planning = true;
    cluster_refresh(sched);
}

bool sched_plan_advance(struct sched *sched, struct reservation *reservation, uint64_t now_usec)
{
    sched->now_usec = now_usec;
    start_planning(sched);
    struct category *category = category_get(sched, &reservation->request);
    struct outlook outlook = { VIEW_LATER, reservation->start_usec, reservation->end_usec - reservation->start_usec,
                               .in_advance = true };
    struct allocation *allocation = place(sched, category, outlook, NULL);
    bool found = allocation != NULL;
    if (found) {
        allocation_list_grants(allocation, &reservation->grants);
        text_replace(&reservation->pe, allocation->pe);
    }
    allocation_free(allocation);
    category_put(sched, category);
    return found;
}

void sched_add_advance(struct sched *sched, const struct reservation *reservation)
{
    start_planning(sched);
    struct advance *advance = xcalloc(1, sizeof *advance);
    struct allocation *allocation =
        allocation_of_grants(sched, category_get(sched, &reservation->request), reservation->pe, &reservation->grants);
    allocation->holding = HELD_IN_ADVANCE;
    allocation->start_usec = reservation->start_usec;
    allocation->end_usec = reservation->end_usec;
    advance->reservation = reservation;
    advance->allocation = allocation;
    for (uint32_t i = 0; i < allocation->count; i++)
        vec_push(&advance->instances, allocation->shares[i].instance);
    map_put_bytes(&sched->advances, &reservation->id, sizeof reservation->id, advance);
    if (!sched->stale)
        book(sched, advance);
    advances_update(sched);
    sched->replanning.due = true;
}

void sched_remove_advance(struct sched *sched, uint32_t id)
{
    cluster_refresh(sched);
    struct advance *advance = map_remove_bytes(&sched->advances, &id, sizeof id);
    set_begun(sched, advance, false);
    booking_add(sched, advance->allocation, -1);
    EACH (struct instance, instance, &advance->instances)
        sched->stale |= (instance->state & INSTANCE_ORPHANED) != 0;
    category_put(sched, advance->allocation->category);
    allocation_free(advance->allocation);
    pools_free(advance);
    vec_free(&advance->instances);
    free(advance);
    categories_stir(sched, NULL);
    sched->replanning.due = true;
}

uint64_t sched_duration_offset(struct sched *sched)
{
    cluster_refresh(sched);
    return sched->offset_usec;
}
