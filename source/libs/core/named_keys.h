/* The idempotency keys of the API. Unlike a receipt, one lasts for a day, and is bound to what was submitted. */
#pragma once

#include "core/internal.h"

void named_key_add(struct core *core, const struct buf *key, uint32_t job);
uint32_t named_key_job(const struct core *core, const struct buf *key);
/* Whether it came with another submission before. */
bool named_key_is_reused(const struct core *core, const struct buf *key);
spool_reader named_key_read;
/* Drops one that is too old, or too many; false if there is none. */
bool named_keys_work(struct core *core);
void named_keys_free(struct core *core);
