/* The connections of DRMAA sessions. The core keeps how each task ended until a client has reaped it, so a session
 * outlives its connection, its program and qmaster. */
#pragma once

#include "net/peer.h"

void sessions_observe(struct master *master, const struct core_event *event);
request_handler handle_session;
/* Returns whether its request was open. */
bool listener_leave(struct peer *peer);
