/* The users, projects and departments that have jobs. */
#pragma once

#include "sched/state.h"

struct holder *holder_get(struct sched *sched, enum holder_kind kind, const char *name);
void holders_free(struct sched *sched);
