/* The table of jobs: making one, its place in line, and its record. */
#pragma once

#include "core/internal.h"

/* Uses up a number. */
uint32_t job_next_id(struct core *core);
/* Makes a job of a checked request, and takes the reference to the script. The caller then calls job_touch(). */
struct job *job_create(struct core *core, uint32_t id, const struct job_spec *spec, struct content *script);
void job_replace_spec(struct core *core, struct job *job, const struct job_spec *spec);
/* Takes it out of the table, and leaves the spool as it is. */
void job_free(struct core *core, struct job *job);

/* How many tasks could start, but for the job's dependencies and start time. */
uint32_t job_ready_tasks(const struct core *core, const struct job *job);
/* Tells the scheduler whether the job has a task that may start. */
void job_reconsider(struct core *core, struct job *job);
/* Does that, and has the job written to the spool. */
void job_touch(struct core *core, struct job *job);
/* Lets a job go whose start time has come; false if there is none. */
bool start_times_work(struct core *core);

void jobs_flush(struct core *core);
spool_reader job_read, task_page_read;
/* When a run gets its go: tells qsub -sync r of the first. */
void job_note_start(struct core *core, struct job *job);
