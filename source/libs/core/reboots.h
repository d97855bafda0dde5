/* qmod -reboot: closing hosts, having each rebooted in its turn, and opening it when it is back. */
#pragma once

#include "core/host.h"

/* As core_act(), for VERB_REBOOT and VERB_CANCEL_REBOOT. */
struct operation *reboot_action_begin(struct core *core, struct caller caller, struct action *action);
/* After the host has registered. `last_reboot` is as in struct registration. */
void reboot_note_registration(struct core *core, struct host_state *state, uint64_t last_reboot);
/* For each second. */
void reboots_tick(struct core *core);
