/* Switching idle hosts off, and on again. */
#pragma once

#include "core/host.h"

/* After the host has registered. */
void power_note_registration(struct core *core, struct host_state *state);
/* A person wants it back. Says whether it had failed to come up, and is tried again. */
bool power_retry(struct core *core, struct host_state *state);
/* For each second. */
void power_tick(struct core *core);
