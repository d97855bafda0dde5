/* How a run ended, in one word. */
#pragma once

#include "base/core.h"

/* The numbers reach the disk. */
enum end_state {
    END_COMPLETED,
    END_FAILED,
    END_TIMEOUT,
    END_MEMORY,
    END_DELETED,
    END_LOST,
    END_PREEMPTED,
    END_STATE_COUNT
};

/* From an accounting record's `failed` and `exit_status`, whether it has deleted_by, and its end_reason or NULL. */
enum end_state end_state_of(uint32_t failed, uint32_t exit_status, bool deleted, const char *reason);
const char *end_state_name(enum end_state state);
/* Parses a comma list of names, in any case, into the bits 1 << state. */
int end_states_parse(const char *list, unsigned *ret_mask, struct error *err);

/* Where the limit that the reason blames begins in it, as in "h_rt=60"; NULL if it blames none. */
const char *end_reason_limit(const char *reason);
