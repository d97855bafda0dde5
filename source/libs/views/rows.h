/* What the views make of the rows of jobs and queues. */
#pragma once

#include "client/status.h"

#include <math.h>

/* The states that -g c -ext counts, in the order of its columns. */
#define SUMMARY_STATES "sASCuadDcoE"

/* One queue's sums, for -g c. */
struct summary {
    const char *name;
    double load; /* NAN if no host reports one */
    uint32_t used, reserved, available, total, unavailable, needing_care;
    uint32_t by_state[sizeof SUMMARY_STATES];
};
/* Sums the rows from *index on that belong to one queue, and moves *index past them. */
struct summary summarize(const struct vec *queues, uint32_t *index);

/* Empty details, and no usage, unless they were asked for. */
const struct job_details *row_details(const struct job_row *row);
const struct usage *row_usage(const struct job_row *row);
