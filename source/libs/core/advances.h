/* Advance reservations: qrsub and qrdel, and their beginning and end. */
#pragma once

#include "core/internal.h"

/* Fails if the queue, so changed, would no longer hold what is reserved in it. */
int advances_check_queue(const struct core *core, const struct queue *changed, struct error *err);
/* Grants what another cluster has granted. Its id is free. */
int advance_import(struct core *core, const struct identity *who, const struct reservation *old, struct error *err);
void advances_tick(struct core *core);
spool_reader advance_read;
void advances_free(struct core *core);
