/* The lines of qstat -j that speak of single tasks. */
#pragma once

#include "wire/rows.h"

void details_format_tasks(const struct job_details *job, struct buf *out);
