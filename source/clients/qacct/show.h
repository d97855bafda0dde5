/* One accounting record, as qacct -j prints it. */
#pragma once

#include "acct/record.h"

/* `end_reason` may be NULL. */
void show_record(char *const fields[ACCT_FIELD_COUNT], const char *end_reason);
