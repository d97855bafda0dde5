/* Hosts that qmaster keeps closed. Each of their queue instances is then disabled, whatever a person has set. */
#pragma once

#include "core/host.h"

void closure_save(struct core *core, struct host_state *state);
/* Closes or opens the host, as its state now says. */
void closure_apply(struct core *core, struct host_state *state);
/* Does both, and notes the action in the history and the log. `who` and `detail` may be NULL. */
void closure_change(struct core *core, struct host_state *state, const struct identity *who, const char *action,
                    const char *detail);
/* Logs it, and has it mailed to the administrator. */
void closure_alert(struct core *core, const struct host_state *state, const char *format, ...) PRINTF(3, 4);
/* Fills a set with the hosts of the advance reservations that have begun, or will within that time. */
void closures_list_reserved(const struct core *core, double seconds, struct map *ret);
/* For each second: forgets the states of deleted hosts. */
void closures_tick(struct core *core);
spool_reader host_record_read;
