/* The counts that the core keeps up for the metrics are those that a visit to each job gives. */
#pragma once

#include "sim.h"

/* When no work is pending. */
void counts_check(struct core *core);
