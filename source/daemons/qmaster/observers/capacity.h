/* The file `capacity`, by which reports know what the cluster had at each time. */
#pragma once

#include "master.h"

void capacity_observe(struct master *master, const struct core_event *event);
void capacity_tick(struct master *master);
