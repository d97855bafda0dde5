/* Parallel environments. */
#pragma once

#include "model/access.h"

struct pe {
    char *name;
    uint32_t slots;
    struct access access;
    char *start_procedure, *stop_procedure;
    char *allocation_rule; /* $pe_slots, $fill_up, $round_robin, or the slots on each host */
    char *urgency_slots;   /* min, max, avg or a number */
    char *qsort_args;
    bool control_slaves, job_is_first_task, accounting_summary;
    char *foreign[5];
    struct buf unknown;
};
DECLARE_OBJECT(pe)
