/* The unfinished tasks of a job and their states, as spans of equal state: a million tasks cost as much as one.
 * Many spans are kept in pages, so that a change costs, and has written to the spool, only the pages that it touches.
 * A job that is no array has the single task 1. */
#pragma once

#include "base/list.h"
#include "model/task.h"

struct task_span {
    uint32_t first, last, state;
};

struct task_page {
    uint32_t number; /* 0 for the one that the set began with, and else the first task that it had */
    uint32_t ready;
    uint16_t count;
    bool changed;
    struct task_span spans[]; /* sorted and disjoint */
};

struct taskset {
    union {
        struct task_page *only, **pages;
    };
    uint32_t page_count; /* 0 when no task is left */
    uint32_t step;       /* between the task ids within a span */
};

/* Applies to the tasks that have all of `with` and none of `without`. */
struct task_change {
    uint32_t with, without, set, clear;
    bool remove;
};

static inline struct task_page *const *taskset_pages(const struct taskset *set)
{
    return set->page_count > 1 ? set->pages : &set->only;
}

#define SPANS_EACH(span, set) \
    for (uint32_t span##_page = 0; span##_page < (set)->page_count; span##_page++) \
        for (const struct task_span *span = taskset_pages(set)[span##_page]->spans, \
                                    *span##_end = span + taskset_pages(set)[span##_page]->count; \
             span < span##_end; span++)

/* Every task of the ranges gets the state. */
void taskset_init(struct taskset *set, const struct ranges *ranges, uint32_t state);
/* The step must divide every distance between the tasks. */
void taskset_init_with_step(struct taskset *set, const struct ranges *ranges, uint32_t state, uint32_t step);
void taskset_free(struct taskset *set);

/* The first span that ends at or after the task, and the one that holds it; or NULL. A change outdates them. */
const struct task_span *taskset_seek(const struct taskset *set, uint32_t task);
const struct task_span *taskset_find(const struct taskset *set, uint32_t task);
/* The lowest task that may start, or 0. */
uint32_t taskset_first_ready(const struct taskset *set);
uint32_t taskset_count_ready(const struct taskset *set);
/* Of those that have none of these states. */
uint32_t taskset_count(const struct taskset *set, uint32_t without);
/* The first of the range's tasks that has all of `with` and none of `without`, or 0; and all of them. */
uint32_t taskset_first(const struct taskset *set, struct range range, uint32_t with, uint32_t without);
void taskset_select(const struct taskset *set, struct range range, uint32_t with, uint32_t without, struct ranges *out);
/* Appends those that taskset_change() would change. */
void taskset_select_changing(const struct taskset *set, struct range range, struct task_change change,
                             struct ranges *out);
/* Appends the numbers of the pages that are left empty to `dropped`, which only a removal needs. */
void taskset_change(struct taskset *set, struct range range, struct task_change change, struct ids *dropped);

/* The form for the spool: first, last and state of each span. A set that has only its step takes its pages back in the
 * order of their numbers; the second returns false if they do not fit. */
void task_page_export(const struct task_page *page, struct ids *out);
bool taskset_import_page(struct taskset *set, uint32_t number, const uint32_t *numbers, uint32_t count);
