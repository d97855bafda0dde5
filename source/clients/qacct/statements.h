/* A page and a CSV file of costs for each project, or for each owner. */
#pragma once

#include "report_result.h"

int statements_write(const struct report *report, const char *directory, struct error *err);
