/* The use of one consumable over time. Only a cluster with reservations keeps timelines. */
#pragma once

#include "sched/state.h"

/* The last is of a victim on trial: it takes back a hold, or makes it again. */
enum booking { BOOK_TRIAL, BOOK_HOLD, BOOK_YIELD };

void meter_book(const struct sched *sched, struct meter *meter, const struct allocation *holder, enum booking booking,
                double amount);
void meter_free(struct meter *meter);
/* When a job that starts as the outlook says would have to leave the instance, which may be NULL. */
uint64_t outlook_end(const struct sched *sched, const struct outlook *outlook, const struct instance *instance);
void outlook_set_ends(const struct sched *sched, const struct outlook *outlook, struct allocation *allocation);
/* The most that is taken while the request would run there, the trial included. */
double meter_peak(const struct sched *sched, const struct meter *meter, const struct site *site);

/* A meter with its capacity. */
struct gauge {
    const struct resource *resource;
    const struct meter *meter;
    double capacity;
    char level;       /* g, h or q; p for a parallel environment, l for a quota, and a for an advance reservation */
    const char *name; /* of that */
    const struct value *load; /* if the level reports one, as a licence server does: what is really free */
};
typedef bool gauge_test(const struct gauge *gauge, void *context);

static inline double meter_trial(const struct meter *meter, const struct site *site)
{
    return site->outlook->lasting ? 0 : meter->trial;
}
