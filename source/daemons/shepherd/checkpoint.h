/* What a checkpointing environment adds to a run. */
#pragma once

#include "shepherd.h"

uint64_t checkpoint_interval_usec(const struct shepherd *shepherd); /* 0 for none */
void checkpoint_take(struct shepherd *shepherd);
/* Whether the present wish makes the job move. */
bool checkpoint_migrates(const struct shepherd *shepherd);
/* Returns the seconds after which the job is to be killed. */
double checkpoint_migrate(struct shepherd *shepherd);
/* Waits for a command that still runs. Returns the one that is to clean up, or NULL. */
const char *checkpoint_finish(struct shepherd *shepherd);
