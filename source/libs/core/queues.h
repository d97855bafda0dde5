/* Which queue instances are disabled, suspended or in error. */
#pragma once

#include "core/internal.h"

/* For struct sched_hooks. */
uint32_t queue_instance_added(const struct instance *instance, void *context);
void queue_instance_removed(const struct instance *instance, void *context);
/* The bits of INSTANCE_SET_STATES that the instance has of its own; and those with what it has from a closed host. */
uint32_t queue_own_state(const struct core *core, const struct instance *instance);
uint32_t queue_set_states(const struct core *core, const struct instance *instance);
/* Sets or clears one of its own, and notes that in the history. `who` and `detail` may be NULL. */
void queue_state_change(struct core *core, struct instance *instance, uint32_t bit, bool set,
                        const struct identity *who, const char *detail);
/* With the action's reason and time. The first says whether that changes one that is disabled already. */
bool queue_disabling_is_news(const struct core *core, const struct instance *instance, const struct action *action);
void queue_disable(struct core *core, struct instance *instance, const struct identity *who,
                   const struct action *action);
/* For each second: enables those whose time has come. */
void queue_states_tick(struct core *core);
/* After the host was closed or opened. */
void queue_states_follow_host(struct core *core, const char *host);
/* Applies initial_state, for a host whose execd has started. */
void queue_states_start_over(struct core *core, const char *host);
void queue_state_fail(struct core *core, struct instance *instance, const char *error);
/* Disables queue@host, which need not exist yet. Says whether that is a change. */
bool queue_import_disabled(struct core *core, const char *name, bool verify_only);
spool_reader queue_state_read;
