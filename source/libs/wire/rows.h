/* What qstat, qhost and qselect ask of qmaster, and the rows of its answer. */
#pragma once

#include "model/budget.h"
#include "model/closure.h"
#include "model/job_ends.h"
#include "model/job_filter.h"
#include "model/rank.h"
#include "model/reason.h"
#include "model/run.h"

enum query_part {
    QUERY_JOBS = 1,
    QUERY_QUEUES = 2,
    QUERY_HOSTS = 4,
    QUERY_DETAILS = 8,
    QUERY_ROW_DETAILS = 16,  /* each job row has details, without the environment */
    QUERY_EXPLANATIONS = 32, /* of the states of queue instances and hosts */
    QUERY_WHY = 64,          /* with QUERY_DETAILS: the reasons are in plain words, and always given */
    QUERY_REASONS = 128,     /* with QUERY_DETAILS: only they matter */
    QUERY_SHARES = 256,
    QUERY_QUOTAS = 512,
    QUERY_RESERVATIONS = 1024,
    QUERY_IDLE = 2048,         /* queue instances are selected as if nothing ran */
    QUERY_DIALECT = 4096,      /* add what only the output of other Grid Engines has */
    QUERY_WHOLE_COUNTS = 8192, /* the whole numbers that hosts offer get no decimals */
    QUERY_STARTS = 16384,      /* with QUERY_JOBS: one row for each waiting job, with its expected start */
    QUERY_AS_GRANTED = 32768,  /* a running task has its times, and in any details the options that it started with */
    QUERY_PROGRESS = 65536,    /* of the jobs that qwait names */
    QUERY_BUDGETS = 131072,    /* of query.users and query.projects */
    QUERY_RUNS_SO_FAR = 262144,
    QUERY_BY_EXACT_NAMES = 524288, /* query.hosts has labels of execution hosts, and so they are not searched for */
};

struct query {
    uint32_t parts, states;
    struct strv users; /* patterns; $user is whoever asks */
    struct strv jobs;  /* by number, name or pattern; a listing without any has all */
    /* These narrow the queue instances, and with them the running jobs and the hosts. */
    struct strv queues, hosts, resources, pes, access_users;
    char *queue_states;
    struct strv shown_resources; /* in the rows of hosts and queues; * for all */
    struct strv projects;        /* for quotas */
    uint32_t most_runs;          /* of one job that are described; 0 for all */
};
DECLARE_OBJECT(query)

/* What the classic listing does not need. Each member of a row costs a million rows some time. */
struct row_extras {
    /* Under QUERY_STARTS: when its next and its last waiting task are expected to start; or 0, and the reason. */
    uint64_t next_start_usec, last_start_usec;
    struct vec reasons;
    struct vec ends;                       /* of tasks that have ended: their one end_group */
    double elapsed_seconds, limit_seconds; /* under QUERY_AS_GRANTED; the second is 0 without a limit */
    char *full_host;                       /* the master's $HOSTNAME */
};
DECLARE_OBJECT(row_extras)

struct job_row {
    uint32_t job, slots;
    double priority;
    char *name, *owner, *state;
    char *tasks;     /* NULL for a job that is no array */
    char *job_class; /* under QUERY_DIALECT */
    uint64_t time_usec;
    struct vec grants;    /* empty while it waits */
    bool master_is_extra; /* the script of a parallel job takes none of its slots */
    struct vec details;   /* one job_details, if they were asked for */
    struct vec extras;    /* one row_extras, if it has any */
};
DECLARE_OBJECT(job_row)

static inline const struct row_extras *row_extras(const struct job_row *row)
{
    static const struct row_extras none;
    return row->extras.count ? row->extras.items[0] : &none;
}

/* Of tasks that have ended; or else NULL. */
static inline struct end_group *row_end(const struct job_row *row)
{
    return row_extras(row)->ends.count ? row_extras(row)->ends.items[0] : NULL;
}

struct job_progress {
    uint32_t job;
    uint32_t reference;                    /* the place in query.jobs that named it */
    char *name;                            /* NULL once only its verdict is known */
    uint32_t ended, failed, running, left; /* tasks; the second are among the first, and the third among the last */
    char *error;                           /* if all that are left are in the error state */
    struct vec ends;                       /* of end_group, if none is left or can go on */
};
DECLARE_OBJECT(job_progress)

struct queue_row {
    char *queue, *host, *type, *states, *arch;
    char *load_avg, *np_load_avg; /* NULL if unknown */
    uint32_t used, reserved, total, seq_no;
    struct strv resources;
    struct strv explanations; /* state letter=text */
    struct vec closures;      /* its own, and then its host's */
};
DECLARE_OBJECT(queue_row)

struct host_row {
    char *name;
    struct strv load;      /* name=value, as reported */
    struct strv resources; /* such as hl:arch=lx-amd64 */
    struct vec closures;   /* its own, and then those of its queues */
};
DECLARE_OBJECT(host_row)

struct task_details {
    uint32_t task;
    struct usage usage;
    char *binding;      /* on the master's host; NULL if it is unbound there */
    struct vec unbound; /* see model/unbound.h */
    uint64_t start_usec;
    char *pe;
    struct vec grants, map_grants;
    struct rank rank;
    char *name, *host; /* of a task that qrsh -inherit started */
    /* Under QUERY_DIALECT. */
    char *state;
    double wallclock;    /* seconds */
    struct vec consumed; /* of resource_row: what it was granted of each consumable, as a request would say it */
};
DECLARE_OBJECT(task_details)

/* A request of a job. */
struct resource_row {
    char *name, *text;
    uint32_t type;
    double number, urgency;
};
DECLARE_OBJECT(resource_row)

struct quota_row {
    char *rule, *resource, *limit;
    char *used;          /* NULL for what is not consumed */
    struct strv filters; /* users=alice and the like */
};
DECLARE_OBJECT(quota_row)

struct run_so_far {
    struct buf line; /* of accounting.jsonl, as if it ended now */
};
DECLARE_OBJECT(run_so_far)

struct job_details {
    uint32_t job;
    uint64_t submitted_usec;
    struct job_spec spec;
    struct ids predecessors, successors, task_predecessors, task_successors;
    struct vec running;                             /* of task_details */
    struct strv errors;                             /* task=reason */
    struct vec reasons;                             /* of struct reason: why it waits */
    struct vec pe_tasks;                            /* of task_details */
    struct vec hard, soft, master_hard, slave_hard; /* of resource_row */
    char *department;
    uint32_t category, waiting_tasks; /* under QUERY_DIALECT */
    bool hides_variables;             /* the spec lacks them */
    struct rank rank;
};
DECLARE_OBJECT(job_details)

/* The rows for one of the lists of resources in details->spec.request. */
const struct vec *details_resources(const struct job_details *details, const struct strv *requests);
