/* The scheduler: configuration, load and a time go in, and decisions come out. It does no I/O.
 *
 * Jobs with equal requests share a category. Only the first job of each category is ever tried, and a category
 * that does not fit sleeps until something that it can use is freed. So a backlog costs nothing. */
#pragma once

#include "base/heap.h"
#include "model/action.h"
#include "model/catalog.h"
#include "model/holding.h"
#include "model/rank.h"
#include "model/reason.h"
#include "model/reservation.h"
#include "model/subordination.h"
#include "shares/tree.h"

#include <sys/queue.h>

#define NEVER UINT64_MAX

struct sched;
struct category;
struct advance;
struct node;     /* an execution host */
struct instance; /* a queue on a host */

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
#define INSTANCE_SUSPENSIONS (INSTANCE_SUSPENDED | INSTANCE_CALENDAR_SUSPENDED | INSTANCE_SUBORDINATED)

/* Part of every job. The owner sets `is_array`, and `since_usec` while the job is not ready;
 * the rest belongs to the scheduler. */
struct sched_job {
    struct category *category;
    struct sched_job *older, *younger; /* its line is a tree */
    uint64_t since_usec;
    uint32_t id;
    uint32_t subtree;    /* how many jobs that has from here down */
    uint32_t entry : 30; /* in the last calculation of tickets */
    bool is_array : 1;
    bool ready : 1;
};

struct share {
    struct instance *instance;
    uint32_t slots;
    bool is_master, first_on_host;
    bool preempted;        /* by slot-wise subordination */
    bool first_slave;      /* it has the first slot on its host that is not the master's */
    bool is_spared;        /* requests for the slaves do not count here, on the master's host */
    uint32_t thread_count; /* that it takes for a binding */
    struct ids threads;    /* of a run's first share on a host: their places in the layout */
};

enum hold_kind { HELD_BY_RUN, HELD_FOR_JOB, HELD_IN_ADVANCE };
enum suspension { SUSPENDED_NOT, SUSPENDED_WITH_QUEUE, SUSPENDED_BY_THRESHOLD, SUSPENDED_BY_PREEMPTION };

/* What runs have used so far, and what is left of that after its decay. */
struct charges {
    struct consumption used, left;
};

/* What one run holds, or a reservation will. The first share is its master's. */
struct allocation {
    struct category *category;
    const struct sched_job *job; /* NULL for an advance reservation */
    struct advance *advance;     /* the one that it runs in */
    void *owner;                 /* for the caller */
    char *pe;
    struct vec map_grants;
    uint64_t start_usec, end_usec; /* the second as expected, or NEVER */
    uint64_t latest_end_usec;      /* of a run, whatever d_rt says */
    enum hold_kind holding;
    enum suspension suspension;
    bool over_threshold;
    bool stopped; /* by qmod -sj */
    /* What a suspended victim has given up stays booked, so that only the runs that pre-empt get it. */
    enum displacement lent;   /* 0 unless it is one */
    bool borrows;             /* it has pre-empted, and so may be booked beyond a capacity */
    enum displacement yields; /* on trial; 0 outside one */
    bool yields_load;         /* with that: the load values still show its use */
    double priority;
    struct run_group *group;      /* of a run */
    double tickets[POLICY_COUNT]; /* until the next ranking, which gives it those of its group */
    struct charges charges;       /* its part of its group's */
    uint32_t ranking;             /* the last before it got `tickets` */
    uint32_t slots, count;
    uint32_t place; /* in sched->allocations */
    struct share shares[];
};

/* A run that is to give way. */
struct victim {
    struct allocation *allocation;
    enum displacement how;
    bool costs_nothing; /* it is ending, or has given that up already */
    bool is_by_hand;    /* of qmod -p, which has chosen `how` */
};

/* All are optional, and none may call the scheduler. */
struct sched_hooks {
    uint32_t (*instance_added)(const struct instance *instance, void *context); /* returns its set states */
    void (*instance_removed)(const struct instance *instance, void *context);
    void (*suspension_changed)(const struct allocation *allocation, void *context);
    uint32_t (*ready_tasks)(const struct sched_job *job,
                            void *context); /* of an array or a job with -R y; without this, one */
    /* What a run is charged so far, and since when. */
    struct consumption (*charge)(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                 void *context);
    /* Fills in what would become of a run; false if it cannot give way now. Without this, none does. */
    bool (*judge_victim)(struct victim *victim, void *context);
    bool (*may_preempt)(const struct sched_job *job, void *context); /* needed with that */
    void *context;
};

/* What the tightest of a job's budgets has left. */
struct funds {
    const char *budget; /* NULL if it has none */
    bool is_known;      /* or else nothing starts */
    money left;
};

struct treasury {
    /* *memo starts as NULL, and is kept for the requests of that owner and project. */
    struct funds (*funds)(const struct request *request, void **memo, void *context);
    struct price_lists *prices; /* needed once funds are known */
    void *context;
};

/* `accounts` is past usage; see usage.h. */
struct sched *sched_new(const struct catalog *catalog, const struct map *accounts, struct sched_hooks hooks);
/* All jobs, allocations and advance reservations must be gone. */
void sched_free(struct sched *sched);
/* To be called at once after each catalog_put() and catalog_remove(), of any kind. It does what that change needs and
 * no more, so it may call the hooks. */
void sched_object_changed(struct sched *sched, enum kind kind, const char *name);
/* For any other change to the catalog. Everything is built anew on the next use. */
void sched_invalidate(struct sched *sched);
/* With that, to be called at once when a host is replaced or removed, since its node points to it. */
void sched_host_changed(struct sched *sched, const char *name);
/* After a change to past usage, with NULL, or to a user. */
void sched_invalidate_tickets(struct sched *sched, const struct user *changed);
/* After a change to what many runs are charged. */
void sched_invalidate_charges(struct sched *sched);
/* It is borrowed; NULL while there is no budget. To be called again whenever some funds may have grown. */
void sched_set_treasury(struct sched *sched, const struct treasury *treasury);
/* For each second: calendars and advance reservations. */
void sched_clock(struct sched *sched, uint64_t now_usec);
/* For each schedule_interval: load adjustments, suspend thresholds, deadlines, waiting times, decay. */
void sched_tick(struct sched *sched, uint64_t now_usec);

/* These are sorted by name, and last until the catalog changes or an allocation is released. */
const struct vec *sched_instances(struct sched *sched);
const struct vec *sched_nodes(struct sched *sched);
struct node *sched_node(struct sched *sched, const char *name);
/* A host's load values, or NULL when it goes down. */
void sched_report(struct sched *sched, const char *host, const struct strv *load);
void sched_set_state(struct sched *sched, struct instance *instance, uint32_t set_states);

/* What these return lasts until the scheduler is next called. */
const char *node_name(const struct node *node);
const struct host *node_config(const struct node *node); /* NULL if it was deleted while in use */
bool node_is_up(const struct node *node);
const struct strv *node_load(const struct node *node); /* as last reported: name=value, or host:name=value of others */
/* The values that each row of a queue shows; NULL for one that was never reported. */
struct listed_load {
    const char *arch, *load_avg, *np_load_avg;
};
struct listed_load node_listed_load(const struct node *node);
const struct vec *node_instances(const struct node *node);
const struct vec *node_allocations(const struct node *node);
const char *instance_name(const struct instance *instance); /* queue@host */
const struct node *instance_node(const struct instance *instance);
const struct queue *instance_values(const struct instance *instance); /* with the overrides for its host */
uint32_t instance_state(const struct instance *instance);
const char *instance_ambiguity(const struct instance *instance); /* under INSTANCE_AMBIGUOUS, the attribute */
uint32_t instance_used_slots(const struct instance *instance);
uint32_t instance_reserved_slots(const struct instance *instance); /* that advance reservations hold now */
/* The used slots as people count them: without those of suspended victims, which are kept for them while idle. */
struct slot_use {
    uint32_t busy, kept;
};
struct slot_use instance_slot_use(const struct instance *instance);
/* Whether a pattern as in -q names it. */
bool instance_matches(const struct instance *instance, const struct catalog *catalog, const char *pattern);

void sched_job_init(struct sched *sched, struct sched_job *job, uint32_t id, const struct request *request);
/* Takes the job out of line. Its allocations keep the request that they were made for. */
void sched_job_done(struct sched *sched, struct sched_job *job);
/* For each run of a job that was given another request: its rank follows the job's. */
void sched_regroup(struct sched *sched, struct allocation *allocation);
/* Whether the job has a task that may start. It stays in line until this says otherwise. */
void sched_job_set_ready(struct sched *sched, struct sched_job *job, bool ready);
const struct request *sched_job_request(const struct sched_job *job);
/* A number that jobs with equal requests share, until the next restart. */
uint32_t sched_job_category(const struct sched_job *job);
const char *sched_job_department(struct sched *sched, const struct sched_job *job);

/* Brings the ranks up to date, as far as that is worth its cost. */
void sched_rank(struct sched *sched);
/* Of the task that has the allocation; with NULL, of the job's first waiting task. */
struct rank sched_job_rank(struct sched *sched, const struct sched_job *job, const struct allocation *allocation);
/* The slots that a waiting job counts as. */
uint32_t sched_job_slots(struct sched *sched, const struct sched_job *job);

struct decision {
    enum {
        DECISION_NONE,    /* nothing fits now */
        DECISION_PENDING, /* a call does a bounded amount of work, and there is more */
        DECISION_START,   /* a task of the job is booked, with that allocation */
    } kind;
    bool is_followed; /* by more of the job's tasks: start it, and ask again before anything else happens */
    struct sched_job *job;
    struct allocation *allocation;
    struct buf victims; /* of struct victim: the runs that must give way first. The caller frees it */
};
struct decision sched_next(struct sched *sched, uint64_t now_usec);
/* Books what a run was granted before a restart. `request` is the job's as it was then, and is copied. */
struct allocation *sched_restore(struct sched *sched, const struct sched_job *job, const struct request *request,
                                 const char *pe, const struct vec *grants, const struct vec *map_grants,
                                 uint64_t start_usec);
/* After that, for a run that a suspend threshold had stopped. */
void sched_restore_threshold(struct allocation *allocation);
/* A run that a person has suspended does not count for slot-wise subordination. This may call the hooks. */
void sched_set_stopped(struct sched *sched, struct allocation *allocation, bool stopped);
void sched_release(struct sched *sched, struct allocation *allocation);
/* Books a task of a job in line in the place of as few of these victims as will do. Nothing is decided if the job does
 * not fit even then; and it may have none. */
struct decision sched_start_in_place_of(struct sched *sched, struct sched_job *job, const struct buf *victims);
/* Suspends a victim. This and the next call the hooks. */
void sched_displace(struct sched *sched, struct allocation *allocation, enum displacement how);
/* Resumes the victims whose resources are free again. */
void sched_resume_victims(struct sched *sched);
/* After sched_restore(), for a run that has pre-empted. */
void sched_restore_borrower(struct sched *sched, struct allocation *allocation);
/* Its time counts from then. */
void sched_delay_start(struct sched *sched, struct allocation *allocation, uint64_t start_usec);
/* Books a run for another request, in the same place. `limit_seconds` is its time limit from now on, or 0 for none.
 * With `ret_lack` it fails, and changes nothing, if what it asks more is not free. */
bool sched_amend(struct sched *sched, struct allocation *allocation, const struct request *request,
                 double limit_seconds, struct reason *ret_lack);
/* Keeps ids of resource maps taken without a run. The vec is borrowed, and must not change, until it is released. */
void sched_hold_ids(struct sched *sched, const struct vec *map_grants);
void sched_release_ids(struct sched *sched, const struct vec *map_grants);
/* What it was granted for, whatever the job asks by now. It lasts as long as the allocation. */
const struct request *allocation_request(const struct allocation *allocation);
/* The memo of the treasury for its owner and project; NULL if none has been asked for. */
void *allocation_payer(const struct allocation *allocation);
/* How much of a consumable it holds on one host. */
double allocation_amount(const struct allocation *allocation, const struct centry *centry, const struct node *node);
/* Appends a new struct holding for each amount beside the slots that it has, by place. It must be newly booked. */
void sched_list_holdings(const struct sched *sched, const struct allocation *allocation, struct vec *out);
/* Whether it is a suspended victim that has given the consumable up. */
bool allocation_has_lent(const struct allocation *allocation, const char *resource);
/* Appends a new struct grant for each share. */
void allocation_list_grants(const struct allocation *allocation, struct vec *grants);

/* Finds room for an advance reservation, and sets its grants and PE. Nothing is booked. */
bool sched_plan_advance(struct sched *sched, struct reservation *reservation, uint64_t now_usec);
/* Books those grants. The reservation is borrowed until it is removed, which its runs must not outlast. */
void sched_add_advance(struct sched *sched, const struct reservation *reservation);
void sched_remove_advance(struct sched *sched, uint32_t id);
bool sched_is_reserved(const struct sched *sched, const struct instance *instance);
/* The time between a job's limit and the reuse of its slots. */
uint64_t sched_duration_offset(struct sched *sched);

enum sched_view {
    VIEW_NOW,
    VIEW_EMPTY, /* as if nothing ran, every queue were enabled, and no host had any load */
    VIEW_LATER, /* for reservations: runs end as expected, and load does not count */
};
/* Whether one of the instances with these names would take the request, if nothing else ran. */
bool sched_suits_any(struct sched *sched, const struct request *request, const struct map *names);
/* These append to a vec of struct reason, which the caller releases with reasons_free(). */
/* One for each instance that takes no job now. */
void sched_explain_closed(struct sched *sched, struct vec *why);
/* What keeps a job in line from the others: the reasons of sched_would_fit() without those above. */
void sched_explain_open(struct sched *sched, const struct sched_job *job, struct vec *why);
/* Whether the request could start. If not, and `why` is given, it gets the reasons. */
bool sched_would_fit(struct sched *sched, const struct request *request, enum sched_view view, struct vec *why);
