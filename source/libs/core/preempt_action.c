#include "core/preempt_action.h"

void preempt_by_hand(UNUSED struct core *core, UNUSED struct caller caller, UNUSED const struct action *action)
{
}
