#include "sched/level.h"

#include "base/number.h"
#include "sched/maps.h"
#include "sched/resource.h"
#include "sched/stock.h"
#include "sched/threads.h"

void level_clear(struct level *level)
{
    stocks_free(level);
    maps_free(level);
    threads_clear(level);
}

/* A sensor may find less than nothing free of a consumable, which no request or capacity can say. */
static const struct resource *read_overdrawn(const struct sched *sched, const char *pair, struct value *ret)
{
    const struct resource *resource = resource_named(sched, pair);
    *ret = (struct value){ pair_value(pair) };
    return resource && resource->centry->consumable && parse_quantity(ret->text, &ret->number) && ret->number < 0
               ? resource
               : NULL;
}

static void set_values(struct sched *sched, struct level *level, bool as_load, const struct strv *pairs)
{
    EACH (char, pair, pairs) {
        struct value value;
        const struct resource *resource = resource_use_pair(sched, pair, &value);
        if (!resource && as_load)
            resource = read_overdrawn(sched, pair, &value);
        struct stock *stock = resource ? stock_get(level, resource) : NULL;
        if (stock)
            *(as_load ? &stock->load : &stock->fixed) = value;
    }
}

bool level_configure(struct sched *sched, struct level *level, const struct strv *complex_values)
{
    for (uint32_t i = 0; i < level->stock_count; i++)
        level->stocks[i].fixed = (struct value){ 0 };
    set_values(sched, level, false, complex_values);
    return maps_build(sched, level);
}

void level_read_load(struct sched *sched, struct level *level, const struct host *config, const struct strv *first,
                     const struct strv *second)
{
    for (uint32_t i = 0; i < level->stock_count; i++)
        level->stocks[i].load = (struct value){ 0 };
    set_values(sched, level, true, first);
    if (second)
        set_values(sched, level, true, second);
    if (!config)
        return;
    EACH (char, pair, &config->load_scaling) {
        const struct resource *resource = resource_named(sched, pair);
        if (resource && stock_at(level, resource)->load.text)
            stock_get(level, resource)->load.number *= strtod(pair_value(pair), NULL);
    }
}

bool level_reread_load(struct sched *sched, struct level *level, const struct host *config, const struct strv *first,
                       const struct strv *second)
{
    uint32_t count = level->stock_count;
    AUTO(freep) const char **old = xcalloc(count + 1, sizeof *old);
    for (uint32_t i = 0; i < count; i++)
        old[i] = level->stocks[i].load.text;
    level_read_load(sched, level, config, first, second);
    bool differs = level->stock_count != count;
    for (uint32_t i = 0; i < count; i++) {
        const struct stock *stock = &level->stocks[i];
        differs |= stock->resource->steady ? !streq(old[i], stock->load.text) : !old[i] != !stock->load.text;
    }
    return differs;
}
