#pragma once

#include "net/peer.h"
#include "sched/demand.h"

request_handler handle_demand;
/* One that knows why qmaster keeps hosts closed. The instances are as for inquiry_new(). */
struct inquiry *demand_inquiry(const struct core *core, const struct map *instances);
struct cause demand_cause_in_line(const struct core *core, struct inquiry *inquiry, const struct job *job);
