/* Jobs that have ended, for finished_jobs_keep_time and up to finished_jobs_max. What it takes to run one again stays
 * on disk, shared by digest as scripts are. */
#pragma once

#include "core/internal.h"

/* For a job that has lost its last task, in that way. */
void finished_add(struct core *core, const struct job *job, const struct end_group *last, uint32_t slots);
void finished_note_rerun(struct core *core, uint32_t id, uint32_t rerun);
/* The groups and the step of a job that is there or is kept; false for another. */
bool job_ends_find(const struct core *core, uint32_t id, struct job_summary *ret);
/* Forgets a job that is past the limits; false if there is none. */
bool finished_work(struct core *core);

spool_reader finished_read;
void finished_loaded(struct core *core);
void finished_free(struct core *core);
