/* One job that an action names, and which of its tasks. */
#pragma once

#include "core/admit.h"
#include "core/audit_jobs.h"

/* Exit statuses that scripts know. */
#define QHOLD_NO_JOB 3
#define QHOLD_NOT_PRIVILEGED 10
#define QHOLD_NOT_OWNER 18
#define QRESUB_REFUSED 4
#define ONLY_FOR_JOBS 4

struct target {
    struct core *core;
    struct operation *operation;
    const struct action *action;
    struct job *job; /* NULL if it has ended between two steps */
    struct range tasks;
    bool whole;                   /* no tasks were named */
    const struct taskset *chosen; /* the tasks that -s chose, with TASK_RUNNING if they ran then; or NULL */
    struct ranges running;        /* those that ran when its turn came */

    /* For the verb, from one step to the next. */
    bool resumes, force;
    struct admission admission;
    struct amending {
        enum { AMENDING_NEW, AMENDING_RUNS, AMENDING_AWAITS_HOSTS } stage;
        struct ranges left; /* the tasks that ran when it began */
        uint32_t range;
        bool is_refused;
        uint64_t since_usec; /* of the uptime */
    } amending;

    struct job_audit *audit; /* which its operation saves after each step; NULL to save each note at once */
};

/* A verb is these three, each optional. The first is called until it is done, and the second for each run. */
struct job_verb {
    enum progress (*begin)(struct target *target);
    void (*each_run)(const struct target *target, struct run *run);
    void (*end)(const struct target *target);
};

static inline const struct identity *target_who(const struct target *target)
{
    return target->operation->caller.who;
}

/* Appends those of its tasks that run, or those that wait. */
void target_select(const struct target *target, bool running, struct ranges *out);
bool target_is_anothers(const struct target *target, const struct job *job);
/* For the history, if the job is another's. The entry is as for job_audit_note(). */
void target_note(const struct target *target, const struct job *job, struct audit_entry entry);
/* As for reply(). */
void target_reply(const struct target *target, unsigned status, uint32_t code, const char *format, ...) PRINTF(4, 5);
/* With the user, the user's host, the job and the tasks as its arguments; in several parts, if they are many. */
void target_reply_tasks(const struct target *target, uint32_t code, const struct ranges *tasks);

/* "7", or "7.2" in an array. Use as task_name(...).text within one expression. */
struct task_name {
    char text[24];
};
struct task_name task_name(const struct job *job, uint32_t task);
