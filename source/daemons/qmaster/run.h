/* Runs: from the scheduler's decision, through the order to the host, to the accounting record. */
#pragma once

#include "job.h"

/* What the spool keeps of a run. */
struct run_record {
    uint64_t id, start_usec;
    uint32_t job, task;
    struct vec grants;
    char *pe;
    char *incarnation; /* of the master's host when the run was ordered */
    char *deleted_by, *requeued_by;
    bool suspended;
    struct buf unknown;
};

struct run {
    struct run_record record;
    struct job *job;
    struct execd *execd;
    struct allocation *allocation;
    struct usage usage;
    char *binding; /* as its host reports it */
    bool unsent;   /* the host does not have it yet */
    LIST_ENTRY(run) of_job, of_host;
    TAILQ_ENTRY(run) of_unsent;
};

static inline struct instance *run_instance(const struct run *run)
{
    return run->allocation->shares[0].instance;
}

struct run *run_find(const struct master *master, uint64_t id);
bool run_may_repeat(const struct run *run);
/* As qstat shows it: r or t while it is let run; else s, S or T, as a person, its queue or a threshold suspended it. */
const char *run_activity(const struct run *run);
/* To be called after a change to the record: spools it, and tells the host. */
void run_changed(struct master *master, struct run *run);
void run_send_wish(const struct run *run);
/* For a host that turns out never to have got the order. */
void run_send_again(struct master *master, struct run *run);
/* Frees the run and its slots, and leaves its task as it is. */
void run_remove(struct master *master, struct run *run);

/* In run_end.c. Accounts for the run, and ends or requeues its task. The run is freed, and perhaps its job. */
void run_end(struct master *master, struct run *run, const struct run_report *given);
/* The same, for a run that its host will not report. */
void run_abandon(struct master *master, struct run *run, enum failure failed, const char *reason);

/* In run_order.c. */
void run_send_order(const struct master *master, const struct run *run);

/* Starts what fits, within a bounded slice of work, and sends the orders. */
void runs_dispatch(struct master *master);
int runs_load(struct master *master, struct error *err);
