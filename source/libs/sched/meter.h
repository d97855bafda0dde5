/* The use of one consumable over time. Only a cluster with reservations keeps timelines. */
#pragma once

#include "sched/state.h"

enum booking { BOOK_TRIAL, BOOK_HOLD };

void meter_book(const struct sched *sched, struct meter *meter, const struct allocation *holder, enum booking booking,
                double amount);
void meter_free(struct meter *meter);
/* When a job that starts as the outlook says would have to leave the instance, which may be NULL. */
uint64_t outlook_end(const struct sched *sched, const struct outlook *outlook, const struct instance *instance);
void outlook_set_ends(const struct sched *sched, const struct outlook *outlook, struct allocation *allocation);
/* The most that is taken while the request would run there, the trial included. */
double meter_peak(const struct sched *sched, const struct meter *meter, const struct site *site);

static inline double meter_trial(const struct meter *meter, const struct site *site)
{
    return site->outlook->lasting ? 0 : meter->trial;
}
