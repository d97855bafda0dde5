/* One accounting record, as qacct -j prints it. */
#pragma once

#include "reasons.h"
#include "table.h"

void show_record(const struct acct_line *record, const struct extras *extras);
void show_columns(struct table *table);
void show_row(struct table *table, const struct acct_line *record, const struct extras *extras);
