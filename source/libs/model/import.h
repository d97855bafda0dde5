/* What a migration hands to qmaster. */
#pragma once

#include "model/reservation.h"

/* Some tasks, and what they have of enum task_state. */
struct task_group {
    uint32_t first, last, step, state;
};
DECLARE_OBJECT(task_group)

struct imported_job {
    uint32_t id;
    uint64_t submitted_usec;
    struct job_spec spec;
    /* Of struct task_group. A job without waiting tasks is only looked for among those that came earlier. */
    struct vec waiting, held, started;
    struct strv errors;                                   /* task=text */
    struct ids predecessors, required, task_predecessors; /* by number, whatever the spec says */
};
DECLARE_OBJECT(imported_job)

/* Each queue, reservation and job gets one reply, in that order. */
struct import {
    bool verify_only;   /* changes nothing, and says only what is there already */
    bool release;       /* lifts the hold of the migration, in the place of all the rest */
    struct strv queues; /* to be disabled: queue@host */
    struct vec reservations;
    uint32_t last_reservation; /* the highest id that the old cluster has given out */
    struct vec jobs;           /* their scripts follow the message, each of its script_size */
};
DECLARE_OBJECT(import)

static inline struct range task_group_range(const struct task_group *group)
{
    return (struct range){ group->first, group->last, group->step };
}
