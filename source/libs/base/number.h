/* Numbers, sizes and durations as Grid Engine writes them. A parser says whether the whole text was valid. */
#pragma once

#include "base/buf.h"

#include <math.h>

bool parse_u32(const char *text, uint32_t *ret);
bool parse_i32(const char *text, int32_t *ret);
bool parse_double(const char *text, double *ret);
/* true, false, 1 or 0, in any case. */
bool parse_bool(const char *text, bool *ret);
/* A number with an optional k, m, g or t (powers of 1000) or K, M, G or T (powers of 1024); or INFINITY.
 * GB, GiB and their kin are powers of 1024, in any case. */
bool parse_size(const char *text, double *ret);
/* 4GB becomes 4G, for programs that read it as Grid Engine wrote it. Any other text is copied. */
char *size_with_classic_unit(const char *text);
/* Seconds; hours:minutes:seconds in which an empty part is 0, also after days: or days-; such as 2d, 1h30min or 90s;
 * or INFINITY. 30m is 30 million seconds, as in Grid Engine. */
bool parse_duration(const char *text, double *ret_seconds);
/* What Grid Engine takes for a number of any type: a size, hours:minutes:seconds, true or false. */
bool parse_quantity(const char *text, double *ret);

/* Such as 1.500G. */
void format_size(struct buf *out, double bytes, int decimals);
/* [days:]hh:mm:ss */
void format_duration(struct buf *out, double seconds);
