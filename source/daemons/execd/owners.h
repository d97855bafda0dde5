/* What is known of users is forgotten every few seconds, and at once when the host's own account files change. */
#pragma once

#include "execd.h"

/* Looking a user up costs as much as the rest of a start, so what a shepherd found is kept for the next. */
void owner_recall(struct execd *execd, const char *user, struct buf *out);
/* Takes `packed`, from a run that was launched at that time. */
void owner_remember(struct execd *execd, uint64_t launched_usec, struct buf *packed);
