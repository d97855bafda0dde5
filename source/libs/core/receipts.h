/* The keys of recent submissions. A client that never got its answer sends the job again, and gets the same number. */
#pragma once

#include "core/internal.h"

void receipt_add(struct core *core, const struct buf *key, uint32_t job);
spool_reader receipt_read;
/* False if none was due. */
bool receipts_work(struct core *core);
void receipts_free(struct core *core);
