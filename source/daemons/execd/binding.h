/* Choosing a run's cores. As in Grid Engine, -binding is a wish: a run for which none are free goes unbound. */
#pragma once

#include "execd.h"

/* Chooses the cores for a launch, or notes in it why there are none. A task gets those that its job holds. */
void binding_grant(struct execd *execd, const char *request, const struct ids *held, struct launch *launch);
/* Takes them, or gives them back. */
void binding_mark(struct execd *execd, const struct ids *cpus, bool taken);
