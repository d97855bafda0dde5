/* qstat -why: what keeps a job from each group of queue instances. */
#pragma once

#include "sched/state.h"

/* Appends a reason for each group of instances that have the same cause. `in_the_way` gets the allocations of the
 * reservations that keep the job from some. */
void why_of_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                      struct map *in_the_way, struct vec *out);
/* Then names the first of those. */
void why_of_reservations(struct sched *sched, const struct category *category, const struct outlook *outlook,
                         struct map *in_the_way, struct vec *out);
/* With its number, name, start and end. */
struct reason reason_of_advance(enum wait_code code, const struct reservation *reservation);
/* For a job with a PE that does not fit: takes on trial what is on offer, and appends what the next slot then lacks. */
void why_of_further_slots(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out);
