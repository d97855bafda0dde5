/* Adding one record to a report. A run is split over its hosts and over the periods that it spans, and counted where it
 * starts. */
#pragma once

#include "report_result.h"

/* Whether it has time in the period. */
bool sums_is_in_period(const struct report *report, const struct acct_line *line);
/* For a record that the options admit but for its places. `state` is how it ended, if the report counts that. Returns
 * whether any of it counted. */
bool sums_add(struct report *report, const struct acct_line *line, enum end_state state, bool is_running,
              struct acct_worker *worker);
