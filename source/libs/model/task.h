/* The state of a task that has not ended. A job that is no array has the single task 1. */
#pragma once

#include "base/range.h"

/* These bits reach the disk. */
enum task_state {
    TASK_HOLD_USER = 1,
    TASK_HOLD_OPERATOR = 2,
    TASK_HOLD_SYSTEM = 4,
    TASK_HOLD_ARRAY = 8, /* waits for its counterpart in another array */
    TASK_ERROR = 16,
    TASK_RESTARTED = 32,
    TASK_RUNNING = 64,
    TASK_MIGRATED = 128, /* restarted from a checkpoint */
    TASK_PAUSED = 256,   /* before its next try */
    TASK_IMPORTED = 512, /* its system hold is only that of a migration */
    TASK_DOOMED = 1024,  /* its counterpart has failed, and it is about to be given up */
};
#define TASK_HOLDS_OF_PEOPLE (TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM)
#define TASK_HOLDS (TASK_HOLDS_OF_PEOPLE | TASK_HOLD_ARRAY)
#define TASK_NOT_READY (TASK_HOLDS | TASK_ERROR | TASK_RUNNING | TASK_PAUSED | TASK_DOOMED)

#define ALL_TASKS ((struct range){ 1, RANGE_MAX, 1 })

static inline struct range one_task(uint32_t task)
{
    return (struct range){ task, task, 1 };
}

/* A task stands for the ids up to the next one. These are the tasks of another array that share an id with some. */
static inline struct range tasks_overlapping(struct range tasks, uint32_t step, uint32_t other_step)
{
    return (struct range){ tasks.first > other_step ? tasks.first - other_step + 1 : 1,
                           (uint32_t)MIN((uint64_t)tasks.last + step - 1, RANGE_MAX), 1 };
}
