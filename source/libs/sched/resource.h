/* The complexes, as the scheduler uses them. */
#pragma once

#include "sched/state.h"

/* By the name or the shortcut at the start of "name" or "name=value"; NULL if there is none. */
static inline struct resource *resource_named(const struct sched *sched, const char *pair)
{
    return map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
}

/* Finds the resource of "name=value" and measures the value; NULL if either fails. */
struct resource *resource_of_pair(const struct sched *sched, const char *pair, struct value *ret);
/* Like those two, for a result that is kept: it then takes a rebuild to add, change or remove that complex. */
struct resource *resource_use(struct sched *sched, const char *pair);
struct resource *resource_use_pair(struct sched *sched, const char *pair, struct value *ret);

void resources_build(struct sched *sched);
/* Follows a change to a complex on which nothing depends. Returns false if it takes a rebuild instead. */
bool resources_follow(struct sched *sched, const char *name);
void resources_free(struct sched *sched);
