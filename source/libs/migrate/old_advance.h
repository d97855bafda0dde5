/* An advance reservation, from what qrstat -ar prints. Its XML would not do: 8.1.9 escapes nothing there. */
#pragma once

#include "model/reservation.h"

/* The owner has only a name. `lost` gets the keys that have no counterpart. A failure says why it cannot come. */
int old_advance_read(const char *text, struct reservation *ret, struct strv *lost, struct error *err);
