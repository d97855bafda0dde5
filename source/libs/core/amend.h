/* qalter -when now: the limits and consumables of a run change while it goes on. */
#pragma once

#include "core/target.h"

/* Makes the action's changes to what some more of the target's runs were granted. Returns whether all have had their
 * turn. Each that is refused says why, and stays as it is. */
bool amend_some_runs(struct target *target);
/* After that, until their hosts have confirmed the new limits, or have been silent for too long. */
enum progress amend_await_hosts(struct target *target);
