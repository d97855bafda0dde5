/* The data that the scheduler's files share. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "model/calendar.h"
#include "model/layout.h"
#include "sched/sched.h"

#include <math.h>

#define UNLIMITED UINT32_MAX
#define MOST_WORK_A_CALL 20000
#define MOST_ENTRIES 20000U /* waiting jobs whose tickets are calculated, if there are fewer categories */
#define FEW_CATEGORIES 200  /* so that a pass over them all costs nothing worth saving */
#define ROUNDING 1e-9       /* so that ten requests of 0.1 fill a capacity of 1 */

struct value {
    const char *text; /* NULL if there is none */
    double number;
};

/* How much of one consumable is taken: now, in the placement that is being tried, and later. */
struct meter {
    double used, trial;
    double borrowed; /* of what is used, by runs that have pre-empted */
    double yielded;  /* on trial, by victims; it is not in `used` meanwhile */
    double unloaded; /* of that, what the load values will show as free */
    struct timeline *timeline;
};

/* What the cluster, a host or a queue instance offers. */
struct level {
    struct stock *stocks; /* one for each complex that has a value here, or is taken */
    uint32_t *places;     /* of those, counted from 1, by the index of the resource */
    uint32_t stock_count, place_count;
    struct vec maps; /* the ids of its resource maps */
    uint32_t slots_used;
    struct meter threads;  /* of a host: those that are taken for bindings */
    struct ids bound_runs; /* and for each, as far as one was ever bound, how many runs have it */
};

/* An execution host. */
struct node {
    char *name;
    const struct host *config; /* NULL if it was deleted while in use */
    struct strv reported;      /* name=value; host:name=value for what its sensors say of other hosts */
    struct strv borrowed;      /* what other hosts say of it */
    struct listed_load listed; /* borrowed from `reported` */
    bool up, stirred, suspending;
    bool has_outlived_load; /* in a shadow: a run has ended whose use is in the reported values */
    struct level level;
    char *reported_layout; /* is kept apart, since it is no value to show */
    char *layout_text;
    struct layout layout;
    struct vec instances, allocations;
    double recent_slots; /* those whose load is still to show, each fading from 1 to 0 */
    double sort_load;
};

/* A queue on a host. */
struct instance {
    char *name;           /* queue@host */
    struct queue *values; /* its members are borrowed from the settings */
    struct vec settings;
    struct cluster_queue *queue;
    struct node *node;
    uint32_t state, index;
    uint32_t reserved;     /* slots that advance reservations hold now */
    const char *ambiguous; /* under INSTANCE_AMBIGUOUS, the attribute */
    bool open;             /* takes more jobs */
    bool is_tried;         /* for a moment: it is among the instances of an outlook */
    bool overloaded;       /* past a load threshold, at least with the load adjustments of recent jobs */
    struct level level;
    struct subordination subordination;
    const struct tier *tier;     /* see tiers.h; NULL if no queue is below it */
    struct opening_hours *hours; /* NULL without a calendar */
    uint64_t next_threshold_usec;
    double expected_seconds;            /* its d_rt */
    uint64_t *quota_rules, quota_epoch; /* a bit for each rule that covers it; see quota.c */
};

/* A complex, as the scheduler uses it. */
struct resource {
    const struct centry *centry;
    char *shortcut; /* outlasts the centry */
    uint32_t index;
    bool used;         /* something has been worked out from it since the last rebuild */
    bool steady;       /* as a load value it describes the machine, not how busy it is */
    bool hard;         /* which form of the limit it is */
    enum limit limit;  /* of every queue, that has its name; LIMIT_COUNT for none */
    double adjustment; /* added to its load for each recent slot */
    double sort_weight, urgency;
    const struct resource *property_of;               /* the resource map whose ids it describes */
    const struct resource *load_from, *capacity_from; /* what stands in on a host that has no value for it */
    const struct resource *total;                     /* the load value that this one cannot exceed */
    enum displacement freed_from;                     /* the mildest suspension that frees it; 0 for none */
    bool is_expected_time;                            /* d_rt */
};

/* Which slots of a parallel job a request is for. The others are all but the master's; so are the slaves, except
 * where they are spared. */
enum want_scope { WANT_FOR_ALL, WANT_FOR_MASTER, WANT_FOR_OTHERS, WANT_FOR_SLAVES };

/* A request for a resource, or a consumable's default. */
struct want {
    const struct resource *resource; /* NULL if the complex is gone */
    struct value value;
    bool requested;
    enum want_scope scope;
};

struct wants {
    struct want *items;
    uint32_t count, room;
};

enum holder_kind { HOLDER_USER, HOLDER_PROJECT, HOLDER_DEPARTMENT, HOLDER_KINDS };

/* A user, a project or a department. */
struct holder {
    char *name;
    uint32_t runs; /* of a user */
    /* For the calculation of tickets. */
    double shares, tickets;
    uint32_t running, placed;
    /* Of a user: the leaf that was last looked up in the share tree, and for which project. */
    struct branch *leaf;
    const struct holder *leaf_project;
    bool leaf_known;
};

/* An owner with a project and a class: all that access lists, departments and quotas look at. Categories share these.
 */
struct submitter {
    struct identity owner;
    char *project, *wanted_department, *job_class;
    const char *class_name; /* without the variant; among sched->class_names */
    struct buf key;
    uint32_t references;
    uint64_t refreshes;    /* of the cluster, when the next two were set */
    uint64_t *quota_rules; /* a bit for each rule that it matches; NULL for none */
    struct holder *department;
    struct map verdicts; /* of long access lists, by their addresses */
    uint64_t access_epoch;
    void *payer;           /* the treasury's */
    bool has_lacked_funds; /* so the end of any run may let its jobs start */
};

/* binding_params. */
struct binding_policy {
    bool disabled, implicit, on_any_host, spares_first_core;
    struct bind_unit unit;
};

struct unit_request {
    uint32_t amount; /* 0 if the job is not bound */
    struct bind_unit unit;
    bool per_host;
    struct layout filter;
};

/* The runs whose jobs are of one category now. No policy tells them apart, so a ranking need not visit each. */
struct run_group {
    struct category *category;
    uint32_t count, place;        /* the second in sched->run_groups */
    double tickets[POLICY_COUNT]; /* of each */
    struct charges charges;       /* of all */
};

struct category {
    struct request request;
    struct buf key;
    uint32_t place;  /* in sched->category_list */
    uint32_t number; /* for people */
    uint32_t references;
    uint32_t active; /* jobs in line, and allocations */
    uint32_t waiting;
    struct sched_job *line, *first; /* the root of the tree, and the oldest job */
    struct run_group *runs;         /* NULL until it has had one */
    struct heap_node awake;
    bool asleep;
    bool explained; /* a memo may have its address */
    LIST_ENTRY(category) sleepers;
    void *memo; /* the caller's */

    /* Compiled from the request and the catalog. Only the holders and the numbers may be read before
     * category_refresh(), which outlook_of() calls; the categories of allocations are always up to date. */
    uint64_t refreshes; /* of the cluster, by then */
    struct wants hard, soft;
    struct wants id_filters; /* hard requests for properties of a resource map's ids */
    struct unit_request binding;
    bool has_scopes;
    struct ranges slot_range;
    struct vec pes;
    struct submitter *submitter;
    struct holder *holders[HOLDER_KINDS];
    uint32_t typical_slots;
    bool needs_shared;     /* something that any host may free, such as a global consumable or a quota */
    bool has_run_time;     /* it asks for one */
    uint64_t length_usec;  /* how long it is expected to run, or NEVER */
    uint64_t longest_usec; /* the same, if d_rt were wrong */
    double hard_seconds;   /* its h_rt, or infinite */
    double resource_urgency, deadline_urgency;
    double priority;                   /* of its first job */
    double last_tickets[POLICY_COUNT]; /* of the last job for which they were calculated */
    uint64_t *candidates;              /* two bits an instance: whether it was looked at, and could ever run it */
    uint64_t candidates_epoch, hopeless_epoch;
    uint64_t preempts_after_usec; /* since it has tried in vain */
};

struct extreme {
    double value;
    uint32_t holders;
};

/* Work that grows with the backlog is done at once while it is small, and else once time or events have paid for it. */
struct allowance {
    bool due;
    uint64_t cost, events, last_usec;
    uint64_t most_by_time; /* if not 0, time pays for no more than this */
};

struct opening_hours {
    struct timetable timetable;
    enum calendar_state state;
    uint64_t closes_usec;
    uint64_t opens_usec, searched_usec; /* see hours_next_opening() */
};

struct advance {
    const struct reservation *reservation;
    struct allocation *allocation;
    struct vec instances;
    struct map pools; /* of struct pool, by level and resource */
    bool begun;
};

/* What an advance reservation has of one consumable at one level. */
struct pool {
    double capacity;
    struct meter meter;
};

struct sched { /* NOLINT(clang-analyzer-optin.performance.Padding): there are two at most, ordered for reading */
    const struct catalog *catalog;
    const struct map *accounts;
    const struct sched_config *config;
    struct sched_hooks hooks;
    enum queue_sort queue_sort;
    uint32_t waiting;
    bool stale, globally_exclusive, all_stirred, simulated;
    bool rebuilt;          /* it is stale only in that the runs have yet to be booked again */
    bool yielded;          /* the last call of sched_next() ended after a rebuild */
    uint64_t epoch;        /* counts the changes that outdate candidates */
    uint64_t refreshes;    /* counts those that outdate categories */
    uint64_t access_epoch; /* and those that outdate the verdicts of access lists */
    uint64_t changes;      /* counts all that may alter a job's rank, or its reasons for waiting */
    uint64_t now_usec, tick_usec, ranked_usec, offset_usec;
    uint64_t work; /* counts the instances that were tried, and what costs as much */

    struct vec resources, forced; /* the second are those that a job must request */
    uint32_t next_index, entry_count, entry_room;
    struct map unknown_names;  /* that were looked for among them since the last rebuild */
    struct map resource_names; /* and shortcuts */
    const struct resource *slots;
    struct wants defaults;
    struct binding_policy binding;
    struct vec sort_terms; /* the resources of the load formula */

    struct level global;
    struct strv global_reported;
    struct map node_names, instance_names, queues, calendars;
    struct vec nodes, instances;
    struct vec open; /* the instances that take more jobs, best first */

    struct map categories, submitters;
    struct map class_names;   /* all that jobs have had, for the keys of quotas */
    struct vec category_list; /* the same, oldest first, with NULL for some that have gone */
    uint32_t outdated;        /* those before this place may be from before the last refresh */
    uint32_t categories_made;
    uint32_t deadlines;     /* how many of them have one */
    uint32_t reserving;     /* how many have -R y */
    uint32_t naming_groups; /* and how many name a host group with -q or -masterq */
    struct heap awake;
    LIST_HEAD(, category) asleep;
    struct vec stirred;     /* nodes where something was freed since the sleepers were last looked at */
    struct vec allocations; /* of runs, in no order; an array, so that a walk need not wait for each in turn */
    struct vec run_groups;  /* those that have runs */
    uint64_t charged_usec;  /* when charges were last brought up to date; 0 if all are outdated */
    uint32_t next_charged;  /* a place in `allocations` */
    uint32_t rankings;      /* counts the calculations of tickets */
    struct vec held_ids;    /* vecs of map grants that belong to no allocation */
    struct map pe_meters;
    struct quotas *quotas;
    uint64_t quota_epoch; /* counts the changes to their rules */

    struct extreme least_urgency, most_urgency;
    enum { RANKING_DONE, RANKING_PRIORITIES, RANKING_ORDER } ranking_step; /* the next */
    bool ranks_stale, has_override_tickets, started_since_ranking;
    bool in_round; /* jobs are starting in turn, by one ranking */
    struct allowance ranking;
    struct sched_job *last_started; /* while it stays in line */
    struct vec together;            /* the allocations of that job's further tasks, which start next; the last first */
    uint32_t more_tasks;            /* the entries of arrays beyond their first */
    uint32_t tasks_counted;         /* of each array, if the free slots limited that for one; else 0 */
    struct map holders[HOLDER_KINDS];
    struct entry *entries;
    double most_tickets, running_tickets, waiting_tickets;

    struct vec claims; /* allocations for jobs with -R y */
    struct allowance replanning;
    bool planning;       /* meters keep timelines */
    bool is_replanning;  /* from the drop of all claims until every category has had its turn */
    bool claims_due;     /* even if every queue is full */
    struct map advances; /* by id */

    bool preempts;    /* PREEMPT */
    struct vec tiers; /* see tiers.h */
    uint64_t tiers_epoch;
    struct vec victims;       /* the suspended ones, the latest last */
    uint64_t resumed_change;  /* `changes`, when they were last looked at */
    uint64_t vain_until_usec; /* by then, time has paid for the attempts that were in vain */
    bool has_put_off_attempt;

    const struct treasury *treasury;
    bool funds_stirred;  /* some may have grown since the sleepers were last looked at */
    money trial_cost;    /* of the placement that is being tried */
    struct buf holdings; /* for a moment */

    struct memos *memos;
    struct standings *standings;
    struct sched *shadow;        /* hears of each change to the catalog; see shadow.h */
    bool has_new_runs;           /* of a shadow, since it last looked at its claims again */
    bool has_started_since_tick; /* of a shadow */
};

/* The circumstances in which a request is tried. */
struct outlook {
    enum sched_view view;
    uint64_t start_usec, length_usec;
    const struct sched_job *job; /* with `priority`, decides which reservations stand in its way; NULL for none */
    double priority;
    uint64_t longest_usec;  /* if it may last longer than expected */
    bool in_advance;        /* it is for an advance reservation */
    bool of_master;         /* what is explained for a job with scopes: its master's slot, or a slave's */
    bool lasting;           /* the answer is kept, so what is booked on trial does not count */
    bool unadjusted;        /* loads count as they were reported */
    bool yields;            /* it may not backfill: a job's reservation stands in its way however late that is */
    bool unreserved;        /* no reservation counts */
    struct map *in_the_way; /* if set, it gets the allocation of each reservation that counts against the request */
    struct advance *advance;
    const struct pe *pe;
    const struct vec *among; /* if set, only these instances, which are marked `is_tried` and may be full */
};

/* For a job with -R y that does not fit now. */
static inline bool outlook_is_for_claim(const struct outlook *outlook)
{
    return outlook->view == VIEW_LATER && !outlook->in_advance;
}

struct site {
    const struct node *node;
    const struct instance *instance;
    const struct outlook *outlook;
};

static inline uint64_t time_after(uint64_t usec, uint64_t length_usec)
{
    return length_usec > NEVER - usec ? NEVER : usec + length_usec;
}

static inline struct outlook outlook_at_present(const struct sched *sched, enum sched_view view)
{
    return (struct outlook){ .view = view, .start_usec = sched->now_usec, .length_usec = 1 };
}
