/* The last finished_jobs runs that ended for good, for qstat -s z. They are not spooled. */
#pragma once

#include "run.h"

struct finished {
    struct content *spec; /* packed, without the environment */
    char *name, *owner;
    uint32_t job, task, slots; /* the task is 0 for a job that is no array */
    uint64_t submitted_usec;
    uint64_t ended_usec;        /* on the monotonic clock */
    TAILQ_ENTRY(finished) link; /* in master->finished, oldest first */
};

void finished_add(struct master *master, const struct job *job, uint32_t task, uint32_t slots);
void finished_expire(struct master *master);
