/* The table of execution hosts. A host stays in it for good. */
#pragma once

#include "core/internal.h"

/* The numbers reach the disk. */
enum reboot_stage {
    REBOOT_NONE,
    REBOOT_PLANNED, /* it is open until its turn, or until a reservation is over */
    REBOOT_PENDING, /* it is closed, and waits to be idle and for its turn */
    REBOOT_ISSUED,
    REBOOT_FAILED,
};
enum power_stage { POWER_ON, POWER_STOPPING, POWER_OFF, POWER_STARTING, POWER_FAILED };

struct reboot {
    uint32_t stage;
    uint64_t id; /* the time of the request, which its hosts share */
    uint32_t most;
    bool rolling;
    char *reason, *author, *failure;
    uint64_t since_usec;
    /* From its issue on. */
    uint64_t execd_usec; /* when the execd started that was told */
    char *incarnation;
    bool returned;
};

struct power {
    uint32_t stage;
    uint64_t since_usec;
    uint64_t execd_usec; /* when the execd started that was switched off */
    uint64_t rests_usec; /* after a failure it is left alone until then */
    bool called;         /* the program of this stage has ended */
    bool has_failed;     /* the administrator has been told, and need not be again */
    bool is_early;       /* it is switched on while it may still be going down, so the call may have to be repeated */
    bool is_unused;      /* it has run no job since it came up */
    char *settings;      /* those under which it failed */
    char *on_program;    /* as it was set when qmaster switched the host off */
    char *failure;
    struct strv load; /* its last report */
};

/* What the spool keeps of a host, beside its configuration. */
struct host_record {
    bool has_registered;
    char *sickness; /* NULL while it is well */
    uint64_t sick_usec;
    struct reboot reboot;
    struct power power;
    struct closure drain; /* with an author, its new queue instances are disabled like this */
    struct buf unknown;
};
DECLARE_OBJECT(host_record)

/* Every exec_host is the start of one, so core->host_list is a list of these too. Times are of the uptime, so each
 * time-out begins anew when qmaster starts. */
struct host_state {
    struct exec_host host;
    struct host_record record;
    bool is_unchecked; /* its execd has no verdict on its health yet */
    bool is_outdated;  /* its execd knows no reboots or health checks */
    bool has_shadow;   /* as it last reported: a sge_shadowd runs there */
    bool is_closed;    /* as the scheduler was last told */
    bool is_calling;   /* a power program runs for it */
    bool is_asked;     /* for a sign of life, in this stage */
    uint64_t busy_usec, reboot_usec, power_usec;
    uint64_t stop_usec; /* when POWER_OFF_PROGRAM last ended for it */
};

static inline struct host_state *host_state(const struct exec_host *host)
{
    return CONTAINER_OF(host, struct host_state, host);
}

/* A run that waits for its victims has slots on hosts where it has no part yet. */
static inline bool host_is_idle(const struct core *core, const struct exec_host *host)
{
    const struct node *node = LIST_EMPTY(&host->runs) ? sched_node(core->sched, host->name) : NULL;
    return LIST_EMPTY(&host->runs) && !(node && node_allocations(node)->count) && map_count(&host->leftovers) == 0;
}

static inline bool host_is_simulated(const struct core *core, const struct exec_host *host)
{
    return !host->link && core->catalog.config->qmaster.simulate_execds;
}

static inline bool host_answers(const struct core *core, const struct exec_host *host)
{
    return host->link || host_is_simulated(core, host);
}

/* Whether an execd that runs has had the time to find this qmaster. */
static inline bool host_has_had_its_chance(const struct core *core, const struct exec_host *host)
{
    return host->started_usec || core->uptime_usec >= host->heard_usec + 10 * USEC_PER_SEC;
}

/* Its silence is qmaster's own doing. */
static inline bool host_is_excused(const struct exec_host *host)
{
    const struct host_record *record = &host_state(host)->record;
    return record->power.stage != POWER_ON || record->reboot.stage == REBOOT_ISSUED;
}

/* After a change to the host's own configuration, or with GLOBAL to the cluster's. */
void hosts_reconfigure(struct core *core, const char *name);
void hosts_free(struct core *core);
