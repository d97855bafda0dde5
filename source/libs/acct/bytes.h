/* Looking at 16 bytes of a line at once. */
#pragma once

#include "base/core.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef unsigned char bytes16 __attribute__((vector_size(16)));

static inline bytes16 load(const char *text)
{
    bytes16 bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

/* One bit for each byte of the result of a comparison. */
static inline uint64_t bits_of(bytes16 flags)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t bits = 0;
    for (int i = 0; i < 16; i++)
        bits |= (uint64_t)(flags[i] & 1) << i;
    return bits;
#endif
}
