/* A report as one page of HTML with charts. It has no script, and loads nothing. */
#pragma once

#include "report_result.h"
#include "settings.h"

void report_print_page(struct settings *settings, const struct report_result *result);
