/* Which runs are suspended: with their queue, by subordination, or by a suspend threshold. All of it follows from
 * the present state, so it holds again after a restart. */
#pragma once

#include "sched/state.h"

void subordinate_instances(struct node *node);
/* Tells the hook of the runs that are now to be suspended or resumed. */
void suspensions_update(struct sched *sched, struct node *node);
void thresholds_apply(struct sched *sched, struct node *node);
