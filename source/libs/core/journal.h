/* The latest events that people care for, in memory. Only their count is spooled, so a reader knows what it has missed.
 */
#pragma once

#include "core/internal.h"

void journal_note(struct core *core, const struct core_event *event);
void journal_free(struct core *core);
