/* Override and functional tickets, and the order of the policies. doc/scheduling.md has the arithmetic.
 *
 * Waiting jobs get the tickets that they would have if they started in turn. In a large backlog only the first jobs
 * of each category are calculated, and those behind them repeat the last one's. */
#pragma once

#include "sched/entry.h"

void tickets_notice_overrides(struct sched *sched);
bool tickets_are_in_force(const struct sched *sched);
const double *tickets_of(const struct sched *sched, const struct sched_job *job);
const double *tickets_of_run(const struct sched *sched, const struct allocation *run);
/* Room for entries is made as the backlog grows: touching it all at once would hold up qmaster. */
void tickets_make_room(struct sched *sched, uint32_t count);
void tickets_calculate(struct sched *sched);
/* For an array that has started a task. Returns false if the next one's tickets take a new calculation. */
bool tickets_pass_to_next_task(struct sched *sched, struct sched_job *job);
/* Whether more tasks of an array would count by now, since more slots are free. */
bool tickets_lack_tasks(const struct sched *sched);
/* For a job that leaves the line. */
void tickets_forget(struct sched *sched, const struct sched_job *job);
