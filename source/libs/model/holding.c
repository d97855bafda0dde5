#include "model/holding.h"

#include "base/text.h"
#include "model/codecs.h"
#include "model/implicit.h"

/* clang-format off */
MESSAGE(holding,
    MEMBER(1, struct holding, resource,   codec_string),
    MEMBER(2, struct holding, place,      codec_u32),
    MEMBER(3, struct holding, booked,     codec_double),
    MEMBER(4, struct holding, requested,  codec_double),
    MEMBER(5, struct holding, kept,       codec_double),
    MEMBER(6, struct holding, from_usec,  codec_u64),
    MEMBER(7, struct holding, until_usec, codec_u64))

MESSAGE(suspended_time,
    MEMBER(1, struct suspended_time, from_usec,  codec_u64),
    MEMBER(2, struct suspended_time, until_usec, codec_u64),
    MEMBER(3, struct suspended_time, lent,       codec_strings))
/* clang-format on */
const struct codec codec_holdings = CODEC_OBJECTS(holding_type);
const struct codec codec_suspended_times = CODEC_OBJECTS(suspended_time_type);

const char *const memory_resources[MEMORY_RESOURCE_COUNT] = { ANY_MEMORY, MEMORY_COMPLEX, "mfree",  "mem_free",
                                                              "h_rss",    "virtual_free", "h_vmem", "s_vmem" };

static const char *find_memory(const struct holding *holdings, size_t count)
{
    struct memory_choice best = { 0 };
    for (const struct holding *own = holdings; own < holdings + count; own++)
        for (uint32_t i = 0; i < MEMORY_RESOURCE_COUNT; i++)
            if (*own->resource == *memory_resources[i] && streq(own->resource, memory_resources[i]))
                memory_consider(&best, (struct memory_choice){ i + 1, own->booked + own->kept > 0,
                                                               own->booked + own->requested + own->kept });
    return best.number ? memory_resources[best.number - 1] : NULL;
}

static money holding_cost(const struct holding *holding, const struct price *price, struct span span,
                          const struct vec *suspensions)
{
    double amount = holding->booked + holding->requested + holding->kept;
    span = span_within(span, holding->from_usec, holding->until_usec);
    money cost = price_cost(price, amount, span.from, span.until);
    EACH (struct suspended_time, time, suspensions ? suspensions : &(struct vec){ 0 }) {
        struct span idle = span_within(span, time->from_usec, time->until_usec);
        if (streq(holding->resource, "slots") || strv_contains(&time->lent, holding->resource))
            cost -= price_cost(price, amount, idle.from, idle.until);
    }
    return cost;
}

money holdings_cost(const struct holding *holdings, size_t count, const struct rates *rates, const struct price *prices,
                    struct span span, const struct vec *suspensions)
{
    money cost = 0;
    for (uint32_t i = 0; i < rates->resources.count; i++) {
        const char *name = rates->resources.items[i];
        name = streq(name, ANY_MEMORY) ? find_memory(holdings, count) : name;
        for (const struct holding *holding = holdings; holding < holdings + count; holding++)
            if (streq(holding->resource, name))
                cost += holding_cost(holding, &prices[i], span, suspensions);
    }
    return cost;
}
