/* The unfinished tasks of a job and their states, as runs of equal state: a million tasks cost as much as one.
 * A job that is no array has the single task 1. */
#pragma once

#include "base/list.h"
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
};
#define TASK_HOLDS (TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM | TASK_HOLD_ARRAY)
#define TASK_NOT_READY (TASK_HOLDS | TASK_ERROR | TASK_RUNNING)

struct task_span {
    uint32_t first, last, state;
};

struct taskmap {
    struct task_span *spans; /* sorted and disjoint */
    uint32_t count;
    uint32_t step; /* between the task ids within a span */
};

/* Every task of the ranges gets the state. */
void taskmap_init(struct taskmap *map, const struct ranges *ranges, uint32_t state);
void taskmap_free(struct taskmap *map);
/* The span that holds the task, or NULL. A change to the map outdates it. */
const struct task_span *taskmap_find(const struct taskmap *map, uint32_t task);
/* The lowest task that may start, or 0. */
uint32_t taskmap_first_ready(const struct taskmap *map);
uint32_t taskmap_count_ready(const struct taskmap *map);
/* Appends those tasks of `range` whose state has all of `with` and none of `without`. */
void taskmap_select(const struct taskmap *map, struct range range, uint32_t with, uint32_t without, struct ranges *out);
/* Appends those that taskmap_change() would change. */
void taskmap_select_changing(const struct taskmap *map, struct range range, uint32_t set, uint32_t clear,
                             struct ranges *out);
/* These pass over tasks that the map does not hold. */
void taskmap_change(struct taskmap *map, struct range range, uint32_t set, uint32_t clear);
void taskmap_remove(struct taskmap *map, struct range range);

/* The form for the spool: the step, then first, last and state of each span. */
void taskmap_export(const struct taskmap *map, struct ids *out);
bool taskmap_import(struct taskmap *map, const struct ids *numbers);

#define ALL_TASKS ((struct range){ 1, RANGE_MAX, 1 })

static inline struct range one_task(uint32_t task)
{
    return (struct range){ task, task, 1 };
}
