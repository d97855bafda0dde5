/* Counts submissions, starts with their waits, and ends, for /metrics. */
#pragma once

#include "master.h"

void statistics_observe(struct master *master, const struct core_event *event);
