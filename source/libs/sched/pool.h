/* An advance reservation takes its share from the levels for its time, and its jobs take theirs from its pools. What it
 * has no pool of, they take from the levels like any job. */
#pragma once

#include "sched/state.h"

struct advance *advance_find(const struct sched *sched, uint32_t id);
/* NULL if it holds none of that, or there is no reservation. Without a resource, that of a host's threads. */
struct pool *advance_pool(const struct advance *advance, const struct level *level, const struct resource *resource);
void pools_free(struct advance *advance);
void pools_fill(struct sched *sched, struct advance *advance, const struct share *share);
