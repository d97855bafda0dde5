/* The file that says how far commits have come. Recovery takes a damaged or shortened log for a whole one that ends
 * there; only something outside the log can tell the two apart. It is written after the log's sync, so it may lag. */
#pragma once

#include "base/core.h"

#define PROGRESS_FILE "progress"

struct progress {
    uint64_t commit, time_usec;
    uint32_t log_file, log_offset; /* the end of that commit */
    uint32_t last_job;             /* the highest number that was given out */
    uint32_t checksum;
};

/* -ENOENT if there is no such file, and -EBADMSG if it is damaged. *ret is zeroed then. */
int progress_read(const char *directory, struct progress *ret, struct error *err);
int progress_open(const char *directory, struct error *err);
/* In place, and without a sync. */
int progress_write(int fd, struct progress progress, struct error *err);
