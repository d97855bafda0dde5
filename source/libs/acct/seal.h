/* A file's size and times cannot tell an append from an edit that an append followed. So an index has a seal, which
 * says how the file looked when it was last known to have only grown, and since when: that is its generation. Any
 * change breaks the seal, but for those of seal_append(). The segments of a generation hold for as long as its seal
 * does. */
#pragma once

#include "acct/input.h"

#define ACCT_INDEX_SUFFIX ".index"

/* The generation of the file, or 0 if the seal in the index's directory is missing or broken. */
uint64_t seal_check(int directory, const struct acct_input *input);
/* Begins a new one. Fails with -EAGAIN if the file does not hold still for that. */
int seal_renew(int directory, const struct acct_input *input, uint64_t *ret_generation, struct error *err);
/* write() for the end of an accounting file. It keeps the seal, if the file has one. */
ssize_t seal_append(const char *path, int fd, const void *data, size_t size);

/* Whoever may read the file may read a file of its index, whatever our umask. */
void index_file_share(int fd, const struct statx *accounting);
