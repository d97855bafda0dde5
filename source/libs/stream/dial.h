/* Connecting to the port of a stream on an execution host. */
#pragma once

#include "base/core.h"

/* `address` is the host's as qmaster sees it, or NULL. Returns a socket; or -ECONNRESET if nobody listens any more. */
int stream_dial(const char *host, const char *address, uint32_t port, const char *own_host, struct error *err);
/* The same by one name or address. */
int tcp_dial(const char *host, uint32_t port, time_t seconds, struct error *err);
