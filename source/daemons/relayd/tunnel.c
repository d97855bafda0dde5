#include "tunnel.h"

#include "base/text.h"

#define MOST_BUFFERED_BYTES (256 * KIB)

static struct bufferevent *other_end(const struct tunnel *tunnel, const struct bufferevent *stream)
{
    return stream == tunnel->client ? tunnel->master : tunnel->client;
}

static void on_readable(struct bufferevent *stream, void *context)
{
    struct evbuffer *output = bufferevent_get_output(other_end(context, stream));
    evbuffer_add_buffer(output, bufferevent_get_input(stream));
    if (evbuffer_get_length(output) >= MOST_BUFFERED_BYTES)
        bufferevent_disable(stream, EV_READ);
}

static void on_drained(struct bufferevent *stream, void *context)
{
    bufferevent_enable(other_end(context, stream), EV_READ);
}

/* The tunnel goes with its last end. */
static void drop_end(struct bufferevent *stream, void *context)
{
    struct tunnel *tunnel = context;
    *(stream == tunnel->client ? &tunnel->client : &tunnel->master) = NULL;
    bufferevent_free(stream);
    if (tunnel->client || tunnel->master)
        return;
    if (tunnel->relay->for_one_client)
        event_base_loopexit(tunnel->relay->loop, NULL);
    LIST_REMOVE(tunnel, link);
    counter_add(&tunnel->relay->connections, tunnel->user, -1);
    object_free(&identity_type, tunnel->who);
    free(tunnel->user);
    free(tunnel->host);
    free(tunnel);
}

static void on_parting_failed(struct bufferevent *stream, UNUSED short what, void *context)
{
    drop_end(stream, context);
}

/* Drops the last end once its output has left. */
static void part(struct tunnel *tunnel, struct bufferevent *stream)
{
    if (evbuffer_get_length(bufferevent_get_output(stream)) == 0) {
        drop_end(stream, tunnel);
        return;
    }
    bufferevent_disable(stream, EV_READ);
    bufferevent_set_timeouts(stream, NULL, &(struct timeval){ .tv_sec = PARTING_SECONDS });
    bufferevent_setcb(stream, NULL, drop_end, on_parting_failed, tunnel);
}

static void on_event(struct bufferevent *stream, short what, void *context)
{
    struct bufferevent *other = other_end(context, stream);
    if (what & BEV_EVENT_CONNECTED)
        return;
    on_readable(stream, context);
    drop_end(stream, context);
    part(context, other);
}

struct tunnel *tunnel_new(struct relay *relay, int fd, const char *user)
{
    struct tunnel *tunnel = xmalloc(sizeof *tunnel);
    *tunnel = (struct tunnel){ .relay = relay, .user = xstrdup(user), .client = stream_from_socket(relay->loop, fd) };
    LIST_INSERT_HEAD(&relay->tunnels, tunnel, link);
    counter_add(&relay->connections, user, 1);
    return tunnel;
}

void tunnel_join(struct tunnel *tunnel, struct bufferevent *master, const char *host)
{
    tunnel->host = xstrdup(host);
    struct bufferevent *ends[] = { tunnel->client, tunnel->master = master };
    for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
        bufferevent_setcb(ends[i], on_readable, on_drained, on_event, tunnel);
        bufferevent_enable(ends[i], EV_READ);
    }
}

void tunnel_refuse(struct tunnel *tunnel, const char *reason, bool no_master)
{
    evbuffer_add_frame(bufferevent_get_output(tunnel->client), MSG_UNREACHABLE,
                       &(struct note){ (char *)reason, no_master ? NOTE_NO_MASTER : 1 }, 0);
    part(tunnel, tunnel->client);
}

void tunnels_follow(const char *host, void *context)
{
    for (struct tunnel *tunnel = LIST_FIRST(&((struct relay *)context)->tunnels), *next; tunnel; tunnel = next) {
        next = LIST_NEXT(tunnel, link);
        if (tunnel->client && tunnel->master && !streq(tunnel->host, host))
            on_event(tunnel->master, BEV_EVENT_EOF, tunnel);
    }
}
