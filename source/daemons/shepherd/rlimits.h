/* What the kernel enforces on each process of a job: rlimits, priority and affinity. */
#pragma once

#include "shepherd.h"

/* Fails if a limit is too small for any program. */
int limits_check(const struct shepherd *shepherd, struct error *err);
/* For the job's own process. */
int limits_set(const struct shepherd *shepherd, struct error *err);
/* To be called before the order gets new limits. */
void limits_remember(struct shepherd *shepherd);
/* Gives the job's processes the rlimits that have changed, and says whether all have them. A process that has set
 * itself a lower one keeps that. Doing it twice does no harm. */
bool limits_change(const struct shepherd *shepherd);
int limits_bind(const struct ids *cpus, pid_t pid, struct error *err);
/* -mbind, for the calling process. */
int limits_bind_memory(const struct shepherd *shepherd, struct error *err);
