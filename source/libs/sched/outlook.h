/* The circumstances in which a request is tried, and what they rule out. */
#pragma once

#include "sched/state.h"

struct outlook outlook_of(struct sched *sched, struct category *category, const struct sched_job *job,
                          enum sched_view view);
/* The instances that are worth a look, and whether one of them may be used. */
const struct vec *outlook_instances(const struct sched *sched, const struct outlook *outlook);
bool outlook_admits(const struct outlook *outlook, const struct instance *instance);
/* What keeps the whole category from starting, wherever: an enum wait_code, or 0. */
uint32_t outlook_obstacle(const struct sched *sched, const struct category *category, const struct outlook *outlook);
