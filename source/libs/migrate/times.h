/* Points in time, as any Grid Engine prints them under TZ=UTC. */
#pragma once

#include "base/core.h"

/* Seconds, milliseconds or microseconds since the epoch; or a date in either order, with or without a fraction. An
 * empty text is 0. Says whether it was valid. */
bool old_time_parse(const char *text, uint64_t *ret_usec);
