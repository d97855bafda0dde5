/* Quotas and budgets as JSON. */
#pragma once

#include "client/status.h"

void view_quota(struct json_writer *json, const struct quota_row *row);
int64_t budget_cents_left(const struct budget_row *row);
/* A whole document. */
void view_budgets(const struct vec *rows, struct buf *out);
