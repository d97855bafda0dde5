/* What each of qstat's views makes of the rows. */
#pragma once

#include "settings.h"
#include "views/rows.h"

/* Cut, as Grid Engine does, but not for what rounding has taken. */
static inline double whole_tickets(double tickets)
{
    return (double)(uint64_t)(tickets + 1e-7);
}

/* Calls visit() for each running job in the listing without -f; under -g t, for each of its grants. */
void visit_running(const struct settings *settings, const struct status *status,
                   void (*visit)(const struct job_row *row, const struct grant *grant, void *context), void *context);
