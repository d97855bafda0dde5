/* Whether a run gets a systemd scope, and saying once what this host cannot enforce. */
#pragma once

#include "execd.h"

int containment_discover(struct execd *execd, struct error *err);
/* Fails as devices_fence() does. */
int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err);
