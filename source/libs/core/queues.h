/* Which queue instances are disabled, suspended or in error. */
#pragma once

#include "core/internal.h"

/* For struct sched_hooks. */
uint32_t queue_instance_added(const struct instance *instance, void *context);
void queue_instance_removed(const struct instance *instance, void *context);
/* Only the bits of INSTANCE_SET_STATES count. */
void queue_state_set(struct core *core, struct instance *instance, uint32_t state);
/* Applies initial_state, for a host whose execd has started. */
void queue_states_start_over(struct core *core, const char *host);
void queue_state_fail(struct core *core, struct instance *instance, const char *error);
/* Disables queue@host, which need not exist yet. Says whether that is a change. */
bool queue_import_disabled(struct core *core, const char *name, bool verify_only);
spool_reader queue_state_read;
