/* The administrator closes and reboots hosts, sets up health checks and power saving; and hosts fall sick. */
#pragma once

#include "sim.h"

void upkeep_act(void);
void upkeep_clear_the_way(void);
bool upkeep_has_closed_hosts(void);
/* No run is ordered on a host that is closed, or that qmaster has not heard to be well. */
void upkeep_check_event(const struct core_event *event);

/* A power program is posted by the core, runs after the commit, and ends later, unless qmaster has crashed. */
void upkeep_post_call(const char *program, const struct strv *hosts, bool on, void *context);
void upkeep_run_call(const struct letter *call);
void upkeep_answer_call(void);
void upkeep_forget_calls(void);
