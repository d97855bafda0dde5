/* How shadows tell commands that a takeover can be expected: by a file in `common`, which every host sees. */
#pragma once

#include "wire/cell.h"

#define STANDBY_MOST_SECONDS 600

/* For a shadow, every second or so: if qmaster fails now, a new one is worth that many seconds of waiting. */
int standby_announce(const struct cell *cell, uint32_t seconds, struct error *err);
void standby_withdraw(const struct cell *cell);
/* Those seconds; 0 if no shadow stands by, or qmaster was stopped on purpose. */
uint32_t standby_seconds(const struct cell *cell);
bool cell_was_stopped_on_purpose(const struct cell *cell);
