/* qalter. A job takes all of a change, or none of it. */
#pragma once

#include "core/target.h"

extern const struct job_verb verb_alter;

/* Makes the action's changes, as far as the job's class allows them. */
int spec_alter(const struct core *core, const struct action *action, struct job_spec *spec, struct error *err);
