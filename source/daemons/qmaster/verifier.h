/* The server JSV. It runs on a worker, one job at a time, so that it can stall nothing but submissions. */
#pragma once

#include "peer.h"

/* Gets the job after the JSV has let it through, and returns as a request handler does. */
typedef int verified_handler(struct peer *peer, struct submit_request *request, const struct buf *script, uint32_t id,
                             struct error *err);

/* Takes the members of the request, and finishes the peer's request later. */
int verifier_post(struct peer *peer, struct submit_request *request, const struct frame *frame, verified_handler *then,
                  struct error *err);
