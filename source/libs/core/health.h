/* The verdicts of HEALTH_CHECK. */
#pragma once

#include "core/host.h"

/* For each second: a host that no longer has a check is well, also if it is not there to say so. */
void health_tick(struct core *core);
