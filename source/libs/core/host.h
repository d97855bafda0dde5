/* The table of execution hosts. A host stays in it for good. */
#pragma once

#include "core/internal.h"

/* After a change to the host's own configuration, or with GLOBAL to the cluster's. */
void hosts_reconfigure(struct core *core, const char *name);
void hosts_free(struct core *core);
