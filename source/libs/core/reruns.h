/* A queue's rerun_limit. */
#pragma once

#include "core/internal.h"
#include "model/queue.h"

struct rerun_verdict {
    char *refusal; /* why the task is not run again; NULL if it is */
    enum rerun_action action;
};

/* For a run that has started, and whose task would be run again. Counts that, or else refuses it and starts the count
 * anew. `cause` may be NULL. */
struct rerun_verdict rerun_request(struct core *core, const struct run *run, const char *cause);
