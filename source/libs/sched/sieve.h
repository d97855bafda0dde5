/* The queue instances that pass one test of a request. Requests that differ share most of their tests, so that many
 * can be judged for little more than the cost of one. Reservations do not count here.
 *
 * What is in use is read when a set is first asked for. Sets belong to the sieve, and last until sieve_sync(). */
#pragma once

#include "sched/instance_set.h"

struct sieve {
    struct sched *sched;
    uint64_t version;
    struct map sets, ladders;
    uint32_t *slots[VIEW_EMPTY + 1];
};

/* To be called before each use if the scheduler may have changed. Returns whether it has dropped all sets. */
bool sieve_sync(struct sieve *sieve);
void sieve_clear(struct sieve *sieve);

/* By their access lists, types, forced resources and the like; -q and avoided hosts are left out. */
const struct instance_set *sieve_admitting(struct sieve *sieve, const struct category *category);
const struct instance_set *sieve_named(struct sieve *sieve, const char *pattern);
/* Those that have one of these states, and those that have none. A load adjustment counts as INSTANCE_ALARM. */
const struct instance_set *sieve_in_states(struct sieve *sieve, uint32_t states, bool has_one);
/* The view is VIEW_NOW or VIEW_EMPTY. */
const struct instance_set *sieve_granting(struct sieve *sieve, const struct want *want, enum sched_view view);
/* Whether the instances have that many slots between them. */
bool sieve_has_slots(struct sieve *sieve, const struct instance_set *set, uint64_t slots, enum sched_view view);
