/* Budgets: what they have left, for the scheduler and for qquota; and the mail at 80 and 100 percent. */
#pragma once

#include "core/internal.h"

void budgets_init(struct core *core);
void budgets_free(struct core *core);
spool_reader budget_mail_read;
void budgets_loaded(struct core *core);
/* After each change to the catalog. */
void budgets_follow_object(struct core *core, enum kind kind, const char *name);
/* A new month or price must count at once, or a job could start on what the last month has left. */
void budgets_follow_clock(struct core *core);
void budgets_tick(struct core *core);
