/* Advance reservations that have been granted. */
#pragma once

#include "sched/state.h"

void advance_book(struct sched *sched, struct advance *advance);
void advances_rebook(struct sched *sched);
void advance_set_begun(struct sched *sched, struct advance *advance, bool begun);
void advances_update(struct sched *sched);
