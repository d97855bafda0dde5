/* A thread for whatever may block. It does its chores in order, and reports each back on the event loop. */
#pragma once

#include "base/core.h"

#include <event2/event.h>

struct worker *worker_new(struct event_base *loop);
/* work() runs on the thread; done(), if given, then runs on the loop. */
void worker_post(struct worker *worker, void (*work)(void *chore), void (*done)(void *chore), void *chore);
/* Chores whose done() is still to come. */
unsigned worker_backlog(const struct worker *worker);
/* Blocks until there are none. */
void worker_finish(struct worker *worker);
/* The same, but no longer than that. */
void worker_finish_within(struct worker *worker, uint64_t patience_usec);
