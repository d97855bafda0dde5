/* Passing the requests of model/attach.h on to the host, and its answers back. */
#pragma once

#include "net/peer.h"

request_handler handle_attach, handle_attached;

/* An execd of an earlier release would hang up on such a request. */
void attach_spare_host(struct peer *execd);
/* Comes before the run's go, so that a qlog -f which has waited for it misses not even the shortest. */
void attach_before_start(struct peer *execd, uint64_t run);
void attach_leave(struct peer *peer);
