/* What qstat, qhost and qselect ask of qmaster, and the rows of its answer. */
#pragma once

#include "model/run.h"

enum query_part { QUERY_JOBS = 1, QUERY_QUEUES = 2, QUERY_HOSTS = 4, QUERY_DETAILS = 8, QUERY_RESOURCES = 16 };

enum job_filter {
    SHOW_PENDING = 1,
    SHOW_RUNNING = 2,
    SHOW_SUSPENDED = 4,
    SHOW_HOLD_USER = 8,
    SHOW_HOLD_OPERATOR = 16,
    SHOW_HOLD_SYSTEM = 32,
    SHOW_HOLD_ARRAY = 64,
    SHOW_HOLD_JOB = 128,
    SHOW_HOLD_TIME = 256,
};

struct query {
    uint32_t parts, states;
    struct strv users; /* patterns; $user is whoever asks */
    struct strv jobs;  /* for QUERY_DETAILS */
    /* These narrow the queue instances, and with them the running jobs and the hosts. */
    struct strv queues, hosts, resources, pes, access_users;
    char *queue_states;
};
DECLARE_OBJECT(query)

struct job_row {
    uint32_t job, slots;
    double priority;
    char *name, *owner, *state;
    char *tasks; /* NULL for a job that is no array */
    uint64_t time_usec;
    struct vec grants; /* empty while it waits */
};
DECLARE_OBJECT(job_row)

struct queue_row {
    char *queue, *host, *type, *states, *arch;
    char *load_avg, *np_load_avg; /* NULL if unknown */
    uint32_t used, total;
};
DECLARE_OBJECT(queue_row)

struct host_row {
    char *name;
    struct strv load;      /* name=value, as reported */
    struct strv resources; /* such as hl:arch=lx-amd64 */
};
DECLARE_OBJECT(host_row)

struct task_details {
    uint32_t task;
    struct usage usage;
    char *binding; /* NULL if it is unbound */
};
DECLARE_OBJECT(task_details)

struct job_details {
    uint32_t job;
    uint64_t submitted_usec;
    struct job_spec spec;
    struct ids predecessors, successors, task_predecessors, task_successors;
    struct vec running;  /* of task_details */
    struct strv errors;  /* task=reason */
    struct strv reasons; /* why it waits */
};
DECLARE_OBJECT(job_details)
