/* qalter -when now: the limits and consumables of a run change while it goes on. */
#pragma once

#include "core/target.h"

/* Makes the action's changes to the resources that the run was granted. If it fails, nothing has changed. */
int run_amend(const struct target *target, struct run *run, struct error *err);
