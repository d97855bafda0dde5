#include "spool/checksum.h"

#include <zlib.h>

static uint32_t checksum_of(const struct spool_key *key, const void *data, size_t size)
{
    unsigned long of_key = crc32_z(0, key->bytes, key->size);
    return (uint32_t)(size ? crc32_z(of_key, data, size) : of_key);
}

void checksum_prepend(const struct spool_key *key, const void *data, size_t size, struct buf *out)
{
    uint32_t checksum = checksum_of(key, data, size);
    buf_resize(out, 0);
    buf_append(out, &checksum, sizeof checksum);
    buf_append(out, data, size);
}

bool checksum_fits(const struct spool_key *key, const void *value, size_t size)
{
    if (size < CHECKSUM_BYTES)
        return false;
    uint32_t checksum = checksum_of(key, (const char *)value + CHECKSUM_BYTES, size - CHECKSUM_BYTES);
    return memcmp(value, &checksum, sizeof checksum) == 0;
}

void totals_count(struct totals *totals, const void *value, int sign)
{
    uint32_t checksum;
    memcpy(&checksum, value, sizeof checksum);
    totals->records += (uint64_t)(int64_t)sign;
    totals->sum += (uint64_t)((int64_t)sign * checksum);
}

bool totals_read(const struct spool_key *key, const void *value, size_t size, struct totals *ret)
{
    if (size != CHECKSUM_BYTES + sizeof *ret || !checksum_fits(key, value, size))
        return false;
    memcpy(ret, (const char *)value + CHECKSUM_BYTES, sizeof *ret);
    return true;
}
