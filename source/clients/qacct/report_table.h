/* The rows of a report, and their total, as text, CSV or JSON. */
#pragma once

#include "report_result.h"
#include "table.h"

void report_print_table(const struct report *report, enum table_format format);
