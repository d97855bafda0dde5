/* qacct -eff: what jobs asked for, against what their runs used. */
#pragma once

#include "settings.h"

int print_efficiency(struct settings *settings, struct error *err);
