/* Booking the threads, cores, caches or sockets that a job is bound to. A start takes units that are wholly idle.
 * Reservations count threads, since nobody knows which will be idle by then. */
#pragma once

#include "sched/obstacle.h"
#include "sched/state.h"

/* Reads binding_params. */
struct binding_policy units_policy(const struct config *config);
void units_compile(const struct sched *sched, struct category *category);
/* These are for a category whose binding has an amount. How many more slots the host's units allow: */
uint32_t units_allow(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret);
/* The threads that a share counts for until its units are chosen. */
uint32_t units_expect_threads(const struct sched *sched, const struct category *category, const struct share *share);
/* After the ids of resource maps have been chosen. */
void units_choose(const struct sched *sched, struct allocation *allocation);
