/* A script's #! line, where the queue or -S has overruled it. */
#pragma once

#include "shepherd.h"

/* For a job that has ended. Returns a sentence, which the caller frees, if another program than that of the #! line has
 * read the script, and the script has syntax that this program lacks. Otherwise NULL. */
char *shebang_conflict(const struct shepherd *shepherd);
