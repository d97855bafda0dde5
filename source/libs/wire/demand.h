/* The answer to qstat -why -g c. */
#pragma once

#include "model/demand_cause.h"
#include "model/object.h"

/* What waits for one cause; or, with DEMAND_NONE, the slots of the cluster queue that is the subject. */
struct demand_row {
    uint32_t cause, first_job;
    char *subject, *resource;
    uint64_t slots, tasks;
    uint64_t used, free, reserved, closed; /* the last three are not in use, and their hosts have room for them */
};
DECLARE_OBJECT(demand_row)
