/* qquota -budget. */
#pragma once

#include "client/markup.h"
#include "client/status.h"

int print_budgets(struct session *session, struct query *query, enum format format, struct error *err);
