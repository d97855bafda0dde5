#include "sched/stock.h"

#include "sched/meter.h"

#define STOCKS_A_STEP 8
#define PLACES_A_STEP 64

const struct stock no_stock;

struct stock *stock_get(struct level *level, const struct resource *resource)
{
    if (resource->index >= level->place_count) {
        uint32_t count = (resource->index / PLACES_A_STEP + 1) * PLACES_A_STEP;
        level->places = xreallocarray(level->places, count, sizeof *level->places);
        memset(level->places + level->place_count, 0, (count - level->place_count) * sizeof *level->places);
        level->place_count = count;
    }
    uint32_t *place = &level->places[resource->index];
    if (*place == 0) {
        if (level->stock_count % STOCKS_A_STEP == 0)
            level->stocks = xreallocarray(level->stocks, level->stock_count + STOCKS_A_STEP, sizeof *level->stocks);
        level->stocks[level->stock_count] = (struct stock){ .resource = resource };
        *place = ++level->stock_count;
    }
    return &level->stocks[*place - 1];
}

void stocks_free(struct level *level)
{
    for (uint32_t i = 0; i < level->stock_count; i++)
        meter_free(&level->stocks[i].meter);
    free(TAKE(level->stocks));
    free(TAKE(level->places));
    level->stock_count = level->place_count = 0;
}

const struct stock *stock_filled_in(const struct level *level, const struct resource *resource, struct stock *ret)
{
    const struct stock *total = resource->capacity_from ? stock_at(level, resource->capacity_from) : &no_stock;
    *ret = *stock_at(level, resource);
    if (!ret->load.text)
        ret->load = stock_at(level, resource->load_from)->load;
    if (!ret->fixed.text && resource->centry->consumable)
        ret->fixed = total->fixed.text ? total->fixed : total->load;
    return ret;
}

struct value level_capacity(const struct level *level, const struct resource *resource, bool of_host)
{
    struct stock filled;
    return (of_host && resource->load_from ? stock_filled_in(level, resource, &filled) : stock_at(level, resource))
        ->fixed;
}
