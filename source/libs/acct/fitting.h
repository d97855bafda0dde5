/* The request that would have fitted a job's runs. */
#pragma once

#include "acct/ending.h"
#include "acct/requests.h"
#include "base/list.h"

enum measure {
    MEASURE_CORES,    /* that were busy, on average */
    MEASURE_CPU,      /* seconds */
    MEASURE_RESIDENT, /* bytes, at the peak */
    MEASURE_TIME,     /* seconds */
    MEASURE_VIRTUAL,  /* bytes, at the highest sample */
    MEASURE_COUNT
};

/* The resources by which jobs ask for memory or time. Of those for one thing, the first that a job has stands for all.
 */
struct sized_resource {
    const char *name;
    enum measure measure;
};
#define SIZED_RESOURCE_COUNT 14
extern const struct sized_resource sized_resources[SIZED_RESOURCE_COUNT];

/* A run that has started. */
struct sized_run {
    uint32_t task, slots;
    enum end_state state;
    bool is_running;        /* and so has no state yet */
    bool is_of_one_process; /* its resident size is only that of its largest process */
    int fatal_limit;        /* the place in sized_resources of the limit that ended it, or -1 */
    double fatal_amount;    /* as that was requested */
    double imbalance;       /* the memory for each slot on its fullest host, against the average; 0 if unknown */
    uint64_t end_usec;
    double used[MEASURE_COUNT];
    struct acct_amounts asked[SIZED_RESOURCE_COUNT];
};

/* Fills in the slots, the requests, the state and the fatal limit. */
void sized_run_read(struct sized_run *run, const struct acct_line *line, const struct acct_ending *ending);
/* `for_whole_job` has the bit 1 << place for each of sized_resources that is not taken for each slot.
 * Returns the run's request for all its slots, or 0; and the resource's place in *ret_place. */
double sized_run_request(const struct sized_run *run, enum measure measure, unsigned for_whole_job, int *ret_place);

struct fitting {
    struct strv resources; /* name=value */
    uint32_t fewer_slots;  /* that the runs would have kept busy; 0 if they need about those that they had */
    struct strv resources_of_fewer;
    struct strv notes; /* sentences */
};

/* `runs` holds sized_runs, and is not empty. */
struct fitting fitting_find(const struct vec *runs, unsigned for_whole_job);
void fitting_free(struct fitting *fitting);
/* As -l takes it: 1500M, or 36:00:00. */
void fitting_format_amount(struct buf *out, enum measure measure, double amount);
