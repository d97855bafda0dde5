/* How the run of a record ended, also where the record gives no reason. */
#pragma once

#include "acct/line.h"
#include "model/end_state.h"

struct acct_ending {
    enum end_state state;
    char *reason; /* NULL if the exit status says it all */
};

/* `reason` and `deleted_by` are those of the record or of its companion; NULL or empty for none. */
struct acct_ending acct_ending_of(const struct acct_line *line, const char *reason, const char *deleted_by);
void acct_ending_clear(struct acct_ending *ending);
