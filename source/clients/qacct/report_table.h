/* The rows of a report, and their total. */
#pragma once

#include "report_result.h"
#include "table.h"

void report_print_table(const struct report_result *result, enum table_format format);
