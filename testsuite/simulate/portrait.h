/* All that a restart must keep, as text that can be compared. */
#pragma once

#include "sim.h"

void portray(struct core *core, struct buf *out);
