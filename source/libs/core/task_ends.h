/* What has become of the tasks of an array that is still there. */
#pragma once

#include "core/internal.h"

/* Before the tasks leave the job. `how` has neither tasks nor a count. */
void task_ends_note(struct core *core, const struct job *job, const struct ranges *tasks, const struct end_group *how);
/* For a job that has ended. */
void task_ends_drop(struct core *core, uint32_t job);
void task_ends_note_rerun(struct core *core, uint32_t job, uint32_t rerun);
void task_ends_note_new_paths(struct core *core, uint32_t job);

void task_ends_flush(struct core *core);
spool_reader task_ends_read;
/* For each job, after loading. */
void task_ends_loaded(struct core *core, const struct job *job);
void task_ends_free(struct core *core);
