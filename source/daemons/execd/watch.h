/* Watching a run's shepherd, until there is a result. */
#pragma once

#include "task.h"

/* Starts a shepherd. `streams` is -1 for a run without. */
int watch_spawn(struct task *task, int streams, struct error *err);
/* Takes the connection. */
void watch_shepherd(struct task *task, int connection);
/* For a run whose shepherd is gone. Without a result, a second one takes over: it begins the run if the first never
 * did, and else cleans up. */
void watch_conclude(struct task *task);
