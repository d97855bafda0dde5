/* What resources cost for each unit and hour: sge_rates(5). */
#pragma once

#include "model/catalog.h"
#include "model/money.h"

#define RATES_FILE "rates"
#define RATES_MOST_RESOURCES 64
#define ANY_MEMORY "memory" /* stands for whichever resource a job asks for its memory with */

/* One line. */
struct rate {
    uint32_t line, resource; /* the second is a place in rates->resources */
    double billionths;
    uint32_t from;             /* in seconds; 0 for always */
    struct strv queues, hosts; /* patterns; none for all */
    _Atomic bool *has_matched; /* for each of those: any instance whose prices were asked for */
};

/* Its queues, and then its hosts. */
static inline const char *rate_pattern(const struct rate *rate, uint32_t i)
{
    return i < rate->queues.count ? rate->queues.items[i] : rate->hosts.items[i - rate->queues.count];
}

struct rates {
    char *path;
    struct strv resources;
    struct vec lines;
    bool has_places;
};

/* Both fill a zeroed *ret, which is to be freed after a failure too. The catalog gives resources their full names, and
 * may be NULL. The first fails with -ENOENT if there is no such file. */
int rates_read(const char *path, const struct catalog *catalog, struct rates *ret, struct error *err);
int rates_parse(const char *path, struct buf *text, const struct catalog *catalog, struct rates *ret,
                struct error *err);
int rates_read_text(const char *path, struct buf *out, struct error *err);
void rates_free(struct rates *rates);
/* Fails for a line that names a host group which the catalog lacks. */
int rates_check_groups(const struct rates *rates, const struct catalog *catalog, struct error *err);
/* The first line for the resource at that place in rates->resources. */
uint32_t rates_line_of(const struct rates *rates, uint32_t resource);
/* And one that names the host group, or 0. */
uint32_t rates_line_of_group(const struct rates *rates, const char *group);
/* The first time after this one from which a line holds, or UINT32_MAX. */
uint32_t rates_next_change(const struct rates *rates, uint32_t time);

/* What one resource costs in one queue instance, over time. Before the first step it is free. */
struct price {
    struct price_step {
        uint32_t from;
        double billionths;
    } * steps;
    uint32_t count;
};

static inline money price_cost(const struct price *price, double amount, uint32_t from, uint32_t until)
{
    money sum = 0;
    for (uint32_t i = price->count; i-- > 0 && from < until;) {
        uint32_t start = MAX(from, price->steps[i].from);
        if (start < until) {
            sum += to_whole(price->steps[i].billionths * amount) * (until - start);
            until = start;
        }
    }
    return sum;
}

/* The prices of the queue instances that were asked for. Start with the first two members, which are borrowed. */
struct price_lists {
    const struct rates *rates;
    const struct catalog *catalog;
    struct map by_instance, by_content; /* instances with the same prices share them */
    const struct price *everywhere;     /* once one was asked for, if no line names a place */
    const struct price *last;           /* that of `key`; an instance is asked for several times in a row */
    struct buf key;
};

/* One for each of rates->resources. They last until the lists are cleared, as they must be when a host group changes.
 */
const struct price *prices_in(struct price_lists *lists, const char *queue, const char *host);
/* The same, for the two names with a NUL after each. */
const struct price *prices_by_key(struct price_lists *lists, const struct buf *key);
void price_lists_clear(struct price_lists *lists);
