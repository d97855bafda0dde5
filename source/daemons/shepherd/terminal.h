/* qsub -pty y: a batch job on a pseudo-terminal. */
#pragma once

#include "base/core.h"

/* Forks, and returns only in the child, which is on a terminal whose output goes to standard output. */
int terminal_interpose(struct error *err);
