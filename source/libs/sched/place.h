/* Finding slots for one request. */
#pragma once

#include "sched/state.h"

/* The most slots that the outlook's parallel environment has for it. */
uint32_t place_count_offered(struct sched *sched, struct category *category, struct outlook outlook);
/* NULL if it does not fit. The allocation is not booked. */
struct allocation *place(struct sched *sched, struct category *category, struct outlook outlook);
bool place_is_possible(struct sched *sched, struct category *category, struct outlook outlook);
