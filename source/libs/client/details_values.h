/* A job's options as text. */
#pragma once

#include "model/job_options.h"

/* The value of one, as qstat -j shows it. */
void option_format_value(const struct job_option *option, const struct job_spec *spec, struct buf *out);
/* -binding as it was written, or bamount=N with the other options of its kind; or NONE. */
void options_format_binding(const struct job_spec *spec, struct buf *out);
/* A command line that asks for all that the job has, wherever that came from. Variables stand without values. */
void options_format_command(const struct job_spec *spec, struct buf *out);
