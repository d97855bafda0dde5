/* What one level has of one complex. A level pays only for the complexes that it uses. */
#pragma once

#include "sched/state.h"

struct stock {
    struct value fixed, load;
    struct meter meter;
    const struct resource *resource;
};

extern const struct stock no_stock;

/* An empty one if there is none. */
static inline const struct stock *stock_at(const struct level *level, const struct resource *resource)
{
    uint32_t place = resource->index < level->place_count ? level->places[resource->index] : 0;
    return place ? &level->stocks[place - 1] : &no_stock;
}

/* A host has m_mem_free and its kin without set-up: for a resource with `load_from`, this fills and returns *ret. */
const struct stock *stock_filled_in(const struct level *level, const struct resource *resource, struct stock *ret);
/* Of a consumable; without a text if the level has none. */
struct value level_capacity(const struct level *level, const struct resource *resource, bool of_host);

/* Adds one if need be, which moves the level's others. */
struct stock *stock_get(struct level *level, const struct resource *resource);
void stocks_free(struct level *level);

/* In the order of the complexes. */
#define STOCKS_EACH(item, level) \
    for (uint32_t item##_at = 0; item##_at < (level)->place_count; item##_at++) \
        for (struct stock *item = (level)->places[item##_at] ? &(level)->stocks[(level)->places[item##_at] - 1] \
                                                             : NULL; \
             item; item = NULL)
