/* The scheduler's copy of each cluster queue. Its instances share the values, however long their lists are. */
#pragma once

#include "sched/state.h"

struct cluster_queue {
    char *name;
    struct strv hostlist;
    struct setting *plain;
    struct vec overrides;
    struct map own, inherited; /* vecs of those, by host: the ones that name it, and the ones of its groups */
    struct map groups;         /* all on which it depends */
    struct map instances;      /* by host */
};

/* Makes an empty one if need be. */
struct cluster_queue *settings_queue(struct sched *sched, const char *name);
/* It must have no instances. */
void settings_free_queue(struct sched *sched, struct cluster_queue *queue);
/* For one that has an instance. */
const struct queue *settings_plain(const struct cluster_queue *queue);

/* Copies what differs, and appends the hosts that this concerns. Returns true if it may concern any host. */
bool settings_follow(struct sched *sched, struct cluster_queue *queue, const struct queue *config, struct strv *hosts);
/* To be called after that has returned true, and after a host group has changed. */
void settings_resolve_groups(const struct sched *sched, struct cluster_queue *queue);

/* Whether an instance has the settings that its queue now gives it. */
bool settings_are_current(const struct instance *instance);
/* Gives it those, or the defaults if its queue has none, and sets its values and its ambiguity. */
void settings_apply(struct sched *sched, struct instance *instance);
void settings_release(struct sched *sched, struct instance *instance);
