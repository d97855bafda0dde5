/* The usage of running jobs, added up for each group of runs. */
#pragma once

#include "sched/state.h"

/* Adds a run's charges to its group's, or with a sign of -1 takes them off. */
void charges_count(const struct allocation *run, int sign);
/* Under a share tree, asks what the runs are charged now: all of a few thousand, and of more a part, in turn. */
void charges_update(struct sched *sched, uint64_t now_usec);
/* Each second, so that no later call has many to catch up with. */
void charges_tick(struct sched *sched);
