/* What the scheduler's files share. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "model/calendar.h"
#include "sched/describe.h"

#include <math.h>

#define UNLIMITED UINT32_MAX
#define MOST_ENTRIES 20000U /* waiting jobs whose tickets are calculated, if there are fewer categories */
#define ROUNDING 1e-9       /* so that ten requests of 0.1 fill a capacity of 1 */

/* A complex, with its place in the arrays of a level. */
struct resource {
    const struct centry *centry;
    uint32_t index;
    bool steady;       /* as a load value it describes the machine, not how busy it is */
    bool hard;         /* which form of the limit it is */
    enum limit limit;  /* of every queue, that has its name; LIMIT_COUNT for none */
    double adjustment; /* added to its load for each recent slot */
    double sort_weight, urgency;
    const struct resource *property_of; /* the resource map whose ids it describes */
};

/* A request for a resource, or a consumable's default. */
struct want {
    const struct resource *resource; /* NULL if the complex is gone */
    struct value value;
    bool requested;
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

struct category {
    struct request request;
    struct buf key;
    uint32_t place; /* in sched->category_list */
    uint32_t references;
    uint32_t active; /* jobs in line, and allocations */
    uint32_t waiting;
    TAILQ_HEAD(line, sched_job) line; /* oldest first */
    struct heap_node awake;
    bool asleep;
    LIST_ENTRY(category) sleepers;

    /* Compiled from the request and the catalog. Only the holders and the numbers may be read before
     * category_refresh(), which outlook_of() calls; the categories of allocations are always up to date. */
    uint64_t refreshes; /* of the cluster, by then */
    struct wants hard, soft;
    struct wants id_filters; /* hard requests for properties of a resource map's ids */
    struct ranges slot_range;
    struct vec pes;
    struct vec quota_rules; /* those that its owner and its project match */
    struct holder *holders[HOLDER_KINDS];
    uint32_t typical_slots;
    bool needs_shared;    /* something that any host may free, such as a global consumable or a quota */
    bool has_run_time;    /* it asks for one */
    uint64_t length_usec; /* how long it is expected to run, or NEVER */
    double resource_urgency, deadline_urgency;
    double priority;                   /* of its first job */
    double last_tickets[POLICY_COUNT]; /* of the last job for which they were calculated */
    uint64_t *candidates;              /* two bits an instance: whether it was looked at, and could ever run it */
    uint64_t candidates_epoch, hopeless_epoch;
};

struct extreme {
    double value;
    uint32_t holders;
};

/* Work that grows with the backlog is done at once while it is small, and else once time or events have paid for it. */
struct allowance {
    bool due;
    uint64_t cost, events, last_usec;
};

struct opening_hours {
    struct timetable timetable;
    enum calendar_state state;
    uint64_t closes_usec;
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

struct sched {
    const struct catalog *catalog;
    const struct map *accounts;
    const struct sched_config *config;
    struct sched_hooks hooks;
    bool stale, globally_exclusive, all_stirred;
    bool rebuilt;   /* it is stale only in that the runs have yet to be booked again */
    bool yielded;   /* the last call of sched_next() ended after a rebuild */
    uint64_t epoch; /* counts the changes that outdate candidates */
    uint64_t refreshes;
    uint64_t now_usec, tick_usec, ranked_usec, offset_usec;
    uint64_t work; /* counts the instances that were tried */

    struct resource *resources;
    uint32_t resource_count, entry_count, entry_room;
    struct map resource_names; /* and shortcuts */
    const struct resource *slots;
    struct wants defaults;
    struct vec sort_terms; /* the resources of the load formula */

    struct level global;
    struct strv global_reported;
    struct map node_names, instance_names, calendars;
    struct vec nodes, instances;
    struct vec open; /* the instances that take more jobs, best first */

    struct map categories;
    struct vec category_list; /* the same, oldest first, with NULL for some that have gone */
    uint32_t outdated;        /* those before this place may be from before the last refresh */
    uint32_t deadlines;       /* how many of them have one */
    struct heap awake;
    LIST_HEAD(, category) asleep;
    struct vec stirred; /* nodes where something was freed since the sleepers were last looked at */
    uint32_t waiting;
    struct vec allocations; /* of runs, in no order; an array, so that a walk need not wait for each in turn */
    struct vec held_ids;    /* vecs of map grants that belong to no allocation */
    struct map pe_meters;
    struct vec quota_rules;

    struct extreme least_urgency, most_urgency;
    enum { RANKING_DONE, RANKING_PRIORITIES, RANKING_ORDER } ranking_step; /* the next */
    bool ranks_stale, has_override_tickets, started_since_ranking;
    struct allowance ranking;
    const struct sched_job *last_started; /* while it stays in line */
    struct map holders[HOLDER_KINDS];
    struct entry *entries;
    double most_tickets, running_tickets, waiting_tickets;

    struct vec claims; /* allocations for jobs with -R y */
    struct allowance replanning;
    bool planning;       /* meters keep timelines */
    bool is_replanning;  /* from the drop of all claims until every category has had its turn */
    struct map advances; /* by id */
};

/* The circumstances in which a request is tried. */
struct outlook {
    enum sched_view view;
    uint64_t start_usec, length_usec;
    const struct sched_job *job; /* with `priority`, decides which reservations stand in its way; NULL for none */
    double priority;
    bool in_advance; /* it is for an advance reservation */
    bool unadjusted; /* loads count as they were reported */
    struct advance *advance;
    const struct pe *pe;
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

/* cluster.c: hosts and queue instances, built from the catalog. */
void cluster_refresh(struct sched *sched);
/* The first half of that. Returns whether it was due. */
bool cluster_rebuild(struct sched *sched);
void cluster_free(struct sched *sched);
struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host);
/* Finds the resource of "name=value" and measures the value; NULL if either fails. */
struct resource *resource_of_pair(const struct sched *sched, const char *pair, struct value *ret);
void level_read_load(const struct sched *sched, struct level *level, const struct host *config,
                     const struct strv *first, const struct strv *second);

/* node.c: the state of a host's instances. */
/* Recomputes that, and the host's place in the order. Returns whether an instance opened. */
bool node_update(struct sched *sched, struct node *node);
/* Returns whether a calendar changed its state. */
bool calendars_update(struct sched *sched);

/* suspension.c */
void subordinate_instances(struct node *node);
/* Tells the hook of the runs that are now to be suspended or resumed. */
void suspensions_update(struct sched *sched, struct node *node);
void thresholds_apply(struct sched *sched, struct node *node);

/* category.c: requests, and which are worth trying. */
struct category *category_get(struct sched *sched, const struct request *request);
void category_put(struct sched *sched, struct category *category);
/* Walking a large backlog is a wait for memory, so this fetches ahead. */
struct category *category_next(const struct sched *sched, uint32_t *place);
#define CATEGORIES_EACH(item, sched) \
    for (uint32_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0) \
        for (struct category * item; (item = category_next(sched, &item##_at));)
void categories_tick(struct sched *sched);
/* Compiles it anew if the catalog has changed. */
void category_refresh(struct sched *sched, struct category *category);
/* Does that for some more. A large backlog takes many calls, and meanwhile ranks lag behind the catalog. */
void categories_catch_up(struct sched *sched);
void category_sleep(struct sched *sched, struct category *category);
/* Those that could use the node are to be tried again; all, if it is NULL. */
void categories_stir(struct sched *sched, struct node *node);
void categories_wake(struct sched *sched);
/* Forgets what was stirred. */
void categories_calm(struct sched *sched);
/* What a job takes without asking: slots, the defaults of consumables, and its distance from exclusive jobs. */
void wants_compile_defaults(const struct sched *sched, struct wants *wants);
void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants);
/* Beside a request for a resource map, one for a property of its ids chooses among them. */
void wants_separate_id_filters(struct wants *hard, struct wants *filters);
double want_urgency(const struct category *category, const struct want *want);

/* rank.c: priorities. */
bool job_before(const struct sched_job *a, const struct sched_job *b);
bool ranks_before(double priority, const struct sched_job *job, double other_priority, const struct sched_job *other);
bool category_before(const struct heap_node *a, const struct heap_node *b);
void category_set_active(struct sched *sched, struct category *category, int change);
struct rank rank_of(const struct sched *sched, const struct sched_job *job, const struct allocation *allocation);
/* In a large backlog this takes several calls, so that none holds up qmaster for long. Says whether it is complete. */
bool ranks_refresh(struct sched *sched, uint64_t free_cost);
bool allowance_take(struct allowance *allowance, uint64_t now_usec, uint64_t free_cost);

/* tickets.c and tickets_share.c */
/* It repeats what the job is sorted by, since reaching into a large backlog costs more than the sorting. */
struct entry {
    struct sched_job *job;
    struct category *category;
    struct holder *user, *project;
    uint64_t since_usec;
    uint32_t id, share;
    uint32_t waiting; /* for the first of a category, how many it has in line; else 0 */
    bool placed;      /* by the present policy */
    double tickets[POLICY_COUNT];
    double earlier; /* from the policies before the present one in the hierarchy */
    double value;
};
bool tickets_are_in_force(const struct sched *sched);
void tickets_notice_overrides(struct sched *sched);
/* Room for entries is made as the backlog grows: touching it all at once would hold up qmaster. */
void tickets_make_room(struct sched *sched, uint32_t count);
void tickets_calculate(struct sched *sched);
const double *tickets_of(const struct sched *sched, const struct sched_job *job);
struct holder *holder_get(struct sched *sched, enum holder_kind kind, const char *name);
void holders_free(struct sched *sched);
/* For vec_sort(): by `earlier`, and then by age. */
int entries_compare(const void *a, const void *b);
int entries_compare_ages(const struct entry *x, const struct entry *y);
void tickets_by_shares(struct sched *sched, const struct vec *line);

/* meter.c */
enum booking { BOOK_TRIAL, BOOK_HOLD };
void meter_book(const struct sched *sched, struct meter *meter, const struct allocation *holder, enum booking booking,
                double amount);
/* The most that is taken while the request would run there, the trial included. */
double meter_peak(const struct sched *sched, const struct meter *meter, const struct site *site);
void meter_free(struct meter *meter);
/* When a job that starts as the outlook says would have to leave the instance, which may be NULL. */
uint64_t outlook_end(const struct sched *sched, const struct outlook *outlook, const struct instance *instance);

/* match.c: one request against one instance. */
struct offer {
    struct value value;
    char level, source; /* g, h or q; and l for load, f for fixed or c for consumable */
};

/* What a queue, a host or the cluster may have against a job. */
enum rule_kind {
    RULE_KEPT,
    RULE_QUEUE_LIST,
    RULE_USER,
    RULE_PROJECT,
    RULE_PE,
    RULE_CHECKPOINT,
    RULE_INTERACTIVE,
    RULE_BATCH,
    RULE_CALENDAR,
};

/* Why an instance gives no slot. */
struct obstacle {
    enum { OBSTACLE_NONE, OBSTACLE_RULE, OBSTACLE_FORCED, OBSTACLE_RESOURCE, OBSTACLE_QUOTA } kind;
    const char *text; /* the forced resource, or the quota rule's label */
    const struct want *want;
    struct offer offer; /* with level 0 if nothing is on offer; of a rule or a forced resource, only the level */
    const char *holders[FILTER_COUNT];
    bool everywhere; /* no other instance would do better */
    enum rule_kind rule;
};

/* The tightest value of a resource at the site; false if there is none. */
bool match_offer(const struct sched *sched, const struct site *site, const struct resource *resource,
                 struct offer *ret);
/* How many more slots the want allows. */
uint32_t match_want(const struct sched *sched, const struct site *site, const struct want *want,
                    struct offer *ret_offer);
uint32_t want_slots_in(const struct want *want, double left);
/* How much of the want a share takes. */
double want_amount(const struct want *want, const struct share *share);
/* An advance reservation holds its slots and what it asks for, but no defaults. */
static inline bool want_is_reserved(const struct sched *sched, const struct want *want)
{
    return want->requested || want->resource == sched->slots;
}
/* How many more slots the instance gives, for a share with these roles. */
uint32_t match_slots(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret);
uint32_t match_soft_misses(const struct sched *sched, const struct category *category, const struct site *site);
bool match_queue_list(const struct sched *sched, const struct strv *patterns, const struct instance *instance);
enum rule_kind match_access(const struct sched *sched, const struct access *access, const struct request *request);
/* Whether the category could ever run there. */
bool match_static(const struct sched *sched, const struct category *category, const struct instance *instance,
                  struct obstacle *ret);
bool match_is_candidate(const struct sched *sched, struct category *category, const struct instance *instance);
/* Whether "name=value" is crossed; then *ret says by what. */
const struct resource *match_threshold(const struct sched *sched, const struct instance *instance,
                                       const char *threshold, bool adjusted, struct offer *ret);
/* As when a sensor has died. A load threshold then closes the queue; a suspend threshold leaves its jobs alone. */
bool threshold_lacks_value(const struct sched *sched, const struct instance *instance, const char *threshold);

/* quota.c */
void quotas_build(struct sched *sched);
void quotas_free(struct sched *sched);
void quotas_compile(const struct sched *sched, struct category *category);
uint32_t quotas_allow(const struct sched *sched, const struct category *category, const struct site *site,
                      const struct share *roles, struct obstacle *ret);
void quotas_book(struct sched *sched, const struct allocation *holder, const struct share *share, enum booking booking,
                 int sign);

/* maps.c: the ids of resource maps. */
void maps_build(struct sched *sched, struct level *level);
void maps_free(struct level *level);
/* How many ids that meet the category's filters are free. */
double maps_count(const struct sched *sched, const struct wants *filters, const struct site *site,
                  const struct resource *resource);
/* The free ids of the level's map, or INFINITY where they do not matter. They can be fewer than the meter says, which
 * counts what the present runs would take under the present configuration. */
double maps_left(const struct sched *sched, const struct site *site, const struct level *level,
                 const struct resource *resource);
void maps_choose(struct sched *sched, struct allocation *allocation);
void maps_book(struct sched *sched, const struct vec *grants, int sign);

/* place.c: a whole request against the cluster. The allocation is not booked. */
struct allocation *place(struct sched *sched, struct category *category, struct outlook outlook, struct strv *why);
/* The instances that are worth a look, and whether one of them may be used. */
const struct vec *outlook_instances(const struct sched *sched, const struct outlook *outlook);
bool outlook_admits(const struct outlook *outlook, const struct instance *instance);
struct outlook outlook_of(struct sched *sched, struct category *category, const struct sched_job *job,
                          enum sched_view view);
/* What keeps the whole category from starting, wherever; or NULL. */
const char *outlook_obstacle(const struct sched *sched, const struct category *category, const struct outlook *outlook);
struct allocation *allocation_of_grants(struct sched *sched, struct category *category, const char *pe,
                                        const struct vec *grants);
void allocation_free(struct allocation *allocation);

/* explain.c */
void explain_instances(struct sched *sched, const struct category *category, const struct outlook *outlook,
                       struct strv *why);
/* Such as hl:arch=lx-amd64. */
void offer_format(const struct centry *centry, const struct offer *offer, bool as_reason, struct buf *out);

/* booking.c */
void booking_add_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                       enum booking booking, int sign);
void booking_add(struct sched *sched, const struct allocation *allocation, int sign);
void booking_redo_all(struct sched *sched);
struct meter *pe_meter(struct sched *sched, const char *pe);

/* reserve.c: reservations for jobs with -R y. */
void claims_make(struct sched *sched, struct category *category);
/* With NULL, all. `booked` is false while the meters are being rebuilt. */
void claims_drop(struct sched *sched, const struct sched_job *job, bool booked);
const struct allocation *claim_of(const struct sched *sched, const struct sched_job *job);

/* advance.c */
struct advance *advance_find(const struct sched *sched, uint32_t id);
/* NULL if it holds none of that, or there is no reservation. */
struct pool *advance_pool(const struct advance *advance, const struct level *level, const struct resource *resource);
void advances_rebook(struct sched *sched);
void advances_update(struct sched *sched);
