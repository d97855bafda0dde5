/* The present state of each calendar. */
#pragma once

#include "sched/state.h"

/* Returns whether a calendar changed its state. */
bool calendars_update(struct sched *sched);
void calendars_free(struct sched *sched);
void calendars_build(struct sched *sched);
/* Follows the change if the calendar is new. Returns false if it takes a rebuild instead. */
bool calendars_follow(struct sched *sched, const char *name);
