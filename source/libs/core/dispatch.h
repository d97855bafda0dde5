/* From the scheduler's decision to the order; and the runs that an earlier qmaster left. */
#pragma once

#include "core/internal.h"

/* For each schedule_interval. */
void dispatch_tick(struct core *core);
/* Adds those of runs. */
void dispatch_set_hooks(struct sched_hooks *hooks);
spool_reader run_read;
/* After the runs are loaded: makes the job's tasks agree with them, and puts it in line. */
void job_loaded(struct core *core, struct job *job);
/* Makes the run for a DECISION_START, and has its victims give way. `who` is NULL for the scheduler. */
struct run *dispatch_start(struct core *core, const struct decision *decision, const struct identity *who);
