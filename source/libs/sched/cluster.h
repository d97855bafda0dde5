/* The scheduler's picture of hosts and queue instances, built from the catalog and the load reports. */
#pragma once

#include "sched/state.h"

/* Builds every level anew. Nothing is booked or open afterwards. */
void cluster_build(struct sched *sched);
void cluster_free(struct sched *sched);
/* Makes an orphan if there is none. */
struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host);
bool cluster_uses_hostgroup(const struct sched *sched, const char *name);

/* These follow one change, and keep what is booked. There must be no claims. */
/* Not for the global host. Returns false if it takes a rebuild after all. */
bool cluster_follow_host(struct sched *sched, const char *name);
void cluster_follow_queue(struct sched *sched, const char *name);
void cluster_follow_hostgroup(struct sched *sched, const char *name);
