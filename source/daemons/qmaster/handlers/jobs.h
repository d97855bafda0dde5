/* Requests that the core takes as they are: submissions, actions and advance reservations. */
#pragma once

#include "net/peer.h"

request_handler handle_submit, handle_action, handle_reserve, handle_standing;

/* For struct core_output. The client is a peer. */
void client_reply(void *client, unsigned status, const struct reason *reason);
void client_accepted(void *client, uint32_t job);
void client_finished(void *client);
/* Turns an idempotency key into one that no other user can come by. */
void submit_settle_key(const struct peer *peer, struct submit_request *request);
