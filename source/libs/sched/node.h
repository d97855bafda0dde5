/* The state of a host's queue instances, from its load, calendars and subordination; and the order of open ones. */
#pragma once

#include "sched/state.h"

/* Recomputes the states, and the host's place in the order. Returns whether an instance opened. */
bool node_update(struct sched *sched, struct node *node);
/* Takes it out of that order, until the next update. To be called before its values change. */
void instance_close(struct sched *sched, struct instance *instance);
