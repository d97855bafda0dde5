/* Reservations for jobs with -R y. A job that does not fit claims the earliest time at which it will, and the jobs
 * behind it may start only where they leave that claim whole. Claims are made in the order of dispatch; they stay
 * until their job starts, or until enough has changed to make them all anew. */
#pragma once

#include "sched/state.h"

/* Makes none. */
bool claim_is_possible(struct sched *sched, struct category *category, const struct sched_job *job);
const struct allocation *claim_of(const struct sched *sched, const struct sched_job *job);
/* Has claims made even if every queue is full. In a large backlog that waits for the next schedule_interval. */
void claims_expect(struct sched *sched);
/* With NULL, all. `booked` is false while the meters are being rebuilt. */
void claims_drop(struct sched *sched, const struct sched_job *job, bool booked);
/* Returns false if it has done work enough for one call, and is to be called again. */
bool claims_make(struct sched *sched, struct category *category);
