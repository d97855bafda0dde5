/* Finding slots, ids and units for all the tasks that start at once: one, or under -tcon y all that wait. */
#pragma once

#include "sched/state.h"

/* For an allocation that is about to start. */
void allocation_choose(struct sched *sched, struct allocation *allocation);
uint32_t together_count(const struct sched *sched, const struct category *category, const struct outlook *outlook);
/* Returns how many of them fit. If all do, `ret` gets their allocations, which are not booked; it may be NULL. */
uint32_t together_place(struct sched *sched, struct category *category, struct outlook outlook, struct vec *ret);
/* For any category. */
bool together_is_possible(struct sched *sched, struct category *category, struct outlook outlook);
