/* What makes a record, and all of them together, checkable.
 *
 * A stored value is a CRC-32 of the key and the data, and then the data. The record of totals changes in each commit,
 * and shows a record that is missing, old or left over. Only the record of the format is stored bare, so that every
 * release can read it. */
#pragma once

#include "spool/spool.h"

#define CHECKSUM_BYTES sizeof(uint32_t)
#define SPOOL_PAGE_BYTES 4096

struct totals {
    uint64_t commit;
    uint64_t records, sum; /* of the checksums */
    uint64_t last_job;
};

/* Replaces what *out holds. */
void checksum_prepend(const struct spool_key *key, const void *data, size_t size, struct buf *out);
/* Whether a stored value fits its key. Its data follows CHECKSUM_BYTES. */
bool checksum_fits(const struct spool_key *key, const void *value, size_t size);
/* Adds a stored value to the totals, or with -1 takes it off. */
void totals_count(struct totals *totals, const void *value, int sign);
bool totals_read(const struct spool_key *key, const void *value, size_t size, struct totals *ret);
