/* Share tree tickets. */
#pragma once

#include "sched/entry.h"

/* Appends a struct share_row for each branch. Returns false if there is no share tree. */
bool shares_describe(struct sched *sched, uint64_t now_usec, struct vec *rows);
void tickets_by_shares(struct sched *sched, const struct vec *line);
