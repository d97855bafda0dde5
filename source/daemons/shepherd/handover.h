/* What a run gets for its owner alone: the script, some files of its directory, and TMPDIR.
 * Any of them may be on a file server that does not trust root. */
#pragma once

#include "fault.h"

struct fault handover_prepare(const struct shepherd *shepherd, struct error *err);
/* Makes a file of the admin user's the owner's. */
struct fault handover_give(const struct shepherd *shepherd, const char *path, mode_t mode, struct error *err);
/* Fails if the script has been removed since. */
int handover_check_script(const struct shepherd *shepherd, struct error *err);
int handover_remove_tmpdir(const struct shepherd *shepherd);
