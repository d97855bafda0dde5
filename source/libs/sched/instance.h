/* The life of one host or queue instance. The sorted lists are the caller's. */
#pragma once

#include "sched/settings.h"

/* Makes an empty one if need be. */
struct node *node_get(struct sched *sched, const char *name);
/* Reads its configuration and its load. Returns what level_configure() does. */
bool node_configure(struct sched *sched, struct node *node);
/* It must have no instances. */
void node_free(struct sched *sched, struct node *node);

/* It has its values and its set states, and is yet to be configured. */
struct instance *instance_new(struct sched *sched, struct cluster_queue *queue, struct node *node);
/* Reads its values. */
void instance_configure(struct sched *sched, struct instance *instance);
void instance_free(struct sched *sched, struct instance *instance);
