/* The `reporting` file, and the scheduler's `schedule` file. Each function does nothing unless its file is switched on.
 */
#pragma once

#include "master.h"

void reporting_observe(struct master *master, const struct core_event *event);
void report_accounting(struct master *master, const struct buf *line);
void report_load(struct master *master, const char *host, const struct strv *load);
/* For each second: writes the share log when that is due. */
void reporting_tick(struct master *master);
