/* The core's tables. Each group belongs to the file that it names. */
#pragma once

#include "base/clock.h"
#include "base/idmap.h"
#include "base/text.h"
#include "core/core.h"
#include "model/queue.h"

#define TRY_AGAIN_LATER 25 /* qsub's exit status */

/* The last of each kind of number that was given out. */
struct counters {
    uint32_t job, advance, barrier;
    uint64_t run, event, journal;
};

/* How some tasks end. */
struct task_end {
    const struct run_report *report;
    bool deleted;
    bool given_up, needless; /* for a predecessor's failure, or for want of one */
    bool was_aborted;        /* by qmaster, so that its own exit status says nothing */
    uint32_t slots;          /* 0 keeps them out of qstat -s z */
    const char *host;        /* where they ran, or NULL */
    bool has_other_paths;    /* than the job has now, after qalter */
    double task_bytes;       /* the peak memory of a parallel run's other parts */
};

/* The hosts that were switched one way in the present minute. */
struct power_rate {
    uint64_t since_usec;
    uint32_t count;
};

struct timeline_state {
    struct buf samples;    /* of struct use_sample, oldest first */
    struct use_sample sum; /* over the present minute */
    uint32_t ticks;
};

struct core { /* NOLINT(clang-analyzer-optin.performance.Padding): there is one, and it is ordered for reading */
    char *master_host;
    uint64_t now_usec, uptime_usec;
    struct counters last;
    bool counters_changed;
    /* output.c */
    struct core_output output;
    struct spool_batch records;
    /* operation.c */
    TAILQ_HEAD(, operation) operations, waiting_operations;
    struct vec readers; /* those that wait for the disk */
    /* objects.c, queues.c, usage.c, advances.c */
    struct catalog catalog;
    struct sched *sched;
    struct sched_params sched_params;
    struct map queue_states; /* by instance name */
    struct map accounts;     /* past usage */
    struct idmap advances;
    struct ids evicted; /* the reservations whose jobs are being deleted */
    /* arrivals.c */
    struct idmap arrivals[2];
    /* terms.c */
    struct map terms, loaded_terms; /* by their packed form, and during a start by id */
    const struct centry *limit_complexes[2 * LIMIT_COUNT], *memory_complex;
    /* content.c */
    struct keyset contents; /* by digest */
    struct vec cached_scripts;
    /* job.c, setbacks.c */
    struct idmap jobs;
    struct ids changed_jobs, immediate_jobs;
    struct heap start_times, alarms;
    /* names.c */
    struct map owners;
    struct vec changed_names;
    TAILQ_HEAD(idle_names, job_name) successful_names;
    uint32_t successful_name_count;
    uint64_t last_version;
    /* depend.c, array_holds.c */
    struct idmap barriers;
    struct map chains;
    TAILQ_HEAD(, notice) notices;
    TAILQ_HEAD(, stale_holds) stale_holds;
    struct ids doomed_jobs;
    /* history.c, verdicts.c */
    TAILQ_HEAD(listed, ended) listed;
    uint32_t listed_count;
    uint64_t last_noted_usec;
    struct map watches, session_users;
    struct idmap job_sessions, verdicts;
    struct ids changed_verdicts;
    /* task_ends.c, finished.c */
    struct idmap task_ends, finished_jobs;
    struct ids changed_task_ends;
    STAILQ_HEAD(, finished_job) finished_line; /* in the order of their ends */
    struct finished_job *last_stripped;        /* it and those before it have no parts */
    uint64_t kept_bytes;
    /* receipts.c, admit.c */
    STAILQ_HEAD(, receipt) receipts;
    struct keyset receipt_keys;
    uint32_t verifying;
    /* named_keys.c */
    STAILQ_HEAD(, named_key) named_keys;
    struct keyset named_key_set;
    /* run.c, parts.c, dispatch.c */
    struct map runs, parts; /* by id */
    struct map task_runs;   /* of arrays, by job and task */
    TAILQ_HEAD(, run) unsent_runs;
    LIST_HEAD(, run) timed_runs;
    struct heap simulations;
    bool interval_untold;
    bool scheduler_paused;
    /* host.c, lost_hosts.c */
    struct map hosts; /* by name */
    struct vec host_list;
    bool judging_hosts;
    /* queues.c, reboots.c, power.c, wake_plan.c */
    uint64_t next_enabling_usec; /* no -until comes before this */
    uint64_t last_reboot;
    uint32_t reboot_actions;          /* under way */
    struct power_rate power_rates[2]; /* off, and on */
    bool lacks_on_program;            /* and the log says so */
    uint64_t next_wake_plan_usec;
    uint64_t planned_event; /* the last before the last plan */
    uint32_t planned_jobs;  /* that waited then */
    /* audit.c */
    struct audit *audit;
    /* costs.c, budgets.c */
    struct costs *costs;
    /* tokens.c, tally.c, timeline.c, journal.c */
    struct map tokens;
    struct tallies *tallies;
    struct timeline_state timeline;
    struct journal_entry *journal; /* a ring */
    uint32_t journal_count;
    /* core.c */
    uint64_t last_sched_usec;
    unsigned ticks, turn;
};

static inline struct job *job_find(const struct core *core, uint32_t id)
{
    return idmap_get(&core->jobs, id);
}

static inline struct job_extras *job_extras(struct job *job)
{
    if (!job->extras)
        job->extras = xcalloc(1, sizeof *job->extras);
    return job->extras;
}
