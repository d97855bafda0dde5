/* A run's processors: those that the scheduler has booked; or else those that -binding wishes for, within the masks of
 * its ids; or else all in those masks. As in Grid Engine, a run whose wish cannot be met starts all the same. */
#pragma once

#include "execd.h"

/* Chooses them for a launch, or notes in it why there are none. A task gets those that its job holds. */
void binding_grant(struct execd *execd, const struct job_spec *spec, const struct ids *held, struct launch *launch);
/* Takes them, or gives them back. */
void binding_mark(struct execd *execd, const struct ids *cpus, bool taken, bool booked);
/* Adds the layout for the scheduler. */
void binding_report(const struct execd *execd, struct strv *load);
