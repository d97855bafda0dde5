/* A second scheduler on the same catalog, whose clock runs ahead. It decides as the real one will, and shares nothing
 * else with it. The caller gives it copies of the jobs, runs and advance reservations. */
#pragma once

#include "sched/sched.h"

/* NULL while there is one already. */
struct sched *shadow_open(struct sched *real, const struct map *accounts, struct sched_hooks hooks, uint64_t now_usec);
/* As for sched_free(), it must be empty. */
void shadow_close(struct sched *real);
/* Does half of a rebuild, if one is due. Returns whether it did. */
bool shadow_catch_up(struct sched *shadow);
/* With the set states of its instances. */
void shadow_copy_load(struct sched *real, const char *host);
/* Appends what the host has reported of itself, as sched_report() takes it. */
void node_copy_own_load(const struct node *node, struct strv *out);
/* A host that is off is up from now on, with its last values and no load.
 * With `is_emptied`, all its memory is free too, and it has no load. */
void shadow_presume_idle(struct sched *shadow, const char *host, bool is_emptied);
/* For planning an advance reservation on a host that is off. It must be closed, and is set back at once. */
void sched_presume_connected(struct sched *sched, const char *host, bool connected);
/* The allocations that are held for jobs with -R y. */
const struct vec *shadow_claims(const struct sched *shadow);

/* When a run will have ended, by its limit or else as it is expected to; or NEVER. */
uint64_t shadow_end_of(struct sched *shadow, const struct allocation *allocation);
/* Before a run that the hosts' load values include is released. */
void shadow_outlive_load(const struct allocation *allocation);
/* Like sched_next(), with what the real one does in the turns that follow within moments. */
struct decision shadow_next(struct sched *shadow);
/* When a queue may next open or close by itself, or NEVER. */
uint64_t shadow_next_change(struct sched *shadow);
/* `events` counts the starts and ends since it last returned true, which it does when it has spent them. */
bool shadow_set_time(struct sched *shadow, uint64_t usec, uint32_t events);

struct hindrance {
    enum wait_code code;
    uint32_t job;
};
/* For a job that could start, and is still in line when all runs that have an end are over. */
struct hindrance shadow_hindrance(struct sched *shadow, const struct sched_job *job);
