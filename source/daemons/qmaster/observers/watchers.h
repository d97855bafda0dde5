/* Clients that wait for a job (-sync, -now and qrsh), or for a task of qrsh -inherit to listen. */
#pragma once

#include "net/peer.h"

void watchers_observe(struct master *master, const struct core_event *event);
request_handler handle_watch, handle_task;
/* Returns whether its request was open. */
bool watcher_leave(struct peer *peer);
