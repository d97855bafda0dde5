/* What a failure means for a task, and for the host where it happened. */
#pragma once

#include "core/internal.h"

struct judgement {
    enum fate fate;
    enum blame blame; /* BLAME_BY_STAGE if it is nobody's fault */
    bool needs_rerun; /* it may have done some of its work, so FATE_AGAIN holds only for a job that allows it */
    bool lasts;       /* the host has said no to the job for good */
};

struct judgement blame_judge(uint32_t failed, uint32_t blame);

/* Closes the queue instance of a host that is at fault, and says whether it is closed. One job closes only one host:
 * what fails on a second is more likely its own fault. */
bool blame_close_queue(struct core *core, const struct run *run, const char *host);
/* Has the job keep from the host for a while. Returns the pause for its task, which grows with each try there. */
uint64_t blame_avoid_host(struct core *core, struct job *job, const char *host, const char *reason, bool lasts);
/* A prolog may turn away only some tasks of an array. Returns a pause that lets the others be tried first. */
uint64_t blame_let_others_first(struct core *core, struct job *job, uint32_t task, uint64_t pause_usec);
/* The job has run well on the host. */
void blame_forgive_host(struct job *job, const char *host);
/* Whether some host is left that suits the job: one that it does not avoid, or one that has not refused it for good. */
bool blame_has_other_host(struct core *core, const struct job *job, bool at_once);

/* For a task that waits. The second is for one that ran for so long, and asked to be run again. */
void task_pause(struct core *core, struct job *job, uint32_t task, uint64_t usec);
void task_pause_for_rerun(struct core *core, struct job *job, uint32_t task, const char *host, uint64_t ran_usec);
/* Ends a pause that is over; false if none is. */
bool pauses_work(struct core *core);
