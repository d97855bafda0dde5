/* The command line that a job and its accounting record keep. */
#pragma once

#include "base/core.h"

/* The program's name and its arguments, of which the first `options` belong to options. All can read it, so the values
 * of variables are masked. A long one is cut. The caller frees it. */
char *command_line_for_records(char *const *arguments, uint32_t options);
