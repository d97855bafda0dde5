/* Signing in to sge_webd: its address, the tokens, and what a connection may do that has shown one. */
#pragma once

#include "net/peer.h"

request_handler handle_token, handle_web_address;
/* For each request of a connection that has presented a token. */
int token_check_request(const struct peer *peer, unsigned type, const void *message, struct error *err);
void token_leave(struct peer *peer);
