/* qmod -p. */
#pragma once

#include "core/internal.h"

void preempt_by_hand(struct core *core, struct caller caller, const struct action *action);
