/* A quick hash, for tables in memory. It may change with any release. */
#pragma once

#include "base/core.h"

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    unsigned __int128 product =
        (unsigned __int128)(hash ^ number ^ UINT64_C(0xa0761d6478bd642f)) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The words overlap where the size is no multiple of theirs. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t word = 0;
    uint32_t first, last;
    for (size_t at = 0; at + 8 < size; at += 8) {
        memcpy(&word, bytes + at, 8);
        hash = hash_number(hash, word);
    }
    if (size >= 8) {
        memcpy(&word, bytes + size - 8, 8);
    } else if (size >= 4) {
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + size - 4, 4);
        word = (uint64_t)first << 32 | last;
    } else if (size) {
        word = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
    }
    return hash_number(hash_number(hash, word), size);
}
