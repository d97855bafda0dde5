/* What clients ask of jobs, and what they hear of them. */
#pragma once

#include "base/clock.h"
#include "model/job.h"

#define SUBMIT_KEY_BYTES 16
/* What qmaster makes of an idempotency key: as many bytes for the user and the key, and then for the submission. */
#define NAMED_KEY_BYTES (2 * (size_t)SUBMIT_KEY_BYTES)
/* How long a client sends a job again after it lost qmaster before the answer. */
#define SUBMIT_RETRY_USEC (300 * USEC_PER_SEC)

enum verb {
    VERB_DELETE,
    VERB_ALTER,
    VERB_HOLD,
    VERB_RELEASE,
    VERB_SUSPEND_JOB,
    VERB_RESUME_JOB,
    VERB_CLEAR_JOB,
    VERB_RESCHEDULE_JOB,
    VERB_RESUBMIT,
    VERB_DISABLE_QUEUE,
    VERB_ENABLE_QUEUE,
    VERB_SUSPEND_QUEUE,
    VERB_RESUME_QUEUE,
    VERB_CLEAR_QUEUE,
    VERB_RESCHEDULE_QUEUE,
    /* For MSG_ADMIN. */
    VERB_CLEAR_USAGE,
    VERB_START_SCHEDULER,
    VERB_STOP_SCHEDULER,
    VERB_MONITOR_SCHEDULER,
    VERB_SHOW_SCHEDULER,
    VERB_LIST_CLIENTS,
    VERB_KILL_CLIENTS,
    VERB_CLEAN_QUEUE,
    VERB_PING,
    VERB_DELETE_ADVANCE,
    VERB_IMPORT_USAGE,
    VERB_IMPORT_ACCOUNTING,
    VERB_RAISE_JOB_NUMBER,
    VERB_RESUBMIT_FAILED, /* for MSG_ACTION again, with the changes of qalter */
    VERB_PREEMPT,         /* the first target is the waiting job */
    VERB_REBOOT,          /* the targets of these two are hosts */
    VERB_CANCEL_REBOOT,
    VERB_COUNT
};

/* What becomes of a run that gives way to another job. The numbers reach the disk. */
enum displacement {
    DISPLACE_AS_FITS,     /* it is requeued if it may run again, and else as DISPLACE_MEMORY */
    DISPLACE_SLOTS,       /* S: it is suspended, and frees its slots */
    DISPLACE_CONSUMABLES, /* N: also the consumables marked aapre, but for memory */
    DISPLACE_MEMORY,      /* P: and those too */
    DISPLACE_REQUEUE,
    DISPLACE_END,
    DISPLACEMENTS
};

struct action {
    uint32_t verb;
    struct strv targets; /* JOB[/TASKS], by number or name, or queues; with wildcards */
    struct strv users;
    uint32_t holds, releases; /* enum task_state */
    uint32_t states;          /* enum job_filter: only such tasks; 0 for any */
    bool force;
    /* For qalter: the keys of the options that were given, their values, and changes to single entries of lists. */
    struct strv changes;
    struct job_spec spec;
    struct strv edits;
    bool at_once;          /* -when now */
    uint32_t displacement; /* for VERB_PREEMPT */
    char *reason;          /* for VERB_DISABLE_QUEUE and VERB_REBOOT */
    uint64_t until_usec;   /* for the first */
    uint32_t most;         /* for the second: how many at a time; 0 for all */
    bool rolling;          /* and no more than those are closed */
};
DECLARE_OBJECT(action)

enum put_mode { PUT_ADD, PUT_MODIFY, PUT_CHECK /* only says whether it would be taken */ };

/* The numbers reach the disk. */
enum outcome_kind { OUTCOME_STARTED, OUTCOME_EXITED, OUTCOME_SIGNALLED, OUTCOME_NEVER_RAN, OUTCOME_IN_ERROR };

/* What became of a task, or of several that never ran. */
struct outcome {
    uint32_t kind;
    char *tasks;   /* NULL for a job that is no array */
    uint32_t code; /* the exit status or the signal */
    char *reason;
    bool is_imposed; /* by a limit or a predecessor, which the reason names */
};
DECLARE_OBJECT(outcome)

#define SESSION_MOST_NAME_BYTES 255
/* Of DRMAA. */
static inline bool session_name_is_valid(const char *name)
{
    return name && *name && strlen(name) <= SESSION_MOST_NAME_BYTES;
}
