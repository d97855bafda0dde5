/* The parts of a folder that this program loads. */
#pragma once

#include "move.h"

int disable_queues(struct move *move, struct error *err);
/* Notes the states of queues that do not come over. */
int list_queues(struct move *move, struct error *err);
int import_reservations(struct move *move, struct error *err);
/* After the reservations. */
int import_jobs(struct move *move, struct error *err);
