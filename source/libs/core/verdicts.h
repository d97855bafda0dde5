/* Whether jobs that have ended succeeded. This outlasts the rest of their history: two bits a job, for four million. */
#pragma once

#include "core/internal.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_SUCCESS, VERDICT_FAILURE, VERDICT_FORGOTTEN };

enum verdict verdict_of(const struct core *core, uint32_t job);
void verdict_set(struct core *core, uint32_t job, enum verdict verdict);
void verdicts_flush(struct core *core);
spool_reader verdicts_read;
void verdicts_free(struct core *core);
