/* The real core and scheduler on a virtual clock, with simulated hosts. */
#pragma once

#include "core/core.h"

#define TEN_O_CLOCK 1699956000
#define TRANSFER_SECONDS 3 /* that a simulated run lasts longer than its argument says */
#define MOST_NOTED 64

extern const struct identity root, people[3];

extern struct cluster {
    struct core *core;
    uint64_t now;                                 /* seconds */
    uint64_t first[MOST_NOTED], last[MOST_NOTED]; /* when each job started a task */
    struct buf story;                             /* all that was done to it, to be shown after a failure */
    struct buf starts;
    void (*observe)(const struct core_event *event); /* optional */
} cluster;
extern uint64_t episode;

/* With the queue q on those hosts, and the parallel environments wide and smp. */
void cluster_open(const char *hosts, uint32_t slots);
void cluster_close(void);
void put_object(enum kind kind, void *object);
/* "key value" lines, of which the first has the name. */
void put(enum kind kind, const char *format, ...) PRINTF(2, 3);
void settle(void);
void pass(uint64_t seconds);
/* It runs for that long. Returns its number, or 0 if it is refused. */
uint32_t qsub(const struct identity *who, uint32_t seconds, const char *options);
void qrsub(uint32_t after, uint32_t seconds, uint32_t slots);
