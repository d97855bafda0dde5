/* Transient units, over sd-bus. Each call makes a connection of its own and tries again if it breaks, so a restart of
 * the bus or of systemd does no harm, and a host's jobs do not use up the bus's connections. */
#pragma once

#include "base/list.h"

struct unit {
    const char *name, *slice, *description; /* a slice has no `slice`: its name says where it is */
    struct ids pids;
    bool common;    /* others make it too, so a taken name is never put down to a lost answer */
    uint32_t lacks; /* bits of enum lack */

    uint64_t cpu_weight;              /* 0 for the default */
    uint64_t memory_high, memory_max; /* 0 for no limit */
    const struct ids *cpus;           /* NULL or empty for all */
    const struct strv *devices;       /* path=mode; NULL for no fence */
};

/* Returns once the processes are in the unit and its limits hold. Fails with -EEXIST if the name is taken. */
int unit_start(const struct unit *unit, struct error *err);
/* For a unit that another call has made. Fails with -EDEADLK if it is being stopped. */
int unit_await_start(const char *name, struct error *err);
/* Returns once the unit is gone. That it was not there is no error. */
int unit_stop(const char *name, struct error *err);
int unit_attach(const char *name, pid_t pid, struct error *err);
int unit_signal(const char *name, int number, struct error *err);
/* It gives up after a few seconds, and systemd may then go on with it. */
int unit_freeze(const char *name, bool frozen, struct error *err);
/* In bytes, or 0 for no limit. */
int unit_set_memory_high(const char *name, uint64_t limit, struct error *err);
int unit_set_memory_max(const char *name, uint64_t limit, struct error *err);
