/* The parts of sge_qmaster. One thread owns them all; whatever may block runs on a worker. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "core/core.h"
#include "daemon/service.h"
#include "wire/cell.h"
#include "wire/metrics.h"

/* Since this qmaster started. Each task of an array counts. */
struct statistics {
    double submitted, started, ends[END_STATE_COUNT];
    uint64_t accounted_run; /* the last, and how it ended */
    enum end_state accounted_state;
    uint32_t abandoned_job; /* the last whose terminal went away, which is no fault of the cluster's */
    struct histogram waits, lag, turns, commits;
};

struct master {
    struct cell cell;
    struct event_base *loop;
    struct event *settle, *clock;
    struct core *core;
    bool stopping;
    uint64_t started_usec;
    uint64_t worked_usec; /* on the core's pending work, since the last commit began */
    uint64_t tick_due_usec;
    struct statistics statistics;
    /* net/ */
    struct net *net;
    struct guests *guests;
    /* store/ */
    struct store *store;
    struct office *office;
    struct recount *recount;
    /* handlers/ */
    struct groups *groups;
    struct worker *verifier;
    struct map outdated_hosts; /* whose execds are of another release */
    struct vec open_power_calls, sealed_power_calls;
    struct vec web_servers;     /* the peers that have told the address of a sge_webd */
    uint64_t next_judging_usec; /* of why jobs wait, for the metrics */
    /* observers/ */
    struct mailbox *mailbox;
    struct map watchers, task_callers, listeners;
    struct vec subscribers;
    struct vec clients;     /* by their numbers, with NULL for a free one */
    uint32_t clients_taken; /* none is free before this place */
    struct monitor *monitor;
    struct capacity_log *capacity;
    uint64_t sharelog_usec;
};

/* Has the loop schedule and commit, once the present events are handled. */
static inline void master_wake(struct master *master)
{
    if (!evtimer_pending(master->settle, NULL))
        timer_start(master->settle, 0);
}

/* To be called whenever the loop turns to something that may change the core. */
static inline struct core *master_enter(struct master *master)
{
    core_set_time(master->core, now_usec(), monotonic_usec());
    master_wake(master);
    return master->core;
}

static inline const struct config *master_config(const struct master *master)
{
    return core_catalog(master->core)->config;
}
