/* What the core holds. Others may read these structs; only the core writes them. */
#pragma once

#include "base/heap.h"
#include "base/keyset.h"
#include "base/map.h"
#include "core/taskset.h"
#include "model/action.h"
#include "model/config.h"
#include "model/job_ends.h"
#include "model/job_filter.h"
#include "model/job_search.h"
#include "model/records.h"
#include "model/resource_change.h"
#include "model/run.h"
#include "sched/sched.h"

#define DIGEST_BYTES 32

/* Bytes that may outlive their content, in a connection's output. */
struct blob {
    uint32_t references, size;
    char data[];
};

/* A request, an environment or a script, stored once however many jobs have it. */
struct content {
    struct keyset_node node;
    unsigned char digest[DIGEST_BYTES];
    struct blob *blob;     /* of a script, only while it is cached */
    uint32_t references;   /* without any, it is no longer in the spool */
    unsigned keepers : 28; /* the finished jobs among those */
    bool is_script : 1;    /* or the request or environment of a finished job, which also stays on disk */
    bool loading : 1, lost : 1;
    bool removed_while_loading : 1; /* so a read that finds nothing proves nothing: it may be back by then */
};

/* What a job or a barrier waits for, and who waits for it. The lists may name some that are gone. */
struct links {
    /* Sorted, and in the order of enum dependency_kind. */
    struct ids predecessors, required;  /* the second must succeed */
    struct ids fallible;                /* one of them must fail */
    struct ids arrays, required_arrays; /* each task waits for its counterparts; in the second, for their success */
    struct ids successors, array_successors;
    struct ids failed_arrays;    /* required ones that have doomed some of its tasks */
    bool awaits_failure;         /* none of the fallible ones has failed yet */
    uint32_t successors_checked; /* how many were left when the list was last weeded */
    uint32_t failed;             /* a required job that did not */
};

/* Why a task is in the error state, pauses before its next try, or was requeued. */
struct setback {
    uint32_t task, tries;
    uint32_t reruns; /* from queues that have a rerun_limit */
    char *error;
    uint64_t error_usec;
    char *host; /* where it asked to be run again */
    uint64_t resume_usec;
    char *preempted_by; /* the task for which it was last requeued */
    uint64_t preempted_usec;
    uint64_t preempts_after_usec; /* it has pre-empted, and then failed */
    struct buf unknown;
};

/* What few jobs have. */
struct job_extras {
    struct links links;
    struct map setbacks; /* by task */
    struct vec refusals; /* of hosts that have turned it away */
    uint64_t avoids_until_usec;
    struct ids releases; /* see eligible.c */
    struct buf unknown;
};

/* A job keeps only what listings and scheduling need; the rest stays packed. */
struct job {
    struct sched_job sched; /* with the id */
    struct content *spec, *environment, *script;
    const char *name; /* shared with its namesakes */
    struct job_extras *extras;
    LIST_HEAD(, run) runs;
    uint64_t submitted_usec, start_after_usec;
    struct taskset tasks;
    struct range array; /* all 0 for a job that is no array */
    uint32_t run_count, task_concurrency;
    uint32_t eligible;      /* see eligible.c */
    uint32_t pins;          /* requests in progress that keep it from starting */
    struct heap_node timer; /* until start_after_usec */
    bool changed : 1, watched : 1, mails_on_abort : 1, interactive : 1, runs_indexed : 1, has_streams : 1,
        has_failed : 1;
    unsigned rerun : 2;         /* -r, as an enum choice */
    bool tells_start : 1;       /* -sync r */
    bool started_at_once : 1;   /* -now y has been met, or that has been told */
    unsigned tallied_cause : 4; /* see tally.c */
};

struct host_terms {
    int32_t nice;
    struct strv usage_scaling;
    struct vec limits; /* of struct run_limit */
};

/* What a run was granted, beside its slots. No later change of the job or the configuration alters it. The runs of
 * arrays share equal terms, which then have an id and a record of their own. */
struct terms {
    struct buf digest;                          /* of the spec */
    char *department;                           /* NULL for the default one */
    double seconds, soft_seconds, bytes_a_slot; /* the limits on time and virtual memory; 0 for none */
    struct vec hosts;                           /* of struct host_terms, in the order of the run's grants */

    uint64_t id;
    uint32_t references;
    bool has_h_rt;              /* be it 0 */
    uint32_t simulated_seconds; /* as the spec says, once a simulated run has asked */
    struct content *spec;
    struct buf packed;
};

/* What the spool keeps of a run. */
struct run_record {
    uint64_t start_usec;
    uint64_t cleared_usec; /* of qconf -clearusage */
    char *pe;
    bool simulated;
    struct usage usage; /* as its host last reported it */

    uint64_t id;
    uint32_t job, task;
    struct vec grants, map_grants;
    uint64_t terms;                                    /* the id of shared ones */
    struct buf own_terms;                              /* or else these, packed; set only while it is saved or loaded */
    bool tight, job_is_first_task, accounting_summary; /* as its PE was */
    bool master_forks, daemon_forks;
    char *incarnation; /* of the master's host when the run was ordered */
    bool had_go;       /* it is not saved for this alone, so false proves nothing */
    char *deleted_by, *requeued_by;
    char *abort_reason; /* qmaster is ending it, with this failure */
    uint32_t abort_failure;
    bool deleted_by_master; /* and by no person */
    bool suspended, over_threshold;
    bool borrows;             /* it has pre-empted; see struct allocation */
    bool by_hand;             /* it was started by qmod -p, which the scheduler does not undo */
    bool amendable;           /* its hosts can change its limits */
    struct vec unbound;       /* the hosts that could not meet its -binding */
    struct strv task_counts;  /* host=number */
    struct usage *task_usage; /* of the tasks that have ended; see run_task_usage() */
    uint32_t simulated_seconds;
    /* Pre-emption. Other tasks are named as 7 or 7.2. */
    uint32_t displacement;    /* an enum displacement, as it was asked for; only while it gives way */
    uint32_t lent;            /* as in its allocation */
    uint64_t displaced_usec;  /* the last time */
    struct strv preempted_by; /* the latest last */
    struct strv preempted;
    struct buf awaited; /* the ids of the victims that must end or stop first. With any, its order has not been sent */
    struct vec changes; /* of struct resource_change */
    /* For accounting. */
    struct vec holdings, suspensions; /* the first by place, and the second by time */
    bool has_holdings;                /* a run of an earlier release has not */
    uint32_t eligible;                /* since when it could have started, in seconds; 0 for its submission */
    struct run_report *result;        /* the master's, in RUN_FINISHING */
    struct buf unknown;
};

enum run_state {
    RUN_NEW,
    RUN_ORDERED,   /* it has its slots */
    RUN_SENT,      /* its host is being told */
    RUN_READY,     /* its host waits for the go, and that for the leaders */
    RUN_STARTED,   /* it was given its go */
    RUN_IN_DOUBT,  /* an earlier qmaster may have given it */
    RUN_FINISHING, /* the job has ended, and its parts are told to */
    RUN_WITHDRAWN, /* it never started, and leaves no record */
    RUN_ENDED,
    RUN_STATES
};

/* The tasks and slots of everybody, or of one user, project or queue, in each state. */
enum tally_kind { TALLY_ALL, TALLY_USER, TALLY_PROJECT, TALLY_QUEUE, TALLY_KINDS };
struct job_tally {
    char *name;
    int64_t tasks[PRESENT_PHASES], slots[PRESENT_PHASES];
};

/* One attempt to run one task. */
struct run {
    struct exec_host *host;
    struct allocation *allocation;
    bool scales_usage; /* as its terms say, which are too far away to visit for each charge */
    struct run_record record;
    enum run_state state;
    struct job *job;
    struct terms *terms;
    char *binding; /* as its host reports it */
    uint32_t port; /* of an interactive job's streams */
    LIST_HEAD(, part) parts;
    uint32_t unready_leaders;
    uint32_t ticks; /* since it began to be timed */
    bool timed;
    bool has_stopped;           /* its host says that its suspension has taken effect */
    uint32_t changes_of_limits; /* the number of the last that its host must confirm */
    uint32_t changes_confirmed; /* by its host */
    bool is_stuck;              /* it was waited for in vain, and counts as no victim */
    uint64_t waits_since_usec;  /* of the uptime, for its victims */
    bool awaits_port;           /* so its qrsh cannot have reached the host; not known after a restart */
    struct run_cost *cost;      /* while budgets are kept */
    struct job_tally *tallies[TALLY_KINDS];
    enum phase tallied_phase; /* 0 while it is not counted */
    struct heap_node simulation;
    uint64_t simulated_end_usec;
    uint64_t deleted_usec; /* of the uptime; 0 if that was before qmaster started */
    LIST_ENTRY(run) of_job, of_host, of_timed;
    TAILQ_ENTRY(run) of_unsent;
};

static inline const struct usage *run_task_usage(const struct run *run)
{
    static const struct usage none;
    return run->record.task_usage ? run->record.task_usage : &none;
}

struct part_record {
    uint64_t id, run, start_usec;
    char *host, *incarnation;
    uint32_t number; /* of a task, on its host; 0 for a leader */
    struct buf key;  /* of a task's streams */
    struct usage usage;
    struct buf unknown;
};

/* Beside its master, a parallel run has a leader on each other host, which holds the job's place there, and the tasks
 * that qrsh -inherit starts. A run ends when its master and all its parts have. */
struct part {
    struct part_record record;
    struct run *run;
    struct exec_host *host;
    uint32_t port;
    bool ready; /* of a leader */
    LIST_ENTRY(part) of_run, of_host;
};

struct exec_host {
    char *name;
    void *link; /* qmaster's connection to its execd, or NULL */
    char *incarnation, *address;
    char *full_name;          /* NULL until it has registered */
    struct config *config;    /* NULL where the global one will do */
    bool misconfigured;       /* its own configuration and the global one do not fit together */
    struct strv fixed_limits; /* as it last reported */
    bool amends;              /* as it registered */
    uint64_t started_usec;
    uint64_t usage_saved_usec, heard_usec;                     /* of the uptime */
    enum { ABSENCE_NONE, ABSENCE_GONE, ABSENCE_LOST } absence; /* as far as it has been logged */
    LIST_HEAD(, run) runs;
    LIST_HEAD(, part) parts;
    struct map leftovers; /* by id */
};

/* What became of a task, or of several that never ran. It is kept for as long as it is listed, watched or in a session.
 */
struct ended {
    uint32_t job, kind; /* the second is an enum outcome_kind */
    char *tasks;        /* NULL for a job that is no array */
    char *owner, *name;
    char *session; /* of DRMAA, until that has reaped it */
    uint64_t submitted_usec;
    int32_t priority;
    uint32_t slots;
    bool deleted;
    bool is_imposed; /* by a limit or a predecessor */
    bool listed;     /* by qstat -s z */
    bool watched;    /* for qsub -sync and qrsh */
    struct run_report report;
    struct buf digest; /* of the spec, if it is listed */
    struct buf unknown;

    uint64_t noted_usec; /* no two have the same */
    struct content *spec;
    TAILQ_ENTRY(ended) of_listed, of_session, of_user;
};

enum kept_part { KEPT_REQUEST, KEPT_ENVIRONMENT, KEPT_SCRIPT, KEPT_PARTS };

/* A job that has ended. There are many, so all that is not needed to find it stays packed. */
struct finished_job {
    STAILQ_ENTRY(finished_job) link;
    struct content *parts[KEPT_PARTS]; /* on disk; without the first, it cannot run again */
    uint64_t end_usec;
    uint32_t id;       /* 0 once a later job has taken it */
    uint32_t rerun_as; /* the job that qresub -failed has made of it, or 0 */
    unsigned summary_size : 31;
    bool has_failed : 1;
    char owner[]; /* then its name, and a packed job_summary */
};

static inline const char *finished_name(const struct finished_job *job)
{
    return job->owner + strlen(job->owner) + 1;
}

static inline const char *finished_summary(const struct finished_job *job)
{
    return finished_name(job) + strlen(finished_name(job)) + 1;
}

static inline uint32_t job_id(const struct job *job)
{
    return job->sched.id;
}

static inline const struct request *job_request(const struct job *job)
{
    return sched_job_request(&job->sched);
}

static inline const char *job_owner(const struct job *job)
{
    return job_request(job)->owner.user;
}

static inline bool job_is_array(const struct job *job)
{
    return job->array.step != 0;
}

static inline bool job_awaits_jobs(const struct job *job)
{
    const struct links *links = job->extras ? &job->extras->links : NULL;
    return links && (links->predecessors.count || links->required.count || links->fallible.count || links->failed ||
                     links->awaits_failure);
}

/* What has become of its predecessors means that no more of its tasks will start. */
static inline bool job_is_doomed(const struct job *job)
{
    const struct links *links = job->extras ? &job->extras->links : NULL;
    return links && (links->failed || (links->awaits_failure && links->fallible.count == 0));
}

static inline bool job_awaits_time(const struct job *job)
{
    return job->timer.place != 0;
}

static inline const struct instance *run_instance(const struct run *run)
{
    return run->allocation->shares[0].instance;
}
