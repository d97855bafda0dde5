/* What the run of a record held, where and when. qmaster's JSON says so. Any other record is judged by its requests and
 * the complexes. */
#pragma once

#include "acct/capacity.h"
#include "acct/line.h"

#define MOST_RESOURCES 192
#define SLOTS_RESOURCE 0 /* and after it come memory_resources */

struct acct_resource {
    char *name;
    size_t length;
    uint32_t consumable;
    bool is_known, is_memory, is_exclusive; /* the first: it is a complex */
    double usual;                           /* its default */
    int rate;                               /* its place in rates->resources, or -1 */
    _Atomic bool was_seen;                  /* in any record */
};

/* The resources that somebody wants to know of. */
struct acct_judge {
    const struct catalog *catalog;
    const struct capacity *capacity;
    const struct rates *rates; /* NULL without */
    struct acct_resource resources[MOST_RESOURCES];
    uint32_t count;
    int memory_rate;   /* that of ANY_MEMORY */
    struct ids usuals; /* the resources that have a default */
};

/* The first three members are set, and borrowed. The catalog's host groups must be resolved. */
void acct_judge_init(struct acct_judge *judge);
/* Returns its place; or -1 if there are too many. */
int acct_judge_add(struct acct_judge *judge, const char *name);
/* After a scan: fails for a line of the rates whose resource is no complex, never had a capacity and is in no record.
 */
int acct_judge_check_rates(const struct acct_judge *judge, struct error *err);
/* Also after a scan: fails for a queue or host of a line that never held for it, in the cluster or in a record. */
int acct_judge_check_places(const struct acct_judge *judge, struct error *err);
bool acct_judge_knows(const struct acct_judge *judge, const struct acct_resource *resource);
void acct_judge_free(struct acct_judge *judge);

/* An amount for some time, in one place. Memory is in GiB. */
struct stretch {
    uint32_t resource;
    struct span span;
    double amount, kept;
    bool is_booked;
    bool is_idle;                           /* it takes back a part of an earlier one, for a suspension */
    bool is_asked_memory, is_priced_memory; /* as ANY_MEMORY */
};

struct run_place {
    struct slice queue, host;
    uint32_t slots;
    uint32_t first, count;      /* of the stretches */
    const struct price *prices; /* if there are rates */
};

/* Start with a zeroed one for each thread, and use it for many records. */
struct acct_run {
    struct span span;
    bool is_judged;
    double limit_seconds; /* 0 without an h_rt */
    struct run_place *places;
    struct stretch *stretches;
    uint32_t place_count, place_room, stretch_count, stretch_room;
    struct price_lists prices;
    struct buf names;
};

/* The record of a parallel job's task gets the stretches that its job's would by its requests. */
void acct_run_read(struct acct_run *run, struct acct_judge *judge, const struct acct_line *line);
void acct_run_free(struct acct_run *run);

/* A stretch may have two prices: its resource's, and that of ANY_MEMORY. -1 for none. */
static inline int stretch_rate(const struct acct_judge *judge, const struct stretch *stretch, int which)
{
    return which ? (stretch->is_priced_memory ? judge->memory_rate : -1) : judge->resources[stretch->resource].rate;
}

/* Within the span. */
static inline money stretch_cost(const struct stretch *stretch, const struct price *price, struct span span)
{
    money cost = price_cost(price, stretch->amount + stretch->kept, MAX(span.from, stretch->span.from),
                            MIN(span.until, stretch->span.until));
    return stretch->is_idle ? -cost : cost;
}

money place_cost(const struct acct_run *run, const struct acct_judge *judge, const struct run_place *place,
                 struct span span);
