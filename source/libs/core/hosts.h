/* What hosts say of their runs, and what follows when they say nothing. */
#pragma once

#include "core/internal.h"

/* For each second. */
void hosts_time_runs(struct core *core, bool can_commit);
