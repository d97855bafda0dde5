/* What becomes of the runs on a host that stays silent. If it comes back, it kills those that we no longer know. */
#pragma once

#include "core/internal.h"

/* For each second. */
void lost_hosts_tick(struct core *core);
