/* Pre-emption and qalter -when now. In some episodes the queue `top` is above `q`, and jobs compete for a licence and
 * for the slots of their hosts. */
#pragma once

#include "sim.h"

void preemption_set_up(void);
/* Gives some jobs a queue and a licence. */
void preemption_shape_job(struct job_spec *spec);
/* qmod -p, qalter -when now, or a change of the settings. */
void preemption_act(void);
void preemption_check_event(const struct core_event *event);
/* What really runs is within the capacities. */
void preemption_check(void);
