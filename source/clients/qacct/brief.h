/* qacct -brief: a line for each run, in the order of jobs and tasks. */
#pragma once

#include "settings.h"

int print_brief(struct settings *settings, struct error *err);
