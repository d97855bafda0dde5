/* What a run holds beside its slots, when it was suspended, and what that costs. */
#pragma once

#include "model/rates.h"

#define LONGEST_CLAIM_SECONDS (UINT32_MAX / 4) /* a longer h_rt counts as this */
#define GIB (1024.0 * MIB)

/* One resource in one queue instance. Memory is in GiB. */
struct holding {
    char *resource;
    uint32_t place;                 /* of the grant */
    double booked, requested, kept; /* of a consumable; of any other amount; from others, by an exclusive job */
    uint64_t from_usec, until_usec; /* 0 for the start and the end of the run */
};
DECLARE_OBJECT(holding)
extern const struct codec codec_holdings;

struct suspended_time {
    uint64_t from_usec, until_usec; /* the second is 0 while it lasts */
    struct strv lent;               /* the consumables that it gave up to a job that pre-empted it */
};
DECLARE_OBJECT(suspended_time)
extern const struct codec codec_suspended_times;

/* The resources by which a job can ask for memory. */
#define MEMORY_RESOURCE_COUNT 8
extern const char *const memory_resources[MEMORY_RESOURCE_COUNT];

/* Which of them is a job's memory in one place: the largest that is booked, or else the largest. Start it zeroed. */
struct memory_choice {
    uint32_t number; /* in memory_resources, counted from 1; 0 for none */
    bool is_booked;
    double amount;
};

static inline void memory_consider(struct memory_choice *best, struct memory_choice one)
{
    if (one.amount > 0 && (one.is_booked != best->is_booked ? one.is_booked
                           : one.amount != best->amount     ? one.amount > best->amount
                                                            : one.number < best->number))
        *best = one;
}

/* A stretch of time in whole seconds, without its end. */
struct span {
    uint32_t from, until;
};

/* The part of a span that lies between two times, each of which is 0 for an open end. It may be empty. */
static inline struct span span_within(struct span span, uint64_t from_usec, uint64_t until_usec)
{
    uint64_t until = until_usec ? until_usec / 1000000 : UINT32_MAX;
    span.from = (uint32_t)MIN(span.until, MAX(span.from, from_usec / 1000000));
    span.until = (uint32_t)MAX(span.from, MIN(span.until, until));
    return span;
}

/* For the holdings of one place, which include its slots. `suspensions` may be NULL. */
money holdings_cost(const struct holding *holdings, size_t count, const struct rates *rates, const struct price *prices,
                    struct span span, const struct vec *suspensions);
