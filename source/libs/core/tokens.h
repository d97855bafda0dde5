/* The tokens of sge_webd, by the digests of their secrets. */
#pragma once

#include "core/internal.h"

spool_reader token_read;
void tokens_expire(struct core *core);
void tokens_drop_all(struct core *core);
void tokens_free(struct core *core);
