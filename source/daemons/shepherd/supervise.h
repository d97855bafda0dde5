/* Waiting for a step, while obeying execd and holding the job to its limits. */
#pragma once

#include "shepherd.h"

/* Runs a step to its end, and returns its wait status; or records the fault and returns -1. */
int supervise(struct shepherd *shepherd, const struct step *step);
