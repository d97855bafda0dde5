/* What a run used, with its parallel tasks. */
#pragma once

#include "runs.h"

/* Fills `used`, `imbalance`, `end_usec` and `is_of_one_process`. */
void run_measure(const struct run *run, struct sized_run *ret);
