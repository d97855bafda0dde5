#include "sched/gauges.h"

#include "sched/booking.h"
#include "sched/match.h"
#include "sched/pool.h"
#include "sched/quota.h"
#include "sched/stock.h"
#include "sched/want.h"

/* An exclusive run has the level's slots to itself, and any other must find no exclusive one there. */
static void follow_exclusion(const struct sched *sched, const struct allocation *allocation, const struct want *want,
                             const struct level *level, const struct share *share, struct gauge *gauge)
{
    gauge->capacity = 0;
    if (want->value.number == 0)
        return;
    gauge->meter = &stock_at(level, sched->slots)->meter;
    for (const struct share *own = allocation->shares; own < allocation->shares + allocation->count; own++)
        if (gauge->level == 'g' || own == share ||
            (gauge->level == 'h' && own->instance->node == share->instance->node))
            gauge->capacity += own->slots;
}

static bool find_of_want(const struct sched *sched, const struct allocation *allocation, const struct share *share,
                         const struct want *want, gauge_test *test, void *context)
{
    const struct instance *instance = share->instance;
    const struct level *levels[] = { &sched->global, &instance->node->level, &instance->level };
    const char *names[] = { GLOBAL, instance->node->name, instance->name };
    bool is_exclusive = want->resource->centry->relation == RELATION_EXCL;
    for (size_t i = 0; i < ARRAY_SIZE(levels) && (is_exclusive || want_amount(want, share) > 0); i++) {
        struct value capacity = level_capacity(levels[i], want->resource, i == 1);
        const struct pool *pool = advance_pool(allocation->advance, levels[i], want->resource);
        struct gauge gauge = { want->resource, &stock_at(levels[i], want->resource)->meter, capacity.number, "ghq"[i],
                               names[i] };
        const struct value *load = &stock_at(levels[i], want->resource)->load;
        if (!load->text && i == 1 && want->resource->load_from)
            load = &stock_at(levels[i], want->resource->load_from)->load;
        gauge.load = load->text && !want->resource->steady && !is_exclusive ? load : NULL;
        if (!capacity.text || (is_exclusive && allocation->advance))
            continue;
        if (pool)
            gauge = (struct gauge){ want->resource, &pool->meter, pool->capacity, 'a', names[i] };
        else if (is_exclusive)
            follow_exclusion(sched, allocation, want, levels[i], share, &gauge);
        if (test(&gauge, context))
            return true;
    }
    return false;
}

bool gauges_find(struct sched *sched, const struct allocation *allocation, gauge_test *test, void *context)
{
    const struct wants *wants = &allocation->category->hard;
    const struct pe *pe = allocation->advance ? NULL : catalog_find(sched->catalog, KIND_PE, allocation->pe);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
            if (want->resource && want->resource->centry->consumable &&
                find_of_want(sched, allocation, share, want, test, context))
                return true;
        if (quotas_find_gauge(sched, allocation, share, test, context))
            return true;
    }
    return pe && test(&(struct gauge){ sched->slots, pe_meter(sched, pe->name), pe->slots, 'p', pe->name }, context);
}
