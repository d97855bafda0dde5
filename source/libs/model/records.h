/* Records of the spool that spooltool reads as well as qmaster. */
#pragma once

#include "model/codecs.h"

/* Its request, environment and script are records of their own. */
struct job_record {
    uint64_t submitted_usec, requeued_usec;
    struct buf spec, environment, script; /* digests */
    struct ids tasks, predecessors, task_predecessors, required;
    bool has_failed, started_at_once;
    struct strv errors;
    struct buf unknown;
};
DECLARE_OBJECT(job_record)

struct queue_state {
    uint32_t state;
    char *error; /* under INSTANCE_ERROR, why */
};
DECLARE_OBJECT(queue_state)
