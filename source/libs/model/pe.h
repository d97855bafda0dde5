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
    char *task_prolog, *task_epilog; /* these are read through the functions below */
    char *spares_master_host;        /* ign_sreq_on_mhost: slave requests do not count there */
    char *master_forks, *daemon_forks;
    struct buf unknown;
};
DECLARE_OBJECT(pe)

extern const struct codec codec_allocation_rule;
/* NULL if there is none. */
const char *pe_task_procedure(const char *value);
bool pe_switch_is_on(const char *value);
