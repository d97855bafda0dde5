/* Reading all that a report counts: the files, and the runs that go on. */
#pragma once

#include "report_result.h"
#include "settings.h"

/* Leaves the rows in scan->groups, and adds the notes on what was judged or left out. */
int gather(struct settings *settings, struct report *report, struct acct_scan *scan, struct error *err);
