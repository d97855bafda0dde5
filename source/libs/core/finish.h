/* The end of tasks, and of the job with its last. */
#pragma once

#include "core/internal.h"

/* The tasks are over, and whoever waited for them may go on. With `slots` they are listed among the finished jobs. The
 * caller then calls job_settle(). */
void tasks_finish(struct core *core, struct job *job, const struct ranges *tasks, const struct run_report *report,
                  bool deleted, uint32_t slots);
/* The same for tasks that wait. `who` is NULL for qmaster itself. */
void tasks_delete_waiting(struct core *core, struct job *job, const struct ranges *tasks, const struct identity *who,
                          const char *reason);
/* After any change: has the job saved and reconsidered; or ends it, if no task is left. */
void job_settle(struct core *core, struct job *job);
/* Deletes a whole job on qmaster's own behalf. */
void job_delete(struct core *core, struct job *job, const char *by, const char *reason);
/* Gives up a task of a job that needed the success of one that has failed; false if there is no such job. */
bool doomed_jobs_work(struct core *core);
