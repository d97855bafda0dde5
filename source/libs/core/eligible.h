/* Since when nothing but the scheduler has kept a task waiting: no hold, dependency, start time, error or earlier run.
 */
#pragma once

#include "core/internal.h"

/* Whether any of its tasks is so. Returns whether the job has changed. */
bool eligible_note_job(struct job *job, bool is_eligible, uint64_t now_usec);
/* Before the change is made. */
void eligible_note_change(struct job *job, struct range tasks, struct task_change change, uint64_t now_usec);
/* In seconds; 0 for since its submission. */
uint32_t eligible_since(const struct job *job, uint32_t task);
