/* What a run's accounting record says that it held, and when it was suspended. */
#pragma once

#include "core/internal.h"

/* When it is booked, and after each change of its request. */
void granted_note(const struct core *core, struct run *run);
/* Returns whether its record has changed. */
bool granted_note_suspension(const struct core *core, struct run *run);
/* Cuts the suspensions down to the time that its CPU time leaves room for. */
void granted_note_end(struct run *run, const struct run_report *report);
