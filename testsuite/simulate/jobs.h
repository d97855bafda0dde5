/* What should hold of jobs and their dependencies, worked out plainly from what was asked. */
#pragma once

#include "sim.h"

struct known_job {
    uint32_t id, owner, name, names_ever;
    uint32_t tasks, step; /* a bit for each task that is left; bit 0 stands for all of an array that never runs */
    uint32_t all_tasks, failed_tasks;
    bool is_array, failed, doomed, may_be_doomed;
    uint64_t after, success, arrays; /* a bit for each job that it must wait for */
    uint64_t failure, task_success;  /* the same for -hold_jid_fail and -hold_jid_ad_ok, by number */
    uint64_t may_need;               /* and for each whose failure may be held against it */
    uint64_t named_step, ended_step, changed_step;
};

struct known_batch {
    uint64_t members, failures;
    bool closed;
};

/* It is copied at each commit, and put back after a crash. */
struct knowledge {
    struct known_job jobs[MOST_JOBS];
    uint32_t count;
    struct known_batch batches[USERS][NAMES];
    bool blurred[USERS]; /* by a renaming, or a request that was overtaken: a batch may then count too much */
    uint32_t job_of_key[MOST_KEYS];
    uint64_t last_event;
    bool last_run_failed, ending_failed;
};
extern struct knowledge known;

void known_event(const struct core_event *event);
void known_reply(const struct reason *reason);
void known_accepted(uint32_t key, uint32_t job);
/* The core has the jobs and tasks that it should, and has booked what runs. */
void known_check(void);
