/* The present state of each calendar. */
#pragma once

#include "sched/state.h"

#define OPENING_HORIZON_USEC (USEC_PER_SEC * 32 * 24 * 3600)

/* Of a calendar that is not on; NEVER if it stays so up to the horizon. */
uint64_t hours_next_opening(struct opening_hours *hours, uint64_t now_usec);
/* Returns whether a calendar changed its state. */
bool calendars_update(struct sched *sched);
void calendars_free(struct sched *sched);
void calendars_build(struct sched *sched);
/* Follows the change if the calendar is new. Returns false if it takes a rebuild instead. */
bool calendars_follow(struct sched *sched, const char *name);
