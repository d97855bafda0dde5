/* Closing a socket with unread input resets the connection, and the sender of too much would never read why. */
#pragma once

#include <event2/event.h>

/* Keeps a socket open that the caller is about to close, and drops what comes, for a few seconds. */
void socket_linger(struct event_base *loop, int fd);
