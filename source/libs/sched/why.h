/* qstat -why: what keeps a job from each group of queue instances. */
#pragma once

#include "sched/state.h"

/* Appends a reason for each group of instances that have the same one. */
void why_of_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                      struct vec *out);
