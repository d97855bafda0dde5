/* The derived files that ordinary users read and cannot write: the accounting indexes, the policy snapshot, and the
 * names of the hosts. */
#pragma once

#include "master.h"

void upkeep_observe(const struct core_event *event);
/* For each second. The files are written on threads of their own, which nothing waits for. */
void upkeep_tick(struct master *master);
/* At the end, after at least one tick: waits until the snapshot and the names have the last changes. */
void upkeep_finish(const struct master *master);
