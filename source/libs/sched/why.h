/* qstat -why: what keeps a job from each group of queue instances. */
#pragma once

#include "sched/state.h"

/* Appends a reason for each group of instances that have the same one. */
void why_of_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                      struct vec *out);
/* For a job with a PE that does not fit: takes on trial what is on offer, and appends what the next slot then lacks. */
void why_of_further_slots(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out);
