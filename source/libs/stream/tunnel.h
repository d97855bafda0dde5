/* Further connections within a stream: those of X11 clients. Both ends are alike, and each connection has a window of
 * its own, so one that stalls holds up nothing else. */
#pragma once

#include "stream/stream.h"

#include <poll.h>

#define TUNNEL_MOST 128

/* An X11 client's first bytes, after which come the name and the data of its authorization, padded to four bytes. */
#define X11_HEAD_BYTES 12
#define X11_COOKIE_NAME "MIT-MAGIC-COOKIE-1"
#define X11_COOKIE_BYTES 16
#define X11_SETUP_BYTES (X11_HEAD_BYTES + 20 + X11_COOKIE_BYTES)
#define X11_FIRST_PORT 6000

struct passage {
    uint32_t id;
    int fd;
    struct buf unwritten;
    size_t in_flight;
    bool closing; /* the other end has closed, and this follows once all is written */
};

/* A zeroed one is empty. */
struct tunnel {
    struct passage passages[TUNNEL_MOST];
    size_t count;
};

/* Takes the socket. If that is negative or there is no room, the other end is told that it has closed. */
void tunnel_add(struct tunnel *tunnel, struct stream *stream, uint32_t id, int fd);
/* Puts a record of a passage: its id, and then the data. */
void tunnel_put(struct stream *stream, enum record_type type, uint32_t id, const void *data, size_t size);
/* For RECORD_PASSAGE and RECORD_PASSED. */
void tunnel_hear(struct tunnel *tunnel, const struct record *record);
/* The first fills in what to poll, and says how many. Nothing may change the tunnel until the second has had them. */
size_t tunnel_sources(const struct tunnel *tunnel, struct pollfd *ret);
void tunnel_serve(struct tunnel *tunnel, struct stream *stream, const struct pollfd *sources);
void tunnel_close(struct tunnel *tunnel);

/* What a client with that head sends first if it has the cookie, or with NULL if it has none. Returns the size. */
size_t x11_setup(const unsigned char *head, const unsigned char *cookie, unsigned char ret[X11_SETUP_BYTES]);
