/* The keys of recent submissions. A client that never got its answer sends the job again, and gets the same number. */
#pragma once

#include "master.h"

void receipt_add(struct master *master, const struct buf *key, uint32_t job);
/* The job, or 0. */
uint32_t receipt_find(const struct master *master, const struct buf *key);
int receipts_load(struct master *master, struct error *err);
void receipts_expire(struct master *master);
