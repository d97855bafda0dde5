#include "net/peer.h"

#include "daemon/tls.h"
#include "daemon/whois.h"
#include "model/names.h"

#include <stdarg.h>

#define SLICE_BYTES (128 * KIB)
#define DISK_POLL_USEC 200
#define SLICE_USEC 10000
#define HOSTS_USEC 2000
#define GOODBYE_TURNS 4
#define MOST_STRANGERS 4096
/* Closing at once could reset the connection before the reason has been read. */
#define DISMISSAL_USEC (2 * USEC_PER_SEC)
#define MOST_ARRIVING_BYTES_A_USER (256 * MIB)
#define MOST_UNREAD_BYTES_A_USER (64 * MIB)
/* One user's connections, and the strangers, may each take this part of our descriptors. */
#define FILES_DIVISOR 4

/* What one user's connections take together. */
struct allowance {
    unsigned connections;
    size_t arriving_bytes, unread_bytes;
};

unsigned peers_most_strangers(void)
{
    return service_share_of_files(MOST_STRANGERS, 2 * FILES_DIVISOR); /* guests.c has as many */
}

static void on_deadline(UNUSED evutil_socket_t fd, UNUSED short what, void *peer)
{
    peer_close(peer);
}

static void lift_deadline(struct peer *peer)
{
    if (!peer->deadline)
        return;
    event_free(TAKE(peer->deadline));
    lobby_leave(&peer->master->net->strangers, &peer->seat);
}

/* Those that are being sent away pass no fd, so that they do not count against their host's handshakes. */
static void set_deadline(struct peer *peer, int fd, uint64_t usec)
{
    struct master *master = peer->master;
    lift_deadline(peer);
    if (master->net->strangers.count >= peers_most_strangers())
        peer_close(lobby_next_to_go(&master->net->strangers));
    peer->deadline = timer_new(master->loop, on_deadline, peer);
    timer_start(peer->deadline, usec);
    lobby_enter(&master->net->strangers, &peer->seat, fd, peer);
}

void peer_dismiss(struct peer *peer, const char *format, ...)
{
    struct error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    channel_refuse(peer->channel, reason.text);
    channel_pause(peer->channel, true);
    set_deadline(peer, -1, DISMISSAL_USEC);
}

static void count_bytes(struct peer *peer, size_t arriving, size_t unread)
{
    if (!peer->allowance)
        return;
    peer->allowance->arriving_bytes += arriving - peer->arriving_bytes;
    peer->allowance->unread_bytes += unread - peer->unread_bytes;
    peer->arriving_bytes = arriving;
    peer->unread_bytes = unread;
}

static void await_turn(struct peer *peer)
{
    struct net *net = peer->master->net;
    if (net->hosts_usec < HOSTS_USEC && (TAILQ_EMPTY(&net->waiting_hosts) || peer == net->next_host))
        return;
    channel_pause(peer->channel, true);
    peer->waits = true;
    TAILQ_INSERT_TAIL(&net->waiting_hosts, peer, of_waiting);
    master_wake(peer->master);
}

static void stop_waiting(struct peer *peer)
{
    if (peer->waits)
        TAILQ_REMOVE(&peer->master->net->waiting_hosts, peer, of_waiting);
    peer->waits = false;
}

bool peers_hear_hosts(struct master *master)
{
    struct net *net = master->net;
    struct peer *peer;
    for (net->hosts_usec = 0; net->hosts_usec < HOSTS_USEC && (peer = TAILQ_FIRST(&net->waiting_hosts));) {
        stop_waiting(peer);
        net->next_host = peer;
        channel_resume(peer->channel);
        net->next_host = NULL;
    }
    return !TAILQ_EMPTY(&net->waiting_hosts);
}

static int on_announced(void *context, const struct frame *frame, struct error *err)
{
    struct peer *peer = context;
    if (!peer->master->net->door->expects(peer, frame->type))
        return error_set(err, -EPROTO, "message %u is out of place", frame->type);
    if (peer->role == ROLE_EXECD)
        await_turn(peer);
    if (!peer->allowance)
        return 0;
    count_bytes(peer, frame_size(frame) > SMALL_FRAME_BYTES ? frame_size(frame) : 0, peer->unread_bytes);
    if (peer->arriving_bytes && peer->allowance->arriving_bytes > MOST_ARRIVING_BYTES_A_USER)
        return error_set(err, -ENOBUFS, "more than %zu MiB of your requests are on their way to qmaster",
                         MOST_ARRIVING_BYTES_A_USER / MIB);
    if (peer->allowance->unread_bytes > MOST_UNREAD_BYTES_A_USER)
        return error_set(err, -ENOBUFS, "your commands have left more than %zu MiB of qmaster's answers unread",
                         MOST_UNREAD_BYTES_A_USER / MIB);
    return 0;
}

static void on_received(void *context, const struct frame *frame, void *message)
{
    struct peer *peer = context;
    struct net *net = peer->master->net;
    uint64_t start = peer->role == ROLE_EXECD ? monotonic_usec() : 0;
    count_bytes(peer, 0, peer->unread_bytes);
    net->door->handle(peer, frame, message);
    net->hosts_usec += start ? monotonic_usec() - start : 0;
}

static void on_closed(void *context, const char *reason)
{
    struct peer *peer = context;
    AUTO(freep) char *address = reason ? seat_address(&peer->seat) : NULL;
    if (reason)
        log_warning("dropped a connection from %s@%s: %s", text_or(peer->who.user, "-"),
                    text_or(peer->who.host, text_or(address, "an unknown host")), reason);
    count_bytes(peer, 0, peer->unread_bytes);
    if (reason && peer->role == ROLE_CLIENT && !peer->deadline)
        peer_dismiss(peer, "denied: %s", reason);
    else
        peer_close(peer);
}

static void advance(struct peer *peer);

static void on_resume(UNUSED evutil_socket_t fd, UNUSED short what, void *peer)
{
    advance(peer);
}

/* The next slice follows once this one has been read; or in the next turn, if it has found nothing to say. */
static void advance(struct peer *peer)
{
    peer->slice_end_usec = monotonic_usec() + SLICE_USEC;
    master_enter(peer->master);
    if (!peer->answer->advance(peer->answer, peer)) {
        peer->answer->free(peer->answer);
        peer->answer = NULL;
        peer_finish(peer);
    } else if (!peer->holding) {
        peer->resume = peer->resume ? peer->resume : timer_new(peer->master->loop, on_resume, peer);
        timer_start(peer->resume, peer->answer->awaits_disk ? DISK_POLL_USEC : 0);
    }
}

static void on_drained(void *context)
{
    struct peer *peer = context;
    count_bytes(peer, peer->arriving_bytes, 0);
    if (peer->holding || peer->deadline)
        return;
    if (peer->answer) {
        advance(peer);
    } else if (peer->answered) {
        peer->answered = false;
        channel_pause(peer->channel, false);
    }
}

static struct peer *peer_new(struct master *master, struct bufferevent *stream)
{
    static const struct channel_handlers handlers = { on_received, on_closed, on_drained, on_announced };
    struct peer *peer = xmalloc(sizeof *peer);
    *peer = (struct peer){ .master = master, .role = ROLE_STRANGER, .open = evbuffer_new(), .sealed = evbuffer_new() };
    if (!peer->open || !peer->sealed)
        abort(); /* out of memory */
    peer->channel = channel_new(stream, &handlers, peer);
    master->net->peer_count++;
    return peer;
}

static int introduce(struct peer *peer, enum role role, const char *host, struct error *err)
{
    if (name_check_host(text_or(host, ""), err) < 0)
        return -EINVAL;
    if (streq(host, GLOBAL) || streq(host, "template"))
        return error_set(err, -EINVAL, "a host cannot be called \"%s\"", host);
    char *label = host_label(host);
    free(peer->who.host);
    peer->who.host = label;
    peer->role = role;
    lift_deadline(peer);
    return 0;
}

int peer_introduce_execd(struct peer *peer, const char *host, struct error *err)
{
    return introduce(peer, ROLE_EXECD, host, err);
}

static void give_up_allowance(struct peer *peer)
{
    count_bytes(peer, 0, 0);
    if (peer->allowance && --peer->allowance->connections == 0)
        free(map_remove(&peer->master->net->allowances, peer->who.user));
}

static int take_allowance(struct peer *peer, const char *user, struct error *err)
{
    struct master *master = peer->master;
    unsigned most = service_share_of_files(master->cell.max_user_connections, FILES_DIVISOR);
    struct allowance *allowance = map_get(&master->net->allowances, user);
    if (allowance && allowance->connections >= most)
        return error_set(err, -EMFILE, "you have %u connections to qmaster, the limit (max_user_connections)", most);
    if (!allowance) {
        allowance = xcalloc(1, sizeof *allowance);
        map_put(&master->net->allowances, user, allowance);
    }
    allowance->connections++;
    give_up_allowance(peer);
    peer->allowance = allowance;
    return 0;
}

void peer_introduce_client(struct peer *peer, const struct identity *who)
{
    AUTO(freep) struct identity *copy = object_copy(&identity_type, who);
    struct error err;
    peer->who = *copy;
    if (!who->user || !who->group || strlen(who->user) > LOGIN_NAME_MAX)
        peer_dismiss(peer, "denied: your user id has no usable name on this host");
    else if (introduce(peer, ROLE_CLIENT, who->host, &err) < 0 || take_allowance(peer, who->user, &err) < 0)
        peer_dismiss(peer, "denied: %s", err.text);
}

int peer_change_user(struct peer *peer, const struct identity *who, struct error *err)
{
    if (!streq(who->user, peer->who.user) && take_allowance(peer, who->user, err) < 0)
        return -EMFILE;
    AUTO(freep) struct identity *copy = object_copy(&identity_type, who);
    text_replace(&copy->host, peer->who.host);
    identity_clear(&peer->who);
    peer->who = *copy;
    return 0;
}

void peer_accept_client(struct master *master, struct bufferevent *stream, const struct identity *who)
{
    peer_introduce_client(peer_new(master, stream), who);
}

struct arrival {
    struct master *master;
    int fd;
};

static void on_identified(const struct identity *who, const char *failure, void *context)
{
    AUTO(freep) struct arrival *arrival = context;
    if (who) {
        peer_accept_client(arrival->master, stream_from_socket(arrival->master->loop, arrival->fd), who);
    } else {
        log_warning("%s", failure);
        socket_refuse(arrival->fd, "denied: %s", failure);
    }
}

void peer_accept_local(int fd, void *context)
{
    struct arrival *arrival = xmalloc(sizeof *arrival);
    *arrival = (struct arrival){ context, fd };
    whois_ask(arrival->master->net->whois, fd, on_identified, arrival);
}

void peer_accept_remote(int fd, void *context)
{
    struct master *master = context;
    set_deadline(peer_new(master, tls_accept(master->net->tls, master->loop, fd)), fd, STRANGER_SECONDS * USEC_PER_SEC);
}

void peer_close(struct peer *peer)
{
    peer->master->net->door->leave(peer);
    if (peer->tether)
        peer_untether(peer->tether);
    peer->master->net->peer_count--;
    if (peer->answer)
        peer->answer->free(peer->answer);
    if (peer->holding)
        LIST_REMOVE(peer, holders);
    stop_waiting(peer);
    lift_deadline(peer);
    give_up_allowance(peer);
    if (peer->resume)
        event_free(peer->resume);
    channel_free(peer->channel);
    evbuffer_free(peer->open);
    evbuffer_free(peer->sealed);
    identity_clear(&peer->who);
    free(peer);
}

struct evbuffer *peer_send_with_tail(struct peer *peer, enum message type, const void *message, size_t tail_size)
{
    if (!peer->holding)
        LIST_INSERT_HEAD(&peer->master->net->holding_peers, peer, holders);
    peer->holding = true;
    peer->master->net->addressees += evbuffer_get_length(peer->open) == 0;
    master_wake(peer->master);
    evbuffer_add_frame(peer->open, type, message, tail_size);
    return peer->open;
}

void peer_send(struct peer *peer, enum message type, const void *message)
{
    peer_send_with_tail(peer, type, message, 0);
}

void peer_send_reason(struct peer *peer, unsigned status, const struct reason *reason)
{
    peer_send(peer, MSG_NOTE, &(struct note){ .status = status, .reason = *reason });
}

void peer_reply(struct peer *peer, unsigned status, uint32_t code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    AUTO(reason_clear) struct reason reason = reason_of_list(code, format, values);
    va_end(values);
    peer_send_reason(peer, status, &reason);
}

void peer_send_error(struct peer *peer, const struct error *err)
{
    AUTO(reason_clear) struct reason reason = reason_of_error(err);
    peer_send_reason(peer, (unsigned)err->exit_status, &reason);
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

bool peer_slice_is_over(const struct peer *peer)
{
    return monotonic_usec() >= peer->slice_end_usec;
}

void peers_seal(struct master *master)
{
    struct peer *peer;
    master->net->addressees = 0;
    LIST_FOREACH (peer, &master->net->holding_peers, holders)
        evbuffer_add_buffer(peer->sealed, peer->open);
}

void peers_release(struct master *master)
{
    for (struct peer *peer = LIST_FIRST(&master->net->holding_peers), *next; peer; peer = next) {
        next = LIST_NEXT(peer, holders);
        bool behind = peer->unread_bytes > SLICE_BYTES;
        evbuffer_add_buffer(channel_output(peer->channel), peer->sealed);
        count_bytes(peer, peer->arriving_bytes, evbuffer_get_length(channel_output(peer->channel)));
        if (behind && peer->watched_job && peer->allowance->unread_bytes > MOST_UNREAD_BYTES_A_USER) {
            peer_close(peer); /* only a watcher is sent more unasked. It calls again, and misses nothing */
            continue;
        }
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
