/* The use of the cluster over the last day, by the minute. A minute that is like the one before is left out. */
#pragma once

#include "core/internal.h"

void timeline_tick(struct core *core);
spool_reader timeline_read;
