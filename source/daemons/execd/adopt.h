/* Taking over the runs of the last execd. A mark is enough for that, and so is a directory in active_jobs. */
#pragma once

#include "execd.h"

int adopt_all(struct execd *execd, struct error *err);
