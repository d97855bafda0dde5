/* A job's working directory, input and output. */
#pragma once

#include "obstacle.h"
#include "shepherd.h"

struct job_files {
    char *directory, *input, *output, *errors;
};

/* These are the job's own paths, so it must be called as its owner. */
enum obstacle files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err);
