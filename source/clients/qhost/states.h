/* qhost -state: the hosts that are not fully in service, with why and what still runs there. */
#pragma once

#include "client/status.h"

/* The status has the hosts' closures, and all running jobs. */
void states_print(const struct status *status, bool as_json);
