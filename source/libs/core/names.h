/* Jobs by owner and by name, and the batches that -hold_jid_ok goes by.
 *
 * An owner's jobs of one name form a batch. A dependent job that names it closes the batch, and the next job of that
 * name opens a new one. Only the latest batch of a name is remembered. */
#pragma once

#include "core/internal.h"

/* Sorted ids, of which some may be of jobs that have left. */
struct members {
    struct ids ids;
    uint32_t count; /* of the others */
};

struct owner {
    char *name;
    struct members jobs;
    uint32_t highest_job;
    struct map names;
    struct job_name **places; /* the same, with gaps, so that a search can be resumed */
    uint32_t place_count;
    struct ids gaps;
    struct idle_names failed_names; /* without jobs, and the oldest first */
    uint32_t failed_name_count;
    /* Each changes when what a name stood for is no longer a part of what it stands for; the second counts failures. */
    uint64_t version[2];
};

struct batch {
    uint32_t first_job;
    uint32_t failed_job; /* 0 if none has failed */
    bool closed;
    uint64_t used_usec; /* when a job of it last ended, to the hour; 0 if none has */
    /* The same again for qwait, which must not close what -hold_jid_ok goes by. */
    uint32_t first_unwaited;
    bool waited;
};

struct job_name {
    struct owner *owner;
    struct members jobs;
    struct batch batch;
    uint32_t place;
    bool changed, spooled, forgotten;
    TAILQ_ENTRY(job_name) idle; /* while it has no jobs */
    char text[];
};

struct owner *owner_find(const struct core *core, const char *name);
struct job_name *name_find(const struct owner *owner, const char *text);
uint32_t owner_job_count(const struct core *core, const char *name);

/* These set job->name. A job that is loaded leaves the batch as it is. */
void name_join(struct core *core, struct job *job, const char *text, bool is_loaded);
void name_change(struct core *core, struct job *job, const char *text);
/* For a job that has ended. */
void name_leave(struct core *core, struct job *job);
void name_close_batch(struct core *core, struct job_name *name);
/* The next job of the name is a rerun: qwait is to see it together with the earlier ones. */
void name_stay_unwaited(struct core *core, const char *user, const char *text);
/* If the job has been submitted again, its failure no longer spoils its batch. It may be NULL. */
void name_forgive(struct core *core, const struct finished_job *job);

/* The first of the members with a number above `last`. */
struct job *members_next(const struct core *core, const struct owner *owner, const struct job_name *name,
                         uint32_t last);

void names_flush(struct core *core);
spool_reader batch_read;
/* After the jobs are loaded. */
void names_loaded(struct core *core);
void names_expire(struct core *core);
void names_free(struct core *core);
