/* Judges a daemon once, for a monitoring system. */
#pragma once

#include "report.h"

/* Prints the report, and returns its verdict. After `seconds` without an answer it prints that, and exits. */
enum verdict check(struct session *session, const struct endpoint *endpoint, enum form form, uint32_t seconds);
