/* Frames over a plain or a TLS stream. */
#pragma once

#include "daemon/socket.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>

struct channel;

struct channel_handlers {
    /* The message and the frame last until this returns; it may move members out of the message. */
    void (*received)(void *context, const struct frame *frame, void *message);
    /* The owner must free the channel. `reason` is NULL if the peer simply left. */
    void (*closed)(void *context, const char *reason);
    void (*drained)(void *context); /* all output has left; optional */
    /* Sees the header of each frame, perhaps more than once, before the rest is read. A failure closes the channel,
     * and a pause holds the frame back. Optional. */
    int (*announced)(void *context, const struct frame *frame, struct error *err);
};

/* A channel reads this much ahead; a larger frame takes memory as it arrives. */
#define SMALL_FRAME_BYTES (64 * KIB)

/* Takes the stream. */
struct channel *channel_new(struct bufferevent *stream, const struct channel_handlers *handlers, void *context);
/* Safe within a handler. */
void channel_free(struct channel *channel);
/* Closes the channel after that much silence; 0 for never. */
void channel_set_patience(struct channel *channel, uint64_t usec);
/* While paused, no message is delivered and little is read, but a close is still noticed. */
void channel_pause(struct channel *channel, bool paused);
/* Ends a pause, and delivers what has arrived before it returns. Not for handlers. */
void channel_resume(struct channel *channel);
/* The numeric address of this end, which the caller frees; NULL if it is not known. */
char *channel_own_address(const struct channel *channel);
struct evbuffer *channel_output(struct channel *channel);
void channel_send(struct channel *channel, unsigned type, const void *message);

/* Says why the connection is about to be closed, in frames that the other side can read. */
void channel_refuse(struct channel *channel, const char *reason);
void evbuffer_add_frame(struct evbuffer *out, unsigned type, const void *message, size_t tail_size);
