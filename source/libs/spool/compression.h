/* zlib streams, for records that repeat themselves. */
#pragma once

#include "base/buf.h"

/* Both append to `out`. */
void record_compress(const struct buf *plain, struct buf *out);
int record_uncompress(const struct buf *compressed, struct buf *out, struct error *err);
