/* qdel, qhold, qrls, qresub and qmod. */
#pragma once

#include "peer.h"
#include "run.h"

/* One job that a request names, and which of its tasks. */
struct target {
    struct peer *peer;
    const struct action *action;
    struct job *job;
    struct range tasks;
    bool whole;       /* no tasks were named */
    bool users_named; /* with -u */
};

/* "job 7", or "job-array task 7.2". Use as task_label(...).text within one expression. */
struct task_label {
    char text[48];
};
struct task_label task_label(const struct job *job, uint32_t task);

/* The runs among the target's tasks, lowest task first. The caller frees the vec. */
struct vec target_runs(const struct target *target);

void action_delete(const struct target *target);
/* Deletes a whole job on qmaster's own behalf. */
void job_delete(struct master *master, struct job *job, const char *by, const char *reason);

void action_hold(const struct target *target);
/* Says why not, if not. */
bool holds_may_change(const struct target *target, uint32_t holds, bool setting);
void holds_change(const struct target *target, uint32_t set, uint32_t clear);
void action_alter(const struct target *target);
void action_suspend(const struct target *target);
void action_clear_error(const struct target *target);
void action_reschedule(const struct target *target);
void action_resubmit(const struct target *target);
void action_on_queues(struct peer *peer, const struct action *action, const char *pattern);
