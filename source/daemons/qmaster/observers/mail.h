/* Mail that qmaster sends: of deleted jobs, faults and advance reservations. execd sends the rest. */
#pragma once

#include "master.h"

void mail_observe(struct master *master, const struct core_event *event);
