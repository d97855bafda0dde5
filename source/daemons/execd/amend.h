/* New limits for a run that has begun. */
#pragma once

#include "execd.h"

void amendment_take(struct execd *execd, const struct run_amendment *amendment);
