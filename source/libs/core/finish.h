/* The end of tasks, and of the job with its last. */
#pragma once

#include "core/internal.h"

/* The tasks are over, and whoever waited for them may go on. The caller then calls job_settle(). */
void tasks_finish(struct core *core, struct job *job, const struct ranges *tasks, struct task_end end);
/* The same for tasks that wait. `who` is NULL for qmaster itself. */
void tasks_delete_waiting(struct core *core, struct job *job, const struct ranges *tasks, const struct identity *who,
                          const char *reason);
/* After any change: has the job saved and reconsidered; or ends it, if no task is left. */
void job_settle(struct core *core, struct job *job);
/* Deletes a whole job on qmaster's own behalf. */
void job_delete(struct core *core, struct job *job, const char *by, const char *reason);
/* Gives up some tasks whose predecessors have not ended as they needed; false if there are none. */
bool doomed_jobs_work(struct core *core);
