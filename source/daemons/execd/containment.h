/* Whether a run gets a systemd scope, and saying what this host cannot enforce. */
#pragma once

#include "execd.h"

int containment_discover(struct execd *execd, struct error *err);
/* On a host with systemd, adds load values that say what it has and lacks; and logs that, once. */
void containment_report(struct execd *execd, struct strv *load);
/* Fails as devices_fence() does. */
int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err);
