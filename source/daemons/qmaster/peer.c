#include "peer.h"

#include "daemon/tls.h"
#include "daemon/whois.h"
#include "events.h"
#include "execds.h"
#include "sessions.h"
#include "watch.h"

#include <stdarg.h>

#define SLICE_BYTES (128 * KIB)
#define STRANGER_PATIENCE_USEC (30 * USEC_PER_SEC)
#define GOODBYE_TURNS 4
#define MOST_STRANGERS 4096

static void on_received(void *context, const struct frame *frame, void *message)
{
    request_handle(context, frame, message);
}

static void on_closed(void *context, const char *reason)
{
    struct peer *peer = context;
    if (reason)
        log_warning("dropped a connection from %s: %s", text_or(peer->who.host, "an unknown host"), reason);
    peer_close(peer);
}

static void advance(struct peer *peer)
{
    if (peer->answer->advance(peer->answer, peer))
        return;
    peer->answer->free(peer->answer);
    peer->answer = NULL;
    peer_finish(peer);
}

static void on_drained(void *context)
{
    struct peer *peer = context;
    if (peer->holding)
        return;
    if (peer->answer) {
        advance(peer);
    } else if (peer->answered) {
        peer->answered = false;
        channel_pause(peer->channel, false);
    }
}

static struct peer *peer_new(struct master *master, struct bufferevent *stream, enum role role)
{
    static const struct channel_handlers handlers = { on_received, on_closed, on_drained };
    struct peer *peer = xmalloc(sizeof *peer);
    *peer = (struct peer){ .master = master, .role = role, .open = evbuffer_new(), .sealed = evbuffer_new() };
    if (!peer->open || !peer->sealed)
        abort(); /* out of memory */
    peer->channel = channel_new(stream, &handlers, peer);
    master->peer_count++;
    return peer;
}

struct arrival {
    struct master *master;
    int fd;
};

static void on_identified(const struct identity *who, const char *failure, void *context)
{
    AUTO(freep) struct arrival *arrival = context;
    struct peer *peer = peer_new(arrival->master, stream_from_socket(arrival->master->loop, arrival->fd), ROLE_CLIENT);
    if (!who) { /* its requests are refused */
        log_warning("%s", failure);
        return;
    }
    AUTO(freep) struct identity *copy = object_copy(&identity_type, who);
    peer->who = *copy;
}

void peer_accept_local(int fd, void *context)
{
    struct arrival *arrival = xmalloc(sizeof *arrival);
    *arrival = (struct arrival){ context, fd };
    whois_ask(arrival->master->whois, fd, on_identified, arrival);
}

void peer_accept_remote(int fd, void *context)
{
    struct master *master = context;
    if (master->stranger_count >= MOST_STRANGERS) {
        close(fd);
        return;
    }
    master->stranger_count++;
    channel_set_patience(peer_new(master, tls_accept(master->tls, master->loop, fd), ROLE_STRANGER)->channel,
                         STRANGER_PATIENCE_USEC);
}

void peer_close(struct peer *peer)
{
    if (peer->execd)
        execd_disconnected(peer->master, peer->execd);
    if (peer->watch)
        watch_leave(peer);
    if (peer->listener)
        sessions_leave(peer);
    if (peer->subscriber)
        events_leave(peer);
    if (peer->tether)
        peer_untether(peer->tether);
    peer->master->peer_count--;
    if (peer->answer)
        peer->answer->free(peer->answer);
    if (peer->holding)
        LIST_REMOVE(peer, holders);
    peer->master->stranger_count -= peer->role == ROLE_STRANGER;
    channel_free(peer->channel);
    evbuffer_free(peer->open);
    evbuffer_free(peer->sealed);
    identity_clear(&peer->who);
    free(peer);
}

struct evbuffer *peer_send_with_tail(struct peer *peer, enum message type, const void *message, size_t tail_size)
{
    if (!peer->holding)
        LIST_INSERT_HEAD(&peer->master->holding_peers, peer, holders);
    peer->holding = true;
    master_wake(peer->master);
    evbuffer_add_frame(peer->open, type, message, tail_size);
    return peer->open;
}

void peer_send(struct peer *peer, enum message type, const void *message)
{
    peer_send_with_tail(peer, type, message, 0);
}

void peer_note(struct peer *peer, unsigned status, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    peer_send(peer, MSG_NOTE, &(struct note){ text, status });
}

void peer_finish(struct peer *peer)
{
    peer_send(peer, MSG_DONE, NULL);
    peer->answered = true;
}

void peer_tether(struct peer *peer, struct peer **place)
{
    *place = peer;
    peer->tether = place;
}

struct peer *peer_untether(struct peer **place)
{
    if (*place)
        (*place)->tether = NULL;
    return TAKE(*place);
}

void peer_stream(struct peer *peer, struct answer *answer)
{
    peer->answer = answer;
    advance(peer);
}

bool peer_is_full(const struct peer *peer)
{
    return evbuffer_get_length(peer->open) >= SLICE_BYTES;
}

void peers_seal(struct master *master)
{
    struct peer *peer;
    LIST_FOREACH (peer, &master->holding_peers, holders)
        evbuffer_add_buffer(peer->sealed, peer->open);
}

void peers_release(struct master *master)
{
    for (struct peer *peer = LIST_FIRST(&master->holding_peers), *next; peer; peer = next) {
        next = LIST_NEXT(peer, holders);
        evbuffer_add_buffer(channel_output(peer->channel), peer->sealed);
        peer->holding = evbuffer_get_length(peer->open) > 0;
        if (!peer->holding)
            LIST_REMOVE(peer, holders);
    }
}

void peers_say_goodbye(struct master *master)
{
    for (int turn = 0; turn < GOODBYE_TURNS; turn++)
        event_base_loop(master->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
}
