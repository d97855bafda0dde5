/* What was in use, against the capacity that the cluster had then. */
#pragma once

#include "report_result.h"

/* In percent, of the row's days, host and queue, and of the places that the options choose. NAN if none is known. */
double utilisation_of(const struct report *report, const struct usage_row *row, uint32_t resource);
