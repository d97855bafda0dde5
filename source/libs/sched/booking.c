#include "sched/booking.h"

#include "sched/maps.h"
#include "sched/meter.h"
#include "sched/pool.h"
#include "sched/quota.h"
#include "sched/stock.h"
#include "sched/threads.h"
#include "sched/want.h"

struct meter *pe_meter(struct sched *sched, const char *pe)
{
    struct meter *meter = map_get(&sched->pe_meters, pe);
    if (!meter)
        map_put(&sched->pe_meters, pe, meter = xcalloc(1, sizeof *meter));
    return meter;
}

void pe_meters_free(struct sched *sched)
{
    MAP_EACH (struct meter, meter, &sched->pe_meters) {
        meter_free(meter);
        free(meter);
    }
    map_free(&sched->pe_meters);
}

/* A run in an advance reservation takes from that, which has taken from the levels already. */
void booking_add_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                       enum booking booking, int sign)
{
    struct level *levels[] = { &sched->global, &share->instance->node->level, &share->instance->level };
    const struct wants *wants = &holder->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        bool skipped = holder->holding == HELD_IN_ADVANCE && !want_is_reserved(sched, want);
        skipped |= booking == BOOK_YIELD && !resource_is_freed(want->resource, holder->yields);
        double amount = skipped ? 0 : sign * want_amount(want, share);
        for (size_t i = 0; i < ARRAY_SIZE(levels) && amount != 0; i++) {
            struct pool *pool = advance_pool(holder->advance, levels[i], want->resource);
            bool idle = i == 0 && booking != BOOK_TRIAL && !stock_at(levels[0], want->resource)->fixed.text &&
                        !(want->resource == sched->slots && sched->globally_exclusive);
            if (pool || !idle)
                meter_book(sched, pool ? &pool->meter : &stock_get(levels[i], want->resource)->meter, holder, booking,
                           amount);
        }
    }
    if (share->thread_count) {
        struct pool *pool = advance_pool(holder->advance, levels[1], NULL);
        meter_book(sched, pool ? &pool->meter : &levels[1]->threads, holder, booking,
                   sign * (double)share->thread_count);
        threads_book(share->instance->node, &share->threads, sign);
    }
    quotas_book(sched, holder, share, booking, sign);
}

void booking_add(struct sched *sched, const struct allocation *allocation, int sign)
{
    sched->changes++;
    for (uint32_t i = 0; i < allocation->count; i++)
        booking_add_share(sched, allocation, &allocation->shares[i], BOOK_HOLD, sign);
    if (allocation->pe && !allocation->advance)
        meter_book(sched, pe_meter(sched, allocation->pe), allocation, BOOK_HOLD, sign * (double)allocation->slots);
    maps_book(sched, &allocation->map_grants, sign);
}

static void book_yield(struct sched *sched, const struct allocation *victim, int sign)
{
    AUTO(vec_free) struct vec ids = { 0 };
    sched->work += victim->count;
    for (uint32_t i = 0; i < victim->count; i++)
        booking_add_share(sched, victim, &victim->shares[i], BOOK_YIELD, sign);
    if (victim->pe && !victim->advance)
        meter_book(sched, pe_meter(sched, victim->pe), victim, BOOK_YIELD, sign * (double)victim->slots);
    EACH (struct map_grant, grant, &victim->map_grants)
        if (resource_is_freed(map_get(&sched->resource_names, grant->resource), victim->yields))
            vec_push(&ids, grant);
    if (ids.count)
        maps_book(sched, &ids, sign);
}

void booking_set_yield(struct sched *sched, struct allocation *victim, enum displacement how)
{
    if (victim->yields == how)
        return;
    if (victim->yields)
        book_yield(sched, victim, 1);
    if ((victim->yields = how))
        book_yield(sched, victim, -1);
}
