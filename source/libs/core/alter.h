/* qalter. A job takes all of a change, or none of it. */
#pragma once

#include "core/target.h"

extern const struct job_verb verb_alter;
