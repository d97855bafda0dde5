/* What happens to all jobs, for qevent. Events are not spooled: a subscriber gets those of its connection's time. */
#pragma once

#include "net/peer.h"

void subscribers_observe(struct master *master, const struct core_event *event);
request_handler handle_subscribe;
/* Returns whether its request was open. */
bool subscriber_leave(struct peer *peer);
