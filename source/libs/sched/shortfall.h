/* Whether it is a budget that keeps a job waiting. */
#pragma once

#include "sched/state.h"

/* The name of a budget that covers the job in no queue instance that suits it, or NULL. With an outlook, also of one
 * without which the job would fit now; that may take two placements. `why` may be NULL, and else gets the reason. */
const char *find_short_budget(struct sched *sched, struct category *category, const struct outlook *outlook,
                              struct vec *why);
