/* Switching idle hosts off, and on again. */
#pragma once

#include "core/host.h"

/* After the host has registered. */
void power_note_registration(struct core *core, struct host_state *state);
/* For each second. */
void power_tick(struct core *core);
