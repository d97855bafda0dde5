/* qresub -failed: a new job of the tasks that did not complete, of a job that is still there or has ended. */
#pragma once

#include "core/operation.h"

/* Like core_act(). */
struct operation *resubmission_begin(struct core *core, struct caller caller, struct action *action);
