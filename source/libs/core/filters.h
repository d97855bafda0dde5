/* Which tasks the states of qstat -s and qdel -s stand for. */
#pragma once

#include "core/internal.h"

/* The job's tasks that answer to any of the filters, with TASK_RUNNING if they run; NULL if there is none. */
struct taskset *tasks_in_states(struct core *core, const struct job *job, uint32_t filters);
