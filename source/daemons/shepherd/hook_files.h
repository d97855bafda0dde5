/* The files of $SGE_JOB_SPOOL_DIR that are there for hooks and jobs to read, as Grid Engine has them. They are copies.
 * Only `environment` is read back, and only with the owner's rights, for what runs as the owner. */
#pragma once

#include "fault.h"

/* All that is there before the prolog. */
struct fault hook_files_prepare(const struct shepherd *shepherd, struct error *err);
/* The next two do what they can: the job is no worse for a copy that is missing. */
void hook_files_note_end(const struct shepherd *shepherd);
PRINTF(2, 3) void hook_files_trace(const struct shepherd *shepherd, const char *format, ...);
