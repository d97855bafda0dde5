/* The scheduler: configuration, load and a time go in, and decisions come out. It does no I/O.
 *
 * Jobs with equal requests share a category. Only the first job of each category is ever looked at, and a category
 * that does not fit sleeps until something that it can use is freed. So a backlog costs nothing. */
#pragma once

#include "base/heap.h"
#include "model/catalog.h"
#include "model/run.h"

#include <sys/queue.h>

struct sched;
struct category;

struct value {
    const char *text; /* NULL if there is none */
    double number;
};

/* What the cluster, a host or a queue instance offers. The arrays have an entry for each complex. */
struct level {
    struct value *fixed, *load;
    double *used;
    double *trial; /* what the placement that is being tried would use */
    uint32_t slots_used;
};

/* An execution host. */
struct node {
    char *name;
    const struct host *config; /* NULL if it was deleted while in use */
    struct strv reported;      /* name=value */
    bool up;
    struct level level;
    struct vec instances;
    double recent_slots; /* those whose load is still to show, each fading from 1 to 0 */
    double sort_load;
    uint32_t sort_slots;
};

/* The first three are set from outside, and reach the disk. */
enum instance_state {
    INSTANCE_DISABLED = 1,
    INSTANCE_SUSPENDED = 2,
    INSTANCE_ERROR = 4,
    INSTANCE_UNKNOWN = 8,
    INSTANCE_ALARM = 16,
    INSTANCE_ORPHANED = 32,  /* no longer configured, but jobs still run there */
    INSTANCE_AMBIGUOUS = 64, /* two of its host groups set the same attribute */
    INSTANCE_SUSPEND_ALARM = 128,
    INSTANCE_CALENDAR_DISABLED = 256,
    INSTANCE_CALENDAR_SUSPENDED = 512,
    INSTANCE_SUBORDINATED = 1024,
};
#define INSTANCE_SET_STATES (INSTANCE_DISABLED | INSTANCE_SUSPENDED | INSTANCE_ERROR)

/* A queue on a host. */
struct instance {
    char *name; /* queue@host */
    struct queue *values;
    struct node *node;
    uint32_t state, index;
    uint32_t reserved; /* slots that advance reservations hold now */
    char *ambiguous;   /* under INSTANCE_AMBIGUOUS, the attribute */
    bool open;         /* takes more jobs */
    struct level level;
};

/* Part of every job. The members belong to the scheduler. */
struct sched_job {
    struct category *category;
    struct heap_node in_line;
    uint32_t id;
};

struct share {
    struct instance *instance;
    uint32_t slots;
};

/* What one run holds. The first share is its master's. */
struct allocation {
    struct category *category;
    char *pe;
    uint64_t start_usec;
    uint32_t slots, count;
    LIST_ENTRY(allocation) link;
    struct share shares[];
};

/* Lets the owner keep the state of queue instances. Both are optional. */
struct sched_hooks {
    uint32_t (*instance_added)(const struct instance *instance, void *context); /* returns its set states */
    void (*instance_removed)(const struct instance *instance, void *context);
    void *context;
};

struct sched *sched_new(const struct catalog *catalog, struct sched_hooks hooks);
/* All jobs and allocations must be gone. */
void sched_free(struct sched *sched);
/* To be called after any change to the catalog. It is cheap: the work is done on the next use. */
void sched_invalidate(struct sched *sched);
/* Brings what depends on time up to date: fading load adjustments, and deadlines. */
void sched_tick(struct sched *sched, uint64_t now_usec);

/* These are sorted by name, and last until the catalog changes or an allocation is released. */
const struct vec *sched_instances(struct sched *sched);
const struct vec *sched_nodes(struct sched *sched);
struct node *sched_node(struct sched *sched, const char *name);
/* A host's load values, or NULL when it goes down. */
void sched_report(struct sched *sched, const char *host, const struct strv *load);
void sched_set_state(struct sched *sched, struct instance *instance, uint32_t set_states);

void sched_job_init(struct sched *sched, struct sched_job *job, uint32_t id, const struct request *request);
void sched_job_done(struct sched *sched, struct sched_job *job);
/* Whether the job has a task that may start. It stays in line until this says otherwise. */
void sched_job_set_ready(struct sched *sched, struct sched_job *job, bool ready);
const struct request *sched_job_request(const struct sched_job *job);

/* A task's priority, and all that goes into it. Members that start with n are normalised to lie between 0 and 1. */
struct rank {
    double priority;
    double nposix, nurgency, ntickets;
    double urgency, resource_urgency, waiting_urgency, deadline_urgency;
    double tickets, override_tickets, functional_tickets, share_tickets;
    double share; /* of the tickets of all running tasks */
};

/* Of the task that has the allocation; with NULL, of the job's first waiting task. */
struct rank sched_job_rank(struct sched *sched, const struct sched_job *job, const struct allocation *allocation);
/* The slots that a waiting job counts as. */
uint32_t sched_job_slots(struct sched *sched, const struct sched_job *job);

/* Books the next task that should start, or returns NULL if nothing fits now. */
struct allocation *sched_next(struct sched *sched, uint64_t now_usec, struct sched_job **ret_job);
/* Books what a run was granted before a restart. */
struct allocation *sched_restore(struct sched *sched, const struct sched_job *job, const char *pe,
                                 const struct vec *grants, uint64_t start_usec);
void sched_release(struct sched *sched, struct allocation *allocation);

enum sched_view {
    VIEW_NOW,
    VIEW_EMPTY, /* as if nothing ran, every queue were enabled, and no host had any load */
};

/* Whether the request could start. If not, and `why` is given, it gets the reasons. */
bool sched_would_fit(struct sched *sched, const struct request *request, enum sched_view view, struct strv *why);
