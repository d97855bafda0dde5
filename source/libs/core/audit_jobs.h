/* What one command does to other users' jobs, for the history. Beyond the first few, jobs that fare alike share
 * an entry. */
#pragma once

#include "core/internal.h"

/* Starts zeroed. */
struct job_audit {
    struct map folds;   /* by what was done */
    struct vec unsaved; /* some of them */
    struct vec full;    /* those that take no more jobs, until they are saved */
    uint32_t last_job, job_count;
};

/* The entry has the action, and may have tasks, a detail, or a key with its values. */
void job_audit_note(struct job_audit *audit, const struct job *job, struct audit_entry entry);
/* Must follow in the same step of the operation. */
void job_audit_save(struct core *core, const struct identity *who, struct job_audit *audit);
void job_audit_free(struct job_audit *audit);
