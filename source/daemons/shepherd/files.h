/* A job's working directory, input and output. */
#pragma once

#include "obstacle.h"
#include "shepherd.h"

struct job_files {
    char *directory, *input, *output, *errors;
};

void files_clear(struct job_files *files);

/* As the job has named them, without a look at them: an output may be a directory. */
void files_name(const struct shepherd *shepherd, struct job_files *ret);
/* These are the job's own paths, so it must be called as its owner. */
enum obstacle files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err);
