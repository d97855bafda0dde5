/* The parts of a parallel run beside its master: a leader on each other host, which holds the job's place there, and
 * the tasks that qrsh -inherit starts. A run ends when its master and all its parts have. */
#pragma once

#include "run.h"

struct part_record {
    uint64_t id, run, start_usec;
    char *host, *incarnation;
    uint32_t number; /* of a task, on its host; 0 for a leader */
    struct buf key;  /* of a task's streams */
    struct usage usage;
    struct buf unknown;
};

struct part {
    struct part_record record;
    struct run *run;
    struct execd *execd;
    uint32_t port;
    bool unsent;         /* a leader that its host does not have yet */
    struct peer *caller; /* the qrsh that waits for the port */
    LIST_ENTRY(part) of_run, of_host;
};

struct part *part_find(const struct master *master, uint64_t id);
/* Such as 1.node2. The caller frees it. */
char *part_name(const struct part *part);
/* Makes the leaders of a new run. They are sent with its order. */
void parts_create(struct master *master, struct run *run);
void parts_send_leaders(struct master *master, const struct run *run);
void part_save(struct master *master, const struct part *part);
void part_report(struct part *part, const struct run_report *report);
/* These may end the run. */
void part_end(struct master *master, struct part *part, const struct run_report *report);
void part_abandon(struct master *master, struct part *part, const char *reason);
/* For a part that its host turns out not to know. */
void part_missed(struct master *master, struct part *part);
/* For a run that ends without waiting for them. */
void parts_drop(struct master *master, struct run *run);
int parts_load(struct master *master, struct error *err);
