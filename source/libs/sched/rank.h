/* Priorities: POSIX priority, urgency and tickets, each normalised over all waiting and running jobs, and weighted. */
#pragma once

#include "sched/state.h"

bool allowance_take(struct allowance *allowance, uint64_t now_usec, uint64_t free_cost);
struct rank rank_of(const struct sched *sched, const struct sched_job *job, const struct allocation *allocation);
void category_set_active(struct sched *sched, struct category *category, int change);
/* In a large backlog this takes several calls, so that none holds up qmaster for long. Says whether it is complete. */
bool ranks_refresh(struct sched *sched, uint64_t free_cost);
