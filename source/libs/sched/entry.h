/* A waiting job in a calculation of tickets. An array has several in a row, for its first tasks. */
#pragma once

#include "sched/state.h"

/* It repeats what the job is sorted by, since reaching into a large backlog costs more than the sorting. */
struct entry {
    struct sched_job *job;
    struct category *category;
    struct holder *user, *project;
    uint64_t since_usec;
    uint32_t id, share;
    uint32_t waiting; /* for the first of a category, how many it has in line; else 0 */
    bool placed;      /* by the present policy */
    bool cut_short;   /* its array has more tasks, which would count if more slots were free */
    double tickets[POLICY_COUNT];
    double earlier; /* from the policies before the present one in the hierarchy */
    double value;
};

int entries_compare_ages(const struct entry *x, const struct entry *y);
/* For vec_sort(): by `earlier`, and then by age. */
int entries_compare(const void *a, const void *b);
