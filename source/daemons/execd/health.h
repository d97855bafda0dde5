/* HEALTH_CHECK. Its verdict goes to qmaster with each report, and at once when it changes. */
#pragma once

#include "execd.h"

/* After each configuration. With the first, the host counts as unchecked until the program has ended. */
void health_configure(struct execd *execd);
void health_stop(struct execd *execd);
