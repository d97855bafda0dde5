/* What this host adds to an order. */
#pragma once

#include "execd.h"

/* Completes a launch that has its order. `held` are the cores of a task's job on this host. Returns 1 if it has
 * streams, and else 0. Fails with -EINVAL if the job's own request is at fault. */
int launch_prepare(struct execd *execd, const struct ids *held, struct launch *launch, struct error *err);
void cluster_variables(const struct execd *execd, struct strv *out);
