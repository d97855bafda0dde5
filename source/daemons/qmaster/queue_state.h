/* Which queue instances are disabled, suspended or in error. */
#pragma once

#include "master.h"

struct sched_hooks queue_state_hooks(struct master *master);
/* Only the bits of INSTANCE_SET_STATES count. */
void queue_state_set(struct master *master, struct instance *instance, uint32_t state);
/* Applies initial_state, for a host whose execd has started. */
void queue_states_start_over(struct master *master, const char *host);
void queue_state_fail(struct master *master, struct instance *instance, const char *error);
/* Why the instance is in error, or NULL. */
const char *queue_state_error(const struct master *master, const struct instance *instance);
int queue_states_load(struct master *master, struct error *err);
