/* New limits, from qalter -when now. They take the place of those in the order, so that all that starts later has them.
 */
#pragma once

#include "shepherd.h"

/* Takes a message that starts with EXECD_AMENDS. Whoever watches over the job then finds `amended.is_new` set. */
void amendment_take(struct shepherd *shepherd, const char *message, size_t size);
/* Gives the job's processes their new rlimits, and tells execd if that fails and `is_last`. */
void amendment_enforce(struct shepherd *shepherd, bool is_last);
