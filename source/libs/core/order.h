/* What a host is told of a run, or of a part of one. */
#pragma once

#include "core/internal.h"

/* The host is connected. `part` is NULL for the master, whose script is in memory; and `command` for all but a task. */
void run_send_order(struct core *core, const struct run *run, const struct part *part, const struct job_spec *command);
