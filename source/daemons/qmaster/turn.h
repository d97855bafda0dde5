/* The turns of the loop: pending work, dispatch and commit after any change, and the clock. */
#pragma once

#include "master.h"

/* Makes the loop; and the core, with its output wired to the rest. */
void turns_open(struct master *master);
void turns_make_core(struct master *master);
void turns_start_clock(struct master *master);
/* At shutdown: what has begun is finished, since a job must not start because only its predecessor was deleted. */
void turns_finish(struct master *master);
