/* Passes the core's events to those who record or tell them. None of them changes the core in reply. */
#pragma once

#include "master.h"

/* For struct core_output. The context is the master. */
void observe(const struct core_event *event, void *context);
