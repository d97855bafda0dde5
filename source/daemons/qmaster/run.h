/* Runs: from the scheduler's decision, through the order to the host, to the accounting record. */
#pragma once

#include "execds.h"
#include "job.h"

/* What the spool keeps of a run. */
struct run_record {
    uint64_t id, start_usec;
    uint32_t job, task;
    struct vec grants;
    char *pe;
    char *incarnation; /* of the master's host when the run was ordered */
    char *deleted_by, *requeued_by;
    bool deleted_by_master; /* and by no person */
    char *abort_reason;     /* qmaster is ending it, with this failure */
    uint32_t abort_failure;
    bool suspended, over_threshold;
    struct vec map_grants;
    bool tight, job_is_first_task, accounting_summary; /* as its PE was */
    struct strv task_counts;                           /* host=number */
    struct usage task_usage;                           /* of the tasks that have ended */
    uint64_t cleared_usec;                             /* of qconf -clearusage */
    bool simulated;
    uint32_t simulated_seconds;
    struct run_report result; /* the master's, while parts are left; see run_is_winding_up() */
    struct usage usage;       /* as its host last reported it */
    struct buf unknown;
};

struct part;

struct run {
    struct run_record record;
    struct job *job;
    struct execd *execd;
    struct allocation *allocation;
    char *binding; /* as its host reports it */
    bool unsent;   /* the host does not have it yet */
    uint32_t port; /* of an interactive job's streams */
    LIST_HEAD(, part) parts;
    struct event *head_start; /* of the master's kill before that of the parts */
    struct heap_node simulation;
    uint64_t simulated_end_usec;
    uint64_t deleted_usec; /* on the monotonic clock; 0 if that was before qmaster started */
    LIST_ENTRY(run) of_job, of_host;
    TAILQ_ENTRY(run) of_unsent;
};

static inline struct instance *run_instance(const struct run *run)
{
    return run->allocation->shares[0].instance;
}

/* The job has ended, and its parts are told to. That is spooled, or a later qmaster would take their ends for losses.
 */
static inline bool run_is_winding_up(const struct run *run)
{
    return run->record.result.id != 0;
}

struct run *run_find(const struct master *master, uint64_t id);
bool run_may_repeat(const struct run *run);
/* As qstat shows it: r or t while it is let run; else s, S or T, as a person, its queue or a threshold suspended it. */
const char *run_activity(const struct run *run);
enum run_wish run_wish(const struct run *run);
void run_save(struct master *master, const struct run *run);
void run_send_wish(struct master *master, struct run *run);
/* Both. */
void run_changed(struct master *master, struct run *run);
/* Has its hosts kill it. It then ends with this failure. */
void run_abort(struct master *master, struct run *run, enum failure failed, const char *reason);
/* Adds those of runs. */
void runs_set_hooks(struct sched_hooks *hooks);
/* For a host that turns out never to have got the order. */
void run_send_again(struct master *master, struct run *run);
/* Frees the run and its slots, and leaves its task as it is. */
void run_remove(struct master *master, struct run *run);

/* In run_end.c. What a failure means for the task of a batch job that nobody has deleted. */
enum fate { FATE_OVER, FATE_AGAIN, FATE_AGAIN_IF_ALLOWED, FATE_JOB_ERROR };
enum fate failure_fate(uint32_t failed);
/* Accounts for the run, and ends or requeues its task. The run is freed, and perhaps its job. */
void run_end(struct master *master, struct run *run, const struct run_report *given);
/* The same, without waiting for its hosts. Only its ids stay taken until they have spoken. */
void run_abandon(struct master *master, struct run *run, enum failure failed, const char *reason);

/* In run_order.c. */
/* `part` is NULL for the master, and `command` for all but a task. */
void run_send_order(const struct master *master, const struct run *run, const struct part *part,
                    const struct job_spec *command);
/* For one slot. The text is borrowed. */
struct amount run_limit(const struct master *master, const struct run *run, enum limit limit, bool hard);

/* In simulate.c. */
void simulation_plan(struct run *run);
void simulation_update(struct master *master, struct run *run);
bool simulation_is_in_transfer(const struct run *run);
/* Returns false if no run is due. */
bool simulations_end_one(struct master *master, uint64_t now_usec);

/* Starts what fits, within a bounded slice of work, and sends the orders. */
void runs_dispatch(struct master *master);
int runs_load(struct master *master, struct error *err);
