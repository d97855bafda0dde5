/* Bringing the scheduler up to date with the catalog. */
#pragma once

#include "sched/state.h"

/* The first half of a refresh. Returns whether it was due. */
bool cluster_rebuild(struct sched *sched);
/* Does nothing unless the catalog has changed. */
void cluster_refresh(struct sched *sched);
