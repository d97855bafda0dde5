/* sge_qmaster's state. One thread owns all of it; whatever may block runs on a worker. */
#pragma once

#include "base/clock.h"
#include "base/idmap.h"
#include "base/lobby.h"
#include "base/log.h"
#include "base/text.h"
#include "daemon/mail.h"
#include "model/checkpoint.h"
#include "sched/sched.h"
#include "wire/messages.h"

#include <math.h>

struct job;
struct peer;
struct run;

struct master {
    struct cell cell;
    struct event_base *loop;
    struct tls *tls;
    struct whois *whois;
    struct mailbox *mailbox;
    struct store *store;
    struct office *office;
    struct guests *guests;
    struct groups *groups;
    struct event *settle;
    struct worker *verifier;
    bool stopping, scheduler_paused;
    uint64_t started_usec, sharelog_usec;
    uint32_t peer_count;

    struct catalog catalog;
    struct sched *sched;
    struct sched_params sched_params;
    struct map accounts; /* past usage */
    struct idmap advances;
    struct map queue_states; /* by instance name */
    struct map execds;       /* by host */

    struct idmap jobs;
    struct map job_counts; /* by owner */
    struct ids changed_jobs, immediate_jobs, doomed_jobs;
    struct idmap verdicts;
    struct ids changed_verdicts;
    struct heap start_times;
    TAILQ_HEAD(, finished) finished;
    uint32_t finished_count;

    struct map runs, parts; /* by id */
    struct heap simulations;
    TAILQ_HEAD(, run) unsent_runs;
    uint32_t last_job, last_advance;
    uint64_t last_run;
    bool counters_changed;

    struct map contents; /* by digest */
    struct vec cached_scripts;
    struct map watches;       /* by job id */
    struct map session_users; /* by name */
    struct idmap job_sessions;
    struct vec subscribers;
    TAILQ_HEAD(, receipt) receipts;

    LIST_HEAD(, peer) holding_peers; /* with output that waits for a commit */
    struct lobby strangers;          /* peers that have yet to prove the key, or are being sent away */
    struct map allowances;           /* by user */
};

/* Has the loop schedule and commit, once the present events are handled. */
void master_wake(struct master *master);
