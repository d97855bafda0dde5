/* What follows from the end of a run or of a part. Each of these may free the run, and with it its job. */
#pragma once

#include "core/lifecycle.h"

/* Accounts for the run, and ends its task or puts it back in line. */
void run_end(struct core *core, struct run *run, const struct run_report *report);
/* The same, without waiting for its hosts. They are told to kill it, and its ids stay taken until they have. */
void run_abandon(struct core *core, struct run *run, enum failure failed, const char *reason);
/* If the event shows that the run never began, puts its task back in line without a record. Otherwise it does nothing,
 * and returns false. With a report, the host has turned the run away. */
bool run_withdraw(struct core *core, struct run *run, enum run_event event, const struct exec_host *host,
                  const struct run_report *report);

void part_end(struct core *core, struct part *part, const struct run_report *report);
void part_abandon(struct core *core, struct part *part, const char *reason);
/* For a part that its host never had. */
void part_discard(struct core *core, struct part *part);
/* For a run that ends without waiting for them. */
void parts_drop(struct core *core, struct run *run);
