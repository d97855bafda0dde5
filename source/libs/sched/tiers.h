/* Whose runs may pre-empt whose. A tier is the instances that have the same queues below them. */
#pragma once

#include "sched/state.h"

struct tier {
    struct map below; /* queue names */
    char *key;
};

/* Brings sched->tiers, and the tier of each instance, up to date. */
void tiers_refresh(struct sched *sched);
void tiers_free(struct sched *sched);
/* Whether the whole run is in queues below it. */
bool tier_is_above(const struct tier *tier, const struct allocation *run);
