/* qacct -j: the records themselves, in the order of the files. */
#pragma once

#include "settings.h"

int print_jobs(struct settings *settings, struct error *err);
