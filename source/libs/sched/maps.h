/* Which ids of a resource map a run gets, and which it keeps from others once the map has been edited. */
#pragma once

#include "sched/threads.h"

/* Replaces the maps, with every id free. Returns what level_configure() does. */
bool maps_build(struct sched *sched, struct level *level);
void maps_free(struct level *level);
/* How many ids that meet the category's filters are free. */
double maps_count(const struct sched *sched, const struct wants *filters, const struct site *site,
                  const struct want *want);
/* The free ids of the level's map, or INFINITY where they do not matter. They can be fewer than the meter says, which
 * counts what the present runs would take under the present configuration. */
double maps_left(const struct sched *sched, const struct site *site, const struct level *level,
                 const struct resource *resource);
bool maps_have_masks(const struct level *level);
/* Sets among[i] for the threads in the masks of the ids that the share would get. Returns false if those have none. */
bool maps_expect_masks(const struct sched *sched, const struct category *category, const struct site *site,
                       const struct survey *survey, const struct share *share, bool *among);
void maps_choose(struct sched *sched, struct allocation *allocation);
void maps_book(struct sched *sched, const struct vec *grants, int sign);
/* Whether more runs have the id than the map allows. */
bool maps_is_shared(const struct sched *sched, const struct map_grant *grant);
