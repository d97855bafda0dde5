/* A larger cluster, whose hosts take their time to shut down, boot and check their health, and whose jobs last as long
 * as their names say. qmaster crashes now and then. A task that is cut short, or starts twice, is a failure. */
#pragma once

#include "sim.h"

#define FLEET_HOSTS 24
#define FLEET_SLOTS 4

struct fleet_host {
    char name[8];
    enum { RUNS, SHUTS_DOWN, HALTS, IS_OFF, BOOTS } stage; /* its execd runs in the first two */
    uint32_t seconds_left;                                 /* of the stage */
    uint32_t check_seconds, redial_seconds;
    bool is_connected, reboots_next, is_dead; /* the last does not boot */
    uint32_t boots, reboots;
    uint64_t last_reboot;
    struct vec runs;
};

struct fleet {
    struct fleet_host hosts[FLEET_HOSTS];
    const char *master;  /* the host of the next qmaster */
    uint32_t crash_odds; /* in each commit; 0 for never */
    uint32_t submitted, completed, alerts, crashes;
};
extern struct fleet fleet;

/* With the queue q, the PEs wide and smp, and a health check. The last `absent` hosts are off, and have never run. */
void fleet_open(uint32_t absent);
/* All tasks must have completed. */
void fleet_close(void);
void fleet_pass(uint32_t seconds);
/* Commits what has been asked of the core. */
void fleet_commit(void);
void fleet_restart_master(void);
/* Takes the spec's members. */
void fleet_submit(struct job_spec spec, uint32_t seconds, uint32_t tasks);
/* How many hosts have a closure of a kind between these. */
uint32_t fleet_count(enum closure_kind first, enum closure_kind last);
