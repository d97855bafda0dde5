/* The records of the accounting files. */
#pragma once

#include "master.h"

void accounting_observe(struct master *master, const struct core_event *event);
/* Appends the line of JSON that the run would get if it ended now; false if it has not started. */
bool accounting_format_so_far(struct master *master, const struct run *run, struct buf *out);
