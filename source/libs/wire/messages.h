/* Every message between clients and daemons. A client sends one request at a time, and the answer ends with MSG_DONE.
 */
#pragma once

#include "base/clock.h"
#include "model/action.h"
#include "model/attach.h"
#include "model/audit.h"
#include "model/edit.h"
#include "model/import.h"
#include "model/journal.h"
#include "model/reason.h"
#include "model/reservation.h"
#include "model/run.h"
#include "shares/tree.h"
#include "wire/demand.h"
#include "wire/metrics.h"
#include "wire/rows.h"
#include "wire/web.h"

/* The numbers are on the wire: only append. */
enum message {
    MSG_DONE,          /* nothing */
    MSG_NOTE,          /* note */
    MSG_UNREACHABLE,   /* note: from a relay that cannot reach qmaster */
    MSG_HELLO_CLIENT,  /* identity: from a relay, ahead of its client's bytes */
    MSG_SUBMIT,        /* submit_request, with the script as the tail; answered by MSG_ACCEPTED */
    MSG_ACCEPTED,      /* job_ticket */
    MSG_WATCH,         /* watch_request; answered by MSG_OUTCOME until the job is gone */
    MSG_OUTCOME,       /* outcome */
    MSG_ACTION,        /* action */
    MSG_QUERY,         /* query; answered by the next four */
    MSG_JOB_ROW,       /* job_row */
    MSG_QUEUE_ROW,     /* queue_row */
    MSG_HOST_ROW,      /* host_row */
    MSG_JOB_DETAILS,   /* job_details */
    MSG_OBJECT_GET,    /* object_request; answered by MSG_OBJECT */
    MSG_OBJECT_PUT,    /* object_request */
    MSG_OBJECT_REMOVE, /* object_request */
    MSG_OBJECT_EDIT,   /* edit */
    MSG_OBJECT,        /* object_request */
    MSG_SHUTDOWN,      /* shutdown_request: to qmaster, and from there to an execd */
    MSG_HELLO_EXECD,   /* host_report, with the name alone; answered by MSG_CONFIG */
    MSG_CONFIG,        /* config */
    MSG_REGISTER,      /* host_report, with every run that the host knows; answered by MSG_DONE */
    MSG_LOAD,          /* host_report */
    MSG_START,         /* run_order, with the script as the tail */
    MSG_CONTROL,       /* run_control */
    MSG_RESULT,        /* run_report; repeated until WISH_FORGET */
    MSG_ADMIN,         /* action, on qmaster itself */
    MSG_RESERVE,       /* reservation */
    MSG_RESERVATION,   /* reservation: one of the rows that answer a query, like the next two */
    MSG_SHARE_ROW,     /* share_row */
    MSG_QUOTA_ROW,     /* quota_row */
    MSG_TASK,          /* task_request; answered by MSG_STREAM */
    MSG_STREAM,        /* stream_address; also among the outcomes of an interactive job */
    MSG_LISTENING,     /* run_report, with the port of a run's streams */
    MSG_EPOCH,         /* epoch_notice: to an execd, ahead of its first MSG_CONFIG */
    MSG_SNAPSHOT,      /* snapshot_request */
    MSG_HELLO_GUEST,   /* guest_hello: ahead of TLS, from a host without the key; answered by MSG_DONE */
    MSG_SESSION,       /* session_request; answered by the next two */
    MSG_ENDING,        /* ending */
    MSG_PRESENT,       /* presence */
    MSG_STANDING,      /* standing, with job and task alone; answered by the same in full, if there is such a task */
    MSG_SUBSCRIBE,     /* nothing; answered by the events since the last request, as soon as there is one */
    MSG_EVENT,         /* job_event */
    MSG_READY,         /* run_report, with the id alone: a master waits for WISH_GO, or a leader is prepared */
    MSG_IMPORT,        /* import, with the scripts as the tail */
    MSG_ATTACH,        /* attach_request: to qmaster, and from there to an execd; answered by MSG_ATTACHED */
    MSG_ATTACHED,      /* attach_answer */
    MSG_PROGRESS,      /* job_progress: one of the rows that answer a query */
    MSG_AMEND,         /* run_amendment: to an execd */
    MSG_AUDIT,         /* audit_request; answered by MSG_AUDIT_ENTRY */
    MSG_AUDIT_ENTRY,   /* audit_entry */
    MSG_DEMAND,        /* query; answered by MSG_DEMAND_ROW */
    MSG_DEMAND_ROW,    /* demand_row */
    MSG_REBOOT,        /* reboot_order: to an execd, and back if its program fails or has outlasted an execd */
    MSG_BUDGET_ROW,    /* budget_row: one of the rows that answer a query, like the next */
    MSG_RUN_SO_FAR,    /* run_so_far */
    MSG_TOKEN,         /* token_request; answered by the next */
    MSG_TOKEN_ROW,     /* token_row */
    MSG_WEB_ADDRESS,   /* web_address */
    MSG_METRICS,       /* metric_request; answered by the next */
    MSG_METRIC_ROW,    /* metric_row */
    MSG_SEARCH,        /* job_search; answered by the next, and MSG_JOB_ROW */
    MSG_JOB_FOUND,     /* job_found */
    MSG_JOURNAL,       /* journal_request; answered by the next */
    MSG_JOURNAL_ENTRY, /* journal_entry */
    MSG_COUNT
};

extern const struct object_type *const message_types[MSG_COUNT];

static inline void message_free(unsigned type, void *object)
{
    object_free(message_types[type], object);
}

/* A line for the user. */
struct note {
    char *text;      /* of a MSG_NOTE, the command's session words it from the reason */
    uint32_t status; /* the command's exit status if this is a failure; 0 otherwise */
    struct reason reason;
};
DECLARE_OBJECT(note)
/* The status in a MSG_UNREACHABLE if no qmaster answers, as opposed to one that refuses. */
#define NOTE_NO_MASTER 2

struct submit_request {
    struct job_spec spec;
    struct buf key; /* random, and the same in each retry */
    /* In its place, an idempotency key of the API, and what the user sent with it in any form. */
    char *named_key;
    struct buf fingerprint;
};
DECLARE_OBJECT(submit_request)

struct job_ticket {
    uint32_t job;
};
DECLARE_OBJECT(job_ticket)

struct watch_request {
    uint32_t job;
    uint32_t seen; /* outcomes that the client has already */
};
DECLARE_OBJECT(watch_request)

struct task_request {
    uint32_t job, task;
    char *host;
    struct job_spec command; /* with its variables, directory and stream key */
};
DECLARE_OBJECT(task_request)

struct stream_address {
    char *host, *address; /* the second as qmaster sees the host */
    uint32_t port;
    char *daemon_command; /* the host's rsh_daemon or its like */
    char *refusal;
    bool try_again;
    struct reason reason; /* of a refusal that is qmaster's own; the session words it */
};
DECLARE_OBJECT(stream_address)

struct object_request {
    uint32_t kind, mode;
    char *name;      /* NULL to get all */
    struct buf data; /* a packed object of the kind */
};
DECLARE_OBJECT(object_request)

struct shutdown_request {
    bool master, kill_jobs;
    struct strv hosts;
};
DECLARE_OBJECT(shutdown_request)

struct epoch_notice {
    uint64_t epoch;
};
DECLARE_OBJECT(epoch_notice)

struct snapshot_request {
    uint64_t id; /* of the directory, beside the spool, that is to get the copy */
};
DECLARE_OBJECT(snapshot_request)

struct guest_hello {
    char *credential;    /* under security_mode munge */
    struct identity who; /* under security_mode munge, only `unlisted` */
};
DECLARE_OBJECT(guest_hello)

struct host_report {
    char *host;
    char *incarnation; /* changes when the host reboots or loses its spool, and so forgets runs */
    char *address;     /* its own, on the way to qmaster */
    char *full_name;
    uint64_t started_usec;
    bool is_first;        /* no qmaster has confirmed a registration of this process yet */
    bool attaches;        /* it knows MSG_ATTACH */
    bool amends;          /* and MSG_AMEND */
    bool reboots;         /* and MSG_REBOOT, and HEALTH_CHECK */
    uint64_t last_reboot; /* the id of the last that it has obeyed since the host booted */
    bool is_rebooting;    /* its program still runs, and MSG_REBOOT tells of its end */
    uint32_t health;      /* enum health */
    char *sickness;
    bool has_shadow; /* a sge_shadowd runs there */
    struct strv load;
    struct strv fixed_limits; /* those that it cannot raise for a process that runs */
    struct vec runs;          /* of run_report */
};
DECLARE_OBJECT(host_report)

/* A DRMAA session is the jobs of one user that carry its name. A connection that listens gets each ending that is kept,
 * then a roll call, and from then on the new endings as soon as there is one. */
struct session_request {
    char *name;
    struct ids forget; /* of endings that nobody needs any more: the job, and the first task or 0 */
    bool listen;
};
DECLARE_OBJECT(session_request)

/* How a task of a session ended, or several that never ran. */
struct ending {
    uint32_t job, kind; /* the second is an enum outcome_kind */
    char *tasks;        /* NULL for a job that is no array */
    uint64_t submitted_usec;
    int32_t priority;
    bool deleted;
    struct run_report report;
};
DECLARE_OBJECT(ending)

/* A roll call has one for each job that is left, and ends with one for job 0. */
struct presence {
    uint32_t job;
    char *tasks;
};
DECLARE_OBJECT(presence)

struct standing {
    uint32_t job, task; /* the task is 0 for a job that is no array, or for a whole one */
    uint32_t state;     /* enum task_state */
    bool whole_array;   /* which has no single state */
    bool waits;         /* for other jobs, or for its start time */
    bool suspended, suspended_with_queue;
};
DECLARE_OBJECT(standing)

/* EVENT_NONE brings only the counts. EVENT_JOB_END stands for the end of a job's last task. */
enum job_event_kind { EVENT_NONE, EVENT_JOB_ADD, EVENT_TASK_START, EVENT_TASK_END, EVENT_JOB_END, EVENT_OVERFLOW };

struct job_event {
    uint32_t kind, job;
    uint32_t first, last, step; /* its tasks */
    uint32_t run_count, job_count;
    uint64_t usec;
    char *project;   /* of a new job */
    uint64_t number; /* counts up, with gaps, also across restarts */
};
DECLARE_OBJECT(job_event)
