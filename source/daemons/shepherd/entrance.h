/* Waiting at a port for the one client that has the key. Strangers can neither take its place nor keep it out by saying
 * nothing. */
#pragma once

#include "stream/stream.h"

struct entrance {
    int listener; /* it is closed */
    const struct buf *key;
    int alarm;        /* the wait ends when this can be read; -1 for none */
    unsigned seconds; /* or after this; 0 for no limit */
};

/* A client, and what its first record has said. */
struct client {
    struct stream stream;
    uint32_t size, features; /* as in RECORD_HELLO */
};

bool entrance_await(struct entrance entrance, struct client *ret);
/* Sends the text to the client's standard error unless it is NULL, then the exit status; and closes. */
void client_dismiss(struct client *client, const char *text, uint32_t status, int patience_msec);
