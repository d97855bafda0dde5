/* What comes out of the core, beside its records. */
#pragma once

#include "base/log.h"
#include "core/state.h"
#include "model/batch.h"
#include "model/budget.h"
#include "model/closure.h"
#include "model/kind.h"
#include "model/reason.h"

/* What a run's end means for its task. */
enum fate { FATE_OVER, FATE_AGAIN, FATE_ERROR };

/* With the members of struct core_event that each has. A run brings its job, and a part its run. */
enum core_event_kind {
    CORE_JOB_ADDED,       /* job */
    CORE_JOB_ABORTED,     /* job, text: it asked for mail about that */
    CORE_JOB_SETTLED,     /* job: it is watched, and no task of it can come to anything by itself */
    CORE_INTERVAL_BEGAN,  /* a schedule_interval, while the scheduler runs */
    CORE_TASKS_DELETED,   /* job, tasks, text; who, unless it was qmaster. They were waiting */
    CORE_TASK_GIVEN_UP,   /* job, tasks, report: it is accounted without a run; text: who deleted it, if it did not fail
                           */
    CORE_TASKS_ENDED,     /* job, tasks, end_state */
    CORE_RUN_ORDERED,     /* run */
    CORE_RUN_SENT,        /* run */
    CORE_RUN_LISTENS,     /* run */
    CORE_RUN_DELETED,     /* run, who */
    CORE_RUN_SUSPENDED,   /* run, who; also when it is resumed */
    CORE_RUN_FAILED,      /* run, instance, text: the administrator should know */
    CORE_RUN_ACCOUNTED,   /* run, report; part, for a task of qrsh -inherit */
    CORE_RUN_ENDED,       /* run, fate; also when it is withdrawn */
    CORE_RUN_RELEASED,    /* run: its slots are free, and it has no allocation */
    CORE_PART_LISTENS,    /* part */
    CORE_PART_ENDED,      /* part, report; or no report if its host never had it */
    CORE_OUTCOME_NOTED,   /* ended */
    CORE_OUTCOME_REAPED,  /* ended: it leaves its session */
    CORE_QUEUE_CHANGED,   /* instance */
    CORE_OBJECT_CHANGED,  /* object_kind, text */
    CORE_ADVANCE_GRANTED, /* reservation */
    CORE_ADVANCE_BEGAN,   /* reservation */
    CORE_ADVANCE_ENDED,   /* reservation */
    CORE_LOG,             /* level, text */
    CORE_MILESTONE,       /* text: to be logged at any level */
    CORE_HOST_FAILED,     /* host, text: the administrator should know */
    CORE_BUDGET_SPENT,    /* budget, percent: it has reached 80 or 100 */
    CORE_JOB_CHANGED,     /* job, tasks: somebody has held, released, altered or suspended it, or the like */
    CORE_RUN_STARTED,     /* run: it gets its go */
    CORE_EVENT_KINDS
};

/* It borrows all that it points to. */
struct core_event {
    enum core_event_kind kind;
    uint64_t number; /* counts up, also across restarts */
    const struct job *job;
    struct range tasks;
    const struct run *run;
    const struct part *part;
    const struct instance *instance;
    const struct exec_host *host;
    const struct run_report *report;
    const struct ended *ended;
    const struct reservation *reservation;
    const struct identity *who;
    const struct budget_row *budget;
    const char *text;
    unsigned percent;
    enum fate fate;
    enum end_state end_state;
    enum kind object_kind;
    enum log_level level;
};

/* A request that takes more than one turn. */
struct operation;

/* None of these may change the core. What they send must wait for the commit of the records so far, but for WISH_GO. */
struct core_output {
    void (*event)(const struct core_event *event, void *context);
    /* To a host that is connected. */
    void (*order)(const struct exec_host *host, const struct run_order *order, struct blob *script, void *context);
    void (*wish)(const struct exec_host *host, uint64_t id, enum run_wish wish, void *context);
    /* To a client. The status is the command's, and 0 unless this is a failure. */
    void (*reply)(void *client, unsigned status, const struct reason *reason);
    void (*accepted)(void *client, uint32_t job);
    void (*finished)(void *client); /* its operation is over */
    /* Work that is answered later, by core_script_read() and core_verified(). The JSV may change the spec till then. */
    void (*read_script)(const struct spool_key *key, void *context);
    void (*verify)(struct operation *operation, struct job_spec *spec, uint32_t job, void *context);
    void *context;
    /* Reads the values among the rules of a job class, as the commands do. It is answered at once. */
    int (*read_class)(const struct vec *rules, struct job_spec *ret, struct error *err);
    /* To a host that is connected, and `amends`. */
    void (*amend)(const struct exec_host *host, const struct run_amendment *amendment, void *context);
    void (*reboot)(const struct exec_host *host, const struct reboot_order *order, void *context);
    /* Runs a power program for those hosts. It is answered later, by core_power_called(). */
    void (*power)(const char *program, const struct strv *hosts, bool on, void *context);
    bool (*can_run)(const char *program, void *context); /* NULL if any can */
    /* Has a host that is connected say something soon. It may be NULL. */
    void (*ask_for_report)(const struct exec_host *host, void *context);
};
