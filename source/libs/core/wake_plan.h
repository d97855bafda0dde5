/* Which hosts the waiting jobs can use. A shadow scheduler places them on the hosts that are up or coming up, and is
 * then given those that are off, one at a time. So they are packed, and all that holds a job back counts. */
#pragma once

#include "core/host.h"

/* Works that out in steps, and then calls done() with the set of their names. It does nothing while another plan or a
 * forecast is being worked out, or until the last plan's cost has been paid in time. */
void wake_plan_begin(struct core *core, void (*done)(struct core *core, const struct map *wanted));
/* Whether anything has happened since the last one began. Each schedule_interval counts. */
bool wake_plan_is_outdated(const struct core *core);
/* Another host can be switched on. */
void wake_plan_outdate(struct core *core);
