/* The index of an accounting file FILE is the directory FILE.index. It only ever narrows a scan: whatever it lacks,
 * or cannot vouch for, is read. The file's owner and root keep it up. */
#pragma once

#include "acct/scan.h"

/* The smallest part of a file that is indexed. */
#define ACCT_INDEX_STEP_BYTES (4 * ACCT_BLOCK_BYTES)

/* Scans a file, by its index where that saves work. Fails with -ENOENT if there is no such file. */
int acct_scan_file(struct acct_scan *scan, const char *path, struct error *err);
/* Makes the index, or catches up with the file. `threads` is as in a scan. Fails with -EAGAIN if another
 * program keeps changing the file. */
int acct_index_update(const char *path, unsigned threads, bool progress, struct error *err);
