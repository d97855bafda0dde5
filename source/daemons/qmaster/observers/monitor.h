/* common/schedule, under the scheduler's params MONITOR=1. It has a section for each schedule_interval. */
#pragma once

#include "master.h"

void monitor_observe(struct master *master, const struct core_event *event);
/* Waits for what is still to be written. */
void monitor_finish(struct master *master);
