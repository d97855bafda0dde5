/* The states of tasks and runs, and what each event makes of them. Nothing else writes a state. */
#pragma once

#include "core/internal.h"

enum task_event {
    TASK_STARTS,
    TASK_RETURNS,  /* its run never began */
    TASK_RESTARTS, /* it ran, and is to run again */
    TASK_MIGRATES,
    TASK_FAILS,
    TASK_IS_CLEARED,
    TASK_PAUSES,
    TASK_RESUMES,
    TASK_IS_DOOMED,
    TASK_ENDS,
    TASK_ARRIVES,        /* from another cluster */
    TASK_STAYS_BEHIND,   /* unless it has arrived */
    TASK_IS_HANDED_OVER, /* the hold of the migration ends */
    TASK_EVENTS
};

enum run_event {
    RUN_IS_GRANTED,
    RUN_IS_SIMULATED,
    RUN_IS_LOADED,
    RUN_IS_SENT,
    RUN_IS_READY,     /* says its host */
    RUN_GETS_GO,      /* or is known to have had it */
    RUN_IS_RECALLED,  /* a host of it is gone or silent, or has turned it away */
    RUN_IS_UNKNOWN,   /* to a host that would know it if it had started */
    RUN_LEAVES_PARTS, /* its master has ended before them */
    RUN_IS_OVER,
    RUN_EVENTS
};

/* Passes over the tasks that the event does not apply to. The caller then has the job saved. */
void tasks_apply(struct core *core, struct job *job, struct range tasks, enum task_event event);
/* Holds are bits beside the state, and may change in any. */
void tasks_hold(struct core *core, struct job *job, struct range tasks, uint32_t set, uint32_t clear);

/* Says whether the event applies in the run's state. If not, nothing changes. */
bool run_apply(struct core *core, struct run *run, enum run_event event);
/* Whether it is certain that the job has not begun. */
bool run_awaits_go(const struct run *run);
/* Has its `ticks` count from now, or no longer. */
void run_set_timed(struct core *core, struct run *run, bool timed);

struct spool_key task_page_key(uint32_t job, uint32_t page);
