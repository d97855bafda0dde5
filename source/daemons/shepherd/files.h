/* A job's working directory, input and output. */
#pragma once

#include "model/job_paths.h"
#include "obstacle.h"
#include "shepherd.h"

/* As the job has named them, without a look at them: an output may be a directory. */
void files_name(const struct shepherd *shepherd, struct job_files *ret);
/* These are the job's own paths, so these must be called as its owner. */
void files_find(const struct shepherd *shepherd, bool of_pe, struct job_files *ret);
enum obstacle files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err);
