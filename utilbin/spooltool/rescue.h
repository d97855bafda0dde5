/* spooltool salvage: a dump of what is sound in a damaged spool, and a list of the rest. */
#pragma once

#include "base/core.h"

/* `scratch` is an empty directory. The list goes to standard error. */
int rescue(const char *base, const char *scratch, FILE *out, struct error *err);
