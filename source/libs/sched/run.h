/* The allocations of running jobs, and the load that they are expected to add. */
#pragma once

#include "sched/state.h"

/* Takes a reference to its category, which outlasts run_unbook(). */
void run_book(struct sched *sched, struct allocation *allocation);
void run_unbook(struct sched *sched, struct allocation *allocation);
/* Works out the load adjustments anew, and updates every node. */
void runs_refade(struct sched *sched);
