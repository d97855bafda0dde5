/* Whether a job's budgets cover it. */
#pragma once

#include "sched/obstacle.h"

/* What a share costs until its h_rt; 0 for a job that has no such limit, or no budget. */
money funds_claim(struct sched *sched, const struct category *category, const struct share *share);
/* How many more slots they cover there, beside sched->trial_cost. */
uint32_t funds_allow(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret);
struct funds funds_of(const struct sched *sched, const struct category *category);
uint32_t funds_fewest_slots(const struct category *category);
/* What the category's fewest slots cost in that instance, and whether that is until a limit or for a second. */
money funds_needed(const struct sched *sched, const struct category *category, const struct instance *instance,
                   bool *ret_has_limit);
