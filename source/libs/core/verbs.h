/* What qdel, qhold, qrls, qmod and qresub do to one job. */
#pragma once

#include "core/target.h"

extern const struct job_verb verb_delete, verb_hold, verb_suspend, verb_clear_error, verb_reschedule, verb_resubmit;

/* Says why not, if not. */
bool holds_may_change(const struct target *target, uint32_t holds, bool setting);
void holds_change(const struct target *target, uint32_t set, uint32_t clear);
/* It needs no job in the target. */
void run_reschedule(const struct target *target, struct run *run);
