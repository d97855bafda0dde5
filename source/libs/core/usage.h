/* What runs have used, and what they are charged: for accounting records, and for the share tree. */
#pragma once

#include "core/internal.h"

void account_run(struct core *core, const struct run *run, const struct run_report *report);
void account_task(struct core *core, const struct part *part, const struct run_report *report);
/* For struct sched_hooks. */
struct consumption usage_of_allocation(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                       void *core);
spool_reader usage_read;
