/* qstat -j -xml. */
#pragma once

#include "settings.h"

/* Takes a vec of struct job_details. */
void xml_format_details(const struct vec *jobs, struct buf *out);
