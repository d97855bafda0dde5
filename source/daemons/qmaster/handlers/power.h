/* POWER_OFF_PROGRAM and POWER_ON_PROGRAM. Each runs only once its hosts' new states are on disk. */
#pragma once

#include "net/peer.h"

/* For struct core_output. */
void power_post(const char *program, const struct strv *hosts, bool on, void *context);
bool power_can_run(const char *program, void *context);
/* Just before a commit begins, and so after the last has succeeded. */
void power_seal(struct master *master);
/* An advance reservation takes hosts that are off if the others have no room for it. */
request_handler handle_reserve_with_power;
