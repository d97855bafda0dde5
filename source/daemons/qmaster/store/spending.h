/* Counting what budgets have spent, from the accounting files and the rates, as qacct does: at the start, and again
 * when the rates, a budget, a complex or a host group changes. In between the core keeps the sums up. */
#pragma once

#include "master.h"

void spending_observe(struct master *master, const struct core_event *event);
/* The next commit gives the files records that the core does not know. */
void spending_doubt(struct master *master);
/* For each line of JSON that goes to the files. */
void spending_note_record(struct master *master, const struct buf *line);
/* Looks at the rates. */
void spending_tick(struct master *master);
/* Between two commits: begins a count, if one is due. */
void spending_turn(struct master *master);
/* Whether the sums may be about to change. It has the rates looked at, so whoever asks again soon has the latest. */
bool spending_is_outdated(struct master *master);
