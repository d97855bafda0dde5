/* Usage for billing and planning: qacct -report. */
#pragma once

#include "settings.h"

int print_report(struct settings *settings, struct error *err);
