/* What qwait says, all on standard error. */
#pragma once

#include "wire/rows.h"

struct tally {
    uint64_t ended, failed, running, left; /* tasks */
};

/* A line for each group of its tasks that failed, and for the error state. Says whether there was any. With
 * `forgives`, tasks that have been submitted again do not count. */
bool report_failures(const struct job_progress *job, bool forgives);
void report_error_state(const struct job_progress *job);
/* For a terminal. The bar is drawn over the last one. */
void bar_draw(const struct tally *tally);
/* It stays, or with `erases` makes room for a line. */
void bar_leave(bool erases);
