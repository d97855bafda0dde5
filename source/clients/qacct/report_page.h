/* A report as one page of HTML with charts. */
#pragma once

#include "report_result.h"

void report_print_page(const struct report *report);
