/* Sets of queue instances: a bit for each, by its index. They last until the scheduler's epoch changes. */
#pragma once

#include "sched/state.h"

struct instance_set {
    uint32_t words;
    uint64_t bits[];
};

/* These two are for free(). */
struct instance_set *set_new(const struct sched *sched);
struct instance_set *set_copy(const struct instance_set *set);
void set_put(struct instance_set *set, uint32_t index, bool is_member);
void set_unite(struct instance_set *set, const struct instance_set *other);
void set_intersect(struct instance_set *set, const struct instance_set *other);
/* Of the members that are in both. */
uint32_t set_count_shared(const struct instance_set *set, const struct instance_set *other);
/* The first member from that index on, or UNLIMITED. */
uint32_t set_next(const struct instance_set *set, uint32_t index);
/* Up to `most` members from different parts of the set, or all if it has no more. Returns how many. */
uint32_t set_sample(const struct instance_set *set, uint32_t most, uint32_t *ret);

#define MEMBERS_EACH(index, set) \
    for (uint32_t index = set_next(set, 0); (index) != UNLIMITED; (index) = set_next(set, (index) + 1))
