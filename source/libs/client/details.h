/* One job in full, as qstat -j and qsub -verify show it. */
#pragma once

#include "wire/cell.h"

#include "wire/messages.h"

/* `script` is given only for a job that is being verified, and has no number. */
void details_format(const struct job_details *job, const struct buf *script, struct buf *out);

/* For -verify: prints a job that has not been sent, under the caller's names. */
void details_print_unsent(const struct cell *cell, struct job_spec *spec, const struct buf *script);
