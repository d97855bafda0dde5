/* A daemon's sockets, before they carry a channel. */
#pragma once

#include "wire/frame.h"
#include "wire/messages.h"

#include <event2/bufferevent.h>

/* For a connection that is new, and so has room for a short message. */
int socket_send(int fd, unsigned type, const void *message);
/* Says why to a client, and closes the socket. */
void socket_refuse(int fd, const char *format, ...) PRINTF(2, 3);
/* Small messages leave at once, and a peer that vanished is noticed within two minutes. */
void socket_tune(int fd);

/* A plain stream, which takes the socket. */
struct bufferevent *stream_from_socket(struct event_base *loop, int fd);
