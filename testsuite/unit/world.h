/* A scheduler on a virtual clock, with jobs that run for as long as they are told. */
#pragma once

#include "sched/describe.h"
#include "sched/state.h"

struct toy {
    struct sched_job in_line;
    struct request request;
    struct allocation *allocation; /* while it runs */
    uint64_t seconds, started, ends;
    bool over;
};

struct world {
    struct catalog catalog;
    struct map accounts;
    struct sched *sched;
    struct vec toys;  /* in the order of submission; a job's number is its index + 1 */
    struct vec alive; /* those that are not over */
    uint64_t now;     /* seconds */
    bool rebuilds;    /* the scheduler builds all anew after each change */
};

void world_open(struct world *world);
void world_close(struct world *world);
/* Tells the scheduler of a change to the catalog. */
void world_changed(struct world *world, enum kind kind, const char *name);
/* Adds an object, or changes it: "key value" lines, of which the first has the name. */
void world_set(struct world *world, enum kind kind, const char *format, ...) PRINTF(3, 4);
/* Hosts h0, h1... in the queue q, with that many slots each, and tried in that order. */
void world_add_hosts(struct world *world, uint32_t count, uint32_t slots);
/* Takes the request's members. */
struct toy *world_submit(struct world *world, struct request request, uint64_t seconds);
struct request request_of(const char *user, const char *project, const char *resources);
/* Starts the next job, or returns NULL. */
struct toy *world_start_next(struct world *world);
/* Ends or deletes a job, and books what it has used. */
void world_end(struct world *world, struct toy *toy);
/* Lets time pass, ends what is due, and starts what fits. */
void world_advance(struct world *world, uint64_t seconds);
/* The reasons of qstat -why, or else of qalter -w p, a line each. The result is kept(). */
const char *world_why(struct world *world, const struct toy *toy, bool plain);
