/* One file of an index: what a fixed range of blocks of an accounting file holds. It never changes. */
#pragma once

#include "acct/scan.h"

/* The times of the records of a block, or of a segment. */
struct zone {
    uint32_t least_start, most_start, least_end, most_end; /* the most are 0 if no record has a time */
    uint32_t has_zero;                                     /* a start or an end that stands for never */
};

struct segment_place {
    uint64_t generation; /* see seal.h */
    uint32_t first, blocks;
};

struct segment_head {
    uint64_t signature;
    struct segment_place place;
    uint64_t end_checksum; /* of the bytes before the end of the range: a crash may take back what was indexed */
    uint32_t least_job, most_job;
    struct zone zone;
    uint64_t entries;
    struct acct_damage damage, jobless; /* as in a scan */
};

#define SEGMENT_PAGE_BYTES 1024

struct segment {
    int fd;
    struct segment_place place;
    struct segment_head head;
    uint64_t cached_page; /* counted from 1 */
    char page[SEGMENT_PAGE_BYTES];
};

/* Fails with -ENOENT if there is none, and with -EBADMSG if it is damaged or out of date.
 * *ret is to be closed after a failure too. */
int segment_open(struct segment *ret, int directory, const struct acct_input *input, struct segment_place place);
void segment_close(struct segment *segment);
/* Appends the blocks that may have records within the bounds. After a failure it has appended nothing.
 * Fails with -EILSEQ if a damaged line is of the job that is wanted: only a scan can tell its number. */
int segment_choose(struct segment *segment, const struct acct_bounds *bounds, struct ids *chosen);

/* Reads the range, with the threads and the progress of `like`. Fails with -EAGAIN if its last line is unfinished. */
int segment_make(int directory, struct acct_input *input, struct segment_place place, const struct acct_scan *like,
                 struct error *err);
void segment_remove(int directory, uint32_t first, uint32_t blocks);
