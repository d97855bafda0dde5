/* Jobs that wait for other jobs: -hold_jid and its kin. */
#pragma once

#include "core/links.h"

/* What a name or a pattern stands for. */
struct gathering {
    enum dependency_kind kind;
    char *key;
    uint32_t left_out;  /* a job that does not count, or 0 */
    uint32_t base;      /* the barrier that has the earlier jobs, or 0 */
    uint32_t last;      /* the owner had no job above this */
    uint64_t version;   /* of the owner */
    struct ids members; /* the later jobs */
    struct strv names;  /* whose batches count */
};

struct dependencies {
    bool changes[DEPENDENCY_KINDS]; /* the job keeps the others */
    struct ids jobs[DEPENDENCY_KINDS];
    struct vec gatherings;
    bool names_fallible;
    uint32_t failed[DEPENDENCY_KINDS]; /* a job of the batches that has failed already, or 0 */
};

/* Adds a gathering, with as much as an earlier one has found. */
struct gathering *gathering_open(struct core *core, struct dependencies *dependencies, enum dependency_kind kind,
                                 const struct job_spec *spec, const char *reference, uint32_t left_out);
void dependencies_free(struct core *core, struct dependencies *dependencies);
/* Closes the batches that were named, and sets `failed`. The dependent job must not have joined its own batch yet. */
void depend_close_batches(struct core *core, const char *user, struct dependencies *dependencies);
void depend_attach(struct core *core, struct job *job, struct dependencies *dependencies);

/* For a job that has ended, and has its verdict. Its successors hear of it in the steps of depend_work(). */
void depend_job_ended(struct core *core, struct job *job);
bool depend_work(struct core *core);

spool_reader barrier_read;
/* After the jobs and the barriers are loaded. */
void depend_loaded(struct core *core);
void depend_free(struct core *core);
