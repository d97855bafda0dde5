/* What qmod and qconf -cq do to queue instances and hosts. */
#pragma once

#include "core/internal.h"

/* As core_act(). */
struct operation *queue_action_begin(struct core *core, struct caller caller, struct action *action);
