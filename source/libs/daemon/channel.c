#include "daemon/channel.h"

#include "base/clock.h"
#include "daemon/tls.h"

#include <netdb.h>

/* All the larger frames that are still arriving may take this much together; a further one loses its connection. */
#define MOST_ARRIVING_BYTES (2048 * MIB)

static size_t arriving_bytes;

struct channel {
    struct bufferevent *stream;
    const struct channel_handlers *handlers;
    void *context;
    size_t reserved;
    unsigned other_version; /* of a frame that was refused for it, or 0 */
    bool paused, delivering, freed;
};

static bool reserve(struct channel *channel, size_t size)
{
    size = size > SMALL_FRAME_BYTES ? size : 0;
    if (size == channel->reserved)
        return true;
    if (arriving_bytes - channel->reserved + size > MOST_ARRIVING_BYTES)
        return false;
    arriving_bytes += size - channel->reserved;
    channel->reserved = size;
    bufferevent_setwatermark(channel->stream, EV_READ, 0, size + SMALL_FRAME_BYTES);
    return true;
}

/* Returns 1 after a message, 0 if more bytes are needed. */
static int deliver_one(struct channel *channel, struct error *err)
{
    struct evbuffer *input = bufferevent_get_input(channel->stream);
    struct frame frame;
    if (evbuffer_get_length(input) < FRAME_HEADER_BYTES)
        return 0;
    int rc = frame_parse_header((char *)evbuffer_pullup(input, FRAME_HEADER_BYTES), &frame, err);
    if (rc == -EPROTONOSUPPORT)
        channel->other_version = frame.version;
    if (rc < 0 || (channel->handlers->announced && channel->handlers->announced(channel->context, &frame, err) < 0))
        return -EPROTO;
    if (channel->paused)
        return 0;
    if (!reserve(channel, frame_size(&frame)))
        return error_set(err, -ENOBUFS, "more than %zu MiB of large messages are arriving at once",
                         MOST_ARRIVING_BYTES / MIB);
    if (evbuffer_get_length(input) < frame_size(&frame))
        return 0;

    frame_locate(&frame, (char *)evbuffer_pullup(input, (ev_ssize_t)frame_size(&frame)));
    void *message = frame_decode(&frame, err);
    if (!message)
        return -EBADMSG;
    channel->handlers->received(channel->context, &frame, message);
    message_free(frame.type, message);
    evbuffer_drain(input, frame_size(&frame));
    reserve(channel, 0);
    return 1;
}

static void on_readable(UNUSED struct bufferevent *stream, void *context)
{
    struct channel *channel = context;
    struct error err;
    int rc = 0;
    channel->delivering = true;
    while (!channel->paused && !channel->freed && (rc = deliver_one(channel, &err)) > 0)
        continue;
    channel->delivering = false;
    if (channel->freed)
        channel_free(channel);
    else if (rc < 0)
        channel->handlers->closed(channel->context, err.text);
}

static void on_written(UNUSED struct bufferevent *stream, void *context)
{
    struct channel *channel = context;
    if (channel->handlers->drained)
        channel->handlers->drained(channel->context);
}

static void on_event(struct bufferevent *stream, short what, void *context)
{
    struct channel *channel = context;
    bool left = (what & BEV_EVENT_EOF) || ((what & BEV_EVENT_ERROR) && (errno == EPIPE || errno == ECONNRESET));
    if (!(what & BEV_EVENT_CONNECTED))
        channel->handlers->closed(channel->context, left ? NULL : tls_failure(stream, what));
}

struct channel *channel_new(struct bufferevent *stream, const struct channel_handlers *handlers, void *context)
{
    struct channel *channel = xmalloc(sizeof *channel);
    *channel = (struct channel){ .stream = stream, .handlers = handlers, .context = context };
    bufferevent_setcb(stream, on_readable, on_written, on_event, channel);
    bufferevent_setwatermark(stream, EV_READ, 0, SMALL_FRAME_BYTES);
    bufferevent_set_max_single_write(stream, 256 * KIB);
    bufferevent_enable(stream, EV_READ);
    return channel;
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    channel->freed = true;
    if (channel->delivering)
        return;
    reserve(channel, 0);
    bufferevent_free(channel->stream);
    free(channel);
}

void channel_set_patience(struct channel *channel, uint64_t usec)
{
    struct timeval patience = { (time_t)(usec / USEC_PER_SEC), (suseconds_t)(usec % USEC_PER_SEC) };
    bufferevent_set_timeouts(channel->stream, usec ? &patience : NULL, NULL);
}

void channel_pause(struct channel *channel, bool paused)
{
    channel->paused = paused;
    if (!paused && evbuffer_get_length(bufferevent_get_input(channel->stream)))
        bufferevent_trigger(channel->stream, EV_READ, BEV_TRIG_DEFER_CALLBACKS);
}

void channel_resume(struct channel *channel)
{
    channel->paused = false;
    on_readable(channel->stream, channel);
}

char *channel_own_address(const struct channel *channel)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char text[NI_MAXHOST];
    if (getsockname(bufferevent_getfd(channel->stream), (struct sockaddr *)&address, &size) < 0 ||
        getnameinfo((struct sockaddr *)&address, size, text, sizeof text, NULL, 0, NI_NUMERICHOST) != 0)
        return NULL;
    return xstrdup(text);
}

struct evbuffer *channel_output(struct channel *channel)
{
    return bufferevent_get_output(channel->stream);
}

void channel_send(struct channel *channel, unsigned type, const void *message)
{
    evbuffer_add_frame(channel_output(channel), type, message, 0);
}

/* A command of another release gets a failure, and not an outage that it would wait out. */
void channel_refuse(struct channel *channel, const char *reason)
{
    AUTO(buf_free) struct buf frames = { 0 };
    if (!channel->other_version) {
        channel_send(channel, MSG_UNREACHABLE, &(struct note){ (char *)reason, 1 });
        return;
    }
    frame_encode(&frames, MSG_NOTE, &(struct note){ (char *)reason, 1 }, 0);
    frame_encode(&frames, MSG_DONE, NULL, 0);
    frame_set_version(frames.data, channel->other_version);
    frame_set_version(frames.data + frames.size - FRAME_HEADER_BYTES, channel->other_version);
    if (evbuffer_add(channel_output(channel), frames.data, frames.size) < 0)
        abort(); /* out of memory */
}

void evbuffer_add_frame(struct evbuffer *out, unsigned type, const void *message, size_t tail_size)
{
    AUTO(buf_free) struct buf frame = { 0 };
    buf_reserve(&frame, 256);
    frame_encode(&frame, type, message, tail_size);
    if (evbuffer_add(out, frame.data, frame.size) < 0)
        abort(); /* out of memory */
}
