#include "sched/pool.h"

#include "sched/meter.h"
#include "sched/want.h"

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

void pools_free(struct advance *advance)
{
    MAP_EACH (struct pool, pool, &advance->pools) {
        meter_free(&pool->meter);
        free(pool);
    }
    map_free(&advance->pools);
}

static void pool_add(struct advance *advance, const struct level *level, const struct resource *resource, double amount)
{
    struct pool *pool = advance_pool(advance, level, resource);
    if (!pool)
        map_put_bytes(&advance->pools, &(struct pool_key){ level, resource }, sizeof(struct pool_key),
                      pool = xcalloc(1, sizeof *pool));
    pool->capacity += amount;
}

void pools_fill(struct sched *sched, struct advance *advance, const struct share *share)
{
    const struct level *levels[] = { &sched->global, &share->instance->node->level, &share->instance->level };
    const struct wants *wants = &advance->allocation->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        for (size_t i = 0; i < ARRAY_SIZE(levels) && want_is_reserved(sched, want) && want_amount(want, share) > 0; i++)
            pool_add(advance, levels[i], want->resource, want_amount(want, share));
    if (share->thread_count)
        pool_add(advance, levels[1], NULL, share->thread_count);
}

bool sched_is_reserved(const struct sched *sched, const struct instance *instance)
{
    MAP_EACH (const struct advance, advance, &sched->advances)
        EACH (struct instance, held, &advance->instances)
            if (held == instance)
                return true;
    return false;
}
