/* One job in full, as qstat -j and qsub -verify show it. */
#pragma once

#include "wire/messages.h"

/* `script` is given only for a job that is being verified, and has no number. */
void details_format(const struct job_details *job, const struct buf *script, struct buf *out);
