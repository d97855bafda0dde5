/* What hosts and queue instances offer, for the status commands. */
#pragma once

#include "sched/sched.h"

/* Whether an instance offers these resources now; or, if that is NULL, the host does. */
bool sched_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                  const struct strv *resources);
/* Appends what is on offer, in the form hl:arch=lx-amd64. The instance may be NULL, and for the cluster the node too.
 */
void sched_describe_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                           struct strv *out);
