/* Choosing the fewest and youngest runs in whose place a job fits. Each choice is tried by the rules of any start. */
#pragma once

#include "sched/state.h"

/* Returns an allocation that is not booked, with its ids and cores; or NULL. The job may use the instances `among`,
 * which must be able to take jobs but may be full. `chosen` is replaced by those of the candidates that must give way.
 * Both hold struct victim. */
struct allocation *victims_choose(struct sched *sched, const struct sched_job *job, const struct vec *among,
                                  const struct buf *candidates, struct buf *chosen);
/* Whether the first set does less harm. */
bool victims_are_fewer(const struct buf *one, const struct buf *other);
