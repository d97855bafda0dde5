/* qstat -why: the reasons of one job, in plain words. */
#pragma once

#include "settings.h"

void why_format(const struct job_details *job, struct buf *out);
