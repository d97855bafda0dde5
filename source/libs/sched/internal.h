/* What the scheduler's files share. */
#pragma once

#include "sched/sched.h"

#define UNLIMITED UINT32_MAX

/* A complex, with its place in the arrays of a level. */
struct resource {
    const struct centry *centry;
    uint32_t index;
    bool steady;       /* as a load value it describes the machine, not how busy it is */
    double adjustment; /* added to its load for each recent slot */
    double sort_weight;
};

/* A request for a resource, or a consumable's default. */
struct want {
    const struct resource *resource; /* NULL if the complex is gone */
    struct value value;
    bool requested;
};

struct wants {
    struct want *items;
    uint32_t count;
};

struct category {
    struct request request;
    struct buf key;
    uint32_t references;
    uint32_t active; /* jobs in line, and allocations */
    struct heap line;
    struct heap_node awake;
    bool asleep;
    LIST_ENTRY(category) sleepers;

    /* Compiled from the request and the catalog. */
    struct wants hard, soft;
    struct ranges slot_range;
    struct vec pes;
    uint32_t typical_slots;
    bool needs_shared; /* something that any host may free: a global consumable, or a PE's slots */
    double urgency, priority;

    uint64_t *candidates; /* a bit for each instance where it could ever run */
    uint64_t candidates_epoch;
};

struct extreme {
    double value;
    uint32_t holders;
};

struct sched {
    const struct catalog *catalog;
    const struct sched_config *config;
    struct sched_hooks hooks;
    bool stale;
    uint64_t epoch; /* counts the changes that outdate candidates */
    uint64_t tick_usec;

    struct resource *resources;
    uint32_t resource_count;
    struct map resource_names; /* and shortcuts */
    struct level global;
    struct map node_names, instance_names;
    struct vec nodes, instances;
    struct vec open; /* the instances that take more jobs, best first */

    struct map categories;
    struct heap awake;
    LIST_HEAD(, category) asleep;
    struct extreme least_urgency, most_urgency;
    bool ranks_stale;

    LIST_HEAD(, allocation) allocations;
    struct map pe_slots, user_runs; /* counters by name */
};

/* cluster.c: hosts and queue instances. */
void cluster_refresh(struct sched *sched);
void cluster_free(struct sched *sched);
struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host);
/* Recomputes the node's alarms and its place in the order. Returns whether an instance opened. */
bool cluster_update_node(struct sched *sched, struct node *node);

/* category.c: requests, and their order. */
struct category *category_get(struct sched *sched, const struct request *request);
void category_put(struct sched *sched, struct category *category);
void category_compile(struct sched *sched, struct category *category);
void category_set_active(struct sched *sched, struct category *category, int change);
void category_sleep(struct sched *sched, struct category *category);
/* Wakes those that could use the node; all, if it is NULL. */
void categories_wake(struct sched *sched, const struct node *node);
void categories_rank(struct sched *sched);
bool category_before(const struct heap_node *a, const struct heap_node *b);
void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants);

/* match.c: one request against one instance. */
struct offer {
    struct value value;
    char level, source; /* g, h or q; and l for load, f for fixed or c for consumable */
};

struct site {
    const struct node *node;
    const struct instance *instance;
    enum sched_view view;
};

/* The tightest value of a resource at the site; false if there is none. */
bool match_offer(const struct sched *sched, const struct site *site, const struct resource *resource,
                 struct offer *ret);
/* Such as hl:arch=lx-amd64. */
void match_format_offer(const struct centry *centry, const struct offer *offer, struct buf *out);
/* How many more slots the want allows. *ret_offer gets what says no, with level 0 if nothing is on offer. */
uint32_t match_want(const struct sched *sched, const struct site *site, const struct want *want,
                    struct offer *ret_offer);
uint32_t match_slots(const struct sched *sched, const struct category *category, const struct site *site,
                     bool as_master, struct strv *why);
uint32_t match_soft_misses(const struct sched *sched, const struct category *category, const struct site *site);
bool match_queue_list(const struct sched *sched, const struct strv *patterns, const struct instance *instance);
/* Whether the category could ever run there. */
bool match_static(const struct sched *sched, const struct category *category, const struct instance *instance,
                  struct strv *why);
bool match_is_candidate(const struct sched *sched, struct category *category, const struct instance *instance);

/* place.c: a whole request against the cluster. The allocation is not booked. */
struct allocation *place(struct sched *sched, struct category *category, enum sched_view view, struct strv *why);
struct allocation *allocation_of_grants(struct sched *sched, struct category *category, const char *pe,
                                        const struct vec *grants);
void allocation_free(struct allocation *allocation);

/* booking.c */
void booking_add_share(struct sched *sched, const struct category *category, struct share share, bool is_master,
                       int sign, bool trial);
void booking_redo_all(struct sched *sched);
