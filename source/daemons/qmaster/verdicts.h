/* Whether jobs that have ended succeeded, for -hold_jid_ok. It takes two bits a job, for the last four million. */
#pragma once

#include "master.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_SUCCESS, VERDICT_FAILURE };

enum verdict verdict_of(const struct master *master, uint32_t job);
void verdict_set(struct master *master, uint32_t job, enum verdict verdict);
void verdicts_flush(struct master *master);
int verdicts_load(struct master *master, struct error *err);
