/* What a share holds of each resource, as accounting has it. */
#pragma once

#include "model/holding.h"
#include "sched/state.h"

/* Appends a struct holding, with a borrowed name, for the slots and each other amount. Without the whole allocation,
 * which may be NULL, an exclusive job's first share on a host stands for all that it has there. */
void share_list_holdings(const struct sched *sched, const struct category *category, const struct share *share,
                         const struct allocation *whole, struct buf *out);

/* Of a consumable; 0 if there is none. */
double consumable_capacity(const struct level *level, const struct resource *resource, bool of_host);
double node_capacity(const struct sched *sched, const struct node *node, const struct resource *resource);
