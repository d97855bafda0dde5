/* Allocation rules: how a parallel job's slots are spread over the hosts. */
#pragma once

#include "sched/plan.h"

/* Returns the most slots that were on offer, and leaves the plan empty if those do not do. */
uint32_t plan_fill(struct plan *plan);
