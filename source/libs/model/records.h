/* Records of the spool that spooltool reads as well as qmaster. */
#pragma once

#include "model/codecs.h"

/* A host that has turned a job away. */
struct refusal {
    char *host, *reason;
    uint32_t tries;
    bool avoided; /* at present */
    bool lasts;   /* the host has said no for good */
    bool closed;  /* this job has had it closed */
};
DECLARE_OBJECT(refusal)

/* Its request, environment and script are records of their own. */
struct job_record {
    uint64_t submitted_usec, requeued_usec;
    struct buf spec, environment, script; /* digests */
    struct ids tasks, predecessors, task_predecessors, required;
    struct ids fallible, required_arrays, failed_arrays;
    bool has_failed, started_at_once, awaits_failure;
    uint32_t failed_predecessor;
    struct vec refusals;
    uint64_t avoids_until_usec;
    uint32_t eligible;
    struct ids releases;
    /* Only in format 1. */
    struct strv errors;      /* task=text */
    struct ids old_required; /* which are among the predecessors too */
    struct buf unknown;
};
DECLARE_OBJECT(job_record)

struct queue_state {
    uint32_t state;
    char *error;   /* under INSTANCE_ERROR, why */
    bool imported; /* so the next start of its execd leaves it as it is */
    /* Under INSTANCE_DISABLED, as far as qmod -d has set them. */
    char *reason, *author;
    uint64_t since_usec, until_usec;
};
DECLARE_OBJECT(queue_state)
