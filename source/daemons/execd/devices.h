/* What a run's grants from resource maps mean on this host: variables that name them, and the devices that it may
 * open. */
#pragma once

#include "model/run.h"

/* Fails with -EINVAL for what the job asked, and with -ENODEV for what it was granted here. */
int devices_fence(const struct job_spec *spec, struct launch *launch, struct error *err);
/* `fenced` says whether the fence takes effect on this host. */
void devices_announce(struct launch *launch, bool fenced);
