/* What the cluster, a host or a queue instance offers, read from its configuration and its load. */
#pragma once

#include "sched/state.h"

/* Leaves only the count of its slots. */
void level_clear(struct level *level);
/* Replaces its fixed values and its resource maps. The meters stay, but ids must be booked again. The texts are
 * borrowed. Returns whether complexes may have come or ceased to be the properties of ids. */
bool level_configure(struct sched *sched, struct level *level, const struct strv *complex_values);
/* Replaces its load values, with borrowed texts. `config` and `second` may be NULL. */
void level_read_load(struct sched *sched, struct level *level, const struct host *config, const struct strv *first,
                     const struct strv *second);
/* The same. Returns whether a value came or went, or a steady one changed. */
bool level_reread_load(struct sched *sched, struct level *level, const struct host *config, const struct strv *first,
                       const struct strv *second);
