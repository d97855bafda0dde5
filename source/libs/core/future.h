/* The jobs of a forecast: copies that wait, start and end on the clock of a shadow scheduler. Each run lasts as long as
 * it may, and succeeds. */
#pragma once

#include "core/internal.h"
#include "sched/shadow.h"

/* What the copies with equal requests share. */
struct kin {
    uint32_t copied, ready;
    bool has_more; /* jobs that were not copied */
    bool judged, hopeless;
    struct hindrance hindrance;
};

struct twin {
    struct sched_job sched;
    struct kin *kin;
    struct taskset tasks;
    struct ids predecessors, arrays, successors, array_successors;
    struct ids required, fallible;  /* among the predecessors */
    uint64_t first_usec, last_usec; /* when a task started */
    uint32_t step, most_runs, run_count;
    uint32_t awaited; /* predecessors that have not ended */
    uint32_t awaited_fallible;
    uint32_t to_start; /* tasks, without those that are held or in error */
    bool is_asked, is_over, awaits_time;
    bool fails;                 /* a task of it has failed, or has gone without a run */
    bool awaits_failure;        /* so it goes, without having run, when those jobs have ended */
    struct hindrance hindrance; /* why some of those did not start */
};

struct future {
    struct sched *shadow;
    const struct catalog *catalog;
    struct idmap twins, advances;
    struct map accounts;
    struct heap happenings;
    uint64_t now_usec, active_usec; /* the second is when something last happened to a job */
    uint32_t unsettled;             /* twins that are asked about, and have tasks to start */
    uint32_t events;
    bool is_blind; /* a job that was not copied may have its turn */
};

/* False while another one is open. */
bool future_open(struct future *future, struct core *core);
/* Lets go of one run, job or reservation; false when the shadow is closed. The twins' results stay. */
bool future_close_step(struct future *future, struct core *core, uint32_t *cursor);

void future_add_advance(struct future *future, const struct reservation *reservation);
/* It is in no line until twin_enter(). */
struct twin *twin_new(struct future *future, const struct job *job, struct kin *kin);
/* For each task that is running or paused. */
void twin_copy_task(struct future *future, struct core *core, struct twin *twin, uint32_t task);
/* After all twins and reservations are added. Returns how many links it took. */
uint32_t twin_enter(struct future *future, const struct core *core, struct twin *twin);
/* Nothing more is to be learnt of it. */
void twin_settle(struct future *future, struct twin *twin);

/* Takes one small step; false if nothing more will happen. */
bool future_step(struct future *future);
