#include "net/guests.h"

#include "daemon/munge.h"
#include "daemon/whois.h"
#include "daemon/worker.h"
#include "model/names.h"
#include "model/people.h"
#include "net/peer.h"

#include <netdb.h>

#define MOST_HELLO_BYTES (64 * KIB)
#define TLS_HANDSHAKE_BYTE 0x16

struct guests {
    struct worker *worker;
    struct lobby arriving;
};

struct guest {
    struct master *master;
    int fd;
    struct event *readable;
    struct buf input;
    struct seat seat;

    /* The worker's. */
    struct guest_hello *hello;
    struct munge_claim claim;
    struct error err;
    int rc;
};

int guests_open(struct master *master, struct error *err)
{
    struct guests *guests = master->guests = xcalloc(1, sizeof *guests);
    guests->worker = worker_new(master->loop);
    if (master->cell.security == SECURITY_MUNGE)
        return munge_load(err);
    log_warning("security_mode is none: whoever reaches port %u can act as any user, root included",
                master->cell.qmaster_port);
    return 0;
}

static void stop_reading(struct guest *guest)
{
    if (!guest->readable)
        return;
    event_free(TAKE(guest->readable));
    lobby_leave(&guest->master->guests->arriving, &guest->seat);
}

static void guest_free(struct guest *guest)
{
    stop_reading(guest);
    closep(&guest->fd);
    buf_free(&guest->input);
    object_free(&guest_hello_type, guest->hello);
    munge_claim_clear(&guest->claim);
    free(guest);
}

static void turn_away(struct guest *guest, const char *reason)
{
    log_warning("turned away a client without the cluster key: %s", reason);
    socket_refuse(take_fd(&guest->fd), "qmaster denied the connection: %s", reason);
    guest_free(guest);
}

static void admit(struct guest *guest, const struct identity *who)
{
    struct master *master = guest->master;
    if (socket_send(guest->fd, MSG_DONE, NULL) == 0) {
        int fd = take_fd(&guest->fd);
        peer_accept_client(master,
                           master->cell.security == SECURITY_MUNGE
                               ? tls_stream_with_key(master->net->tls, master->loop, fd, guest->claim.key, true)
                               : stream_from_socket(master->loop, fd),
                           who);
    }
    guest_free(guest);
}

/* Refuses a guest who says they are in a userset's group, while the name service here cannot confirm it. */
static int check_groups(const struct catalog *catalog, const struct identity *who, struct error *err)
{
    struct identity claimed = *who;
    claimed.unnamed = who->unlisted;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        if (who->unlisted.count && userset_contains(userset, &claimed) && !userset_contains(userset, who))
            return error_set(err, -EAGAIN, "its name service does not know a group of the userset \"%s\" at present",
                             userset->name);
    return 0;
}

static void on_named(const struct identity *who, const char *failure, void *context)
{
    struct guest *guest = context;
    if (!who || check_groups(core_catalog(guest->master->core), who, &guest->err) < 0) {
        turn_away(guest, who ? guest->err.text : failure);
        return;
    }
    struct identity there = *who;
    there.host = guest->claim.host;
    there.unlisted = (struct ids){ 0 };
    admit(guest, &there);
}

static void address_text(const struct sockaddr *address, socklen_t size, char text[NI_MAXHOST])
{
    if (getnameinfo(address, size, text, NI_MAXHOST, NULL, 0, NI_NUMERICHOST) != 0)
        *text = '\0';
}

/* MUNGE vouches for the user alone, who could name any host. So the name must lead to where the connection is from. */
static int check_host(struct guest *guest, struct error *err)
{
    struct sockaddr_storage from;
    struct addrinfo *found;
    socklen_t size = sizeof from;
    char actual[NI_MAXHOST], named[NI_MAXHOST];
    bool agrees = false;
    if (name_check_host(guest->claim.host, err) < 0)
        return -EINVAL;
    if (getpeername(guest->fd, (struct sockaddr *)&from, &size) < 0)
        return error_errno(err, "cannot tell the client's address");
    address_text((struct sockaddr *)&from, size, actual);
    const char *plain = text_or(text_after(actual, "::ffff:"), actual);
    if (getaddrinfo(guest->claim.host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found) == 0) {
        for (const struct addrinfo *address = found; address && !agrees; address = address->ai_next) {
            address_text(address->ai_addr, address->ai_addrlen, named);
            agrees = *named && streq(named, plain);
        }
        freeaddrinfo(found);
    }
    return agrees ? 0 : error_set(err, -EPERM, "%s is not an address of host \"%s\"", plain, guest->claim.host);
}

static void verify(void *chore)
{
    struct guest *guest = chore;
    if ((guest->rc = munge_open(text_or(guest->hello->credential, ""), &guest->claim, &guest->err)) == 0)
        guest->rc = check_host(guest, &guest->err);
}

static void verified(void *chore)
{
    struct guest *guest = chore;
    if (guest->rc < 0)
        turn_away(guest, guest->err.text);
    else
        whois_ask_guest(guest->master->net->whois, guest->claim.uid, guest->claim.gid, &guest->hello->who.unlisted,
                        on_named, guest);
}

static void greet(struct guest *guest, struct frame *frame)
{
    struct worker *worker = guest->master->guests->worker;
    stop_reading(guest);
    frame_locate(frame, guest->input.data);
    if (!(guest->hello = frame_decode(frame, &guest->err)))
        turn_away(guest, guest->err.text);
    else if (guest->master->cell.security == SECURITY_NONE)
        admit(guest, &guest->hello->who);
    else if (worker_backlog(worker) >= peers_most_strangers())
        turn_away(guest, "too many credentials wait for munged");
    else
        worker_post(worker, verify, verified, guest);
}

/* Reads no further than it is asked to: what follows the greeting belongs to the stream. */
static int fill(struct guest *guest, size_t wanted)
{
    size_t missing = wanted - MIN(wanted, guest->input.size);
    ssize_t size = missing ? recv(guest->fd, buf_reserve(&guest->input, missing), missing, 0) : 0;
    if (missing && size <= 0)
        return size < 0 && errno == EAGAIN ? -EAGAIN : -ECONNRESET;
    buf_resize(&guest->input, guest->input.size + (size_t)size);
    return guest->input.size < wanted ? -EAGAIN : 0;
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    struct guest *guest = context;
    struct frame frame = { 0 };
    char first;
    if (guest->input.size == 0 && recv(fd, &first, 1, MSG_PEEK) == 1 && first == TLS_HANDSHAKE_BYTE) {
        stop_reading(guest);
        peer_accept_remote(take_fd(&guest->fd), guest->master);
        guest_free(guest);
        return;
    }
    int rc = (what & EV_TIMEOUT) ? -ETIMEDOUT : fill(guest, FRAME_HEADER_BYTES);
    if (rc == 0 && (frame_parse_header(guest->input.data, &frame, &guest->err) < 0 || frame.type != MSG_HELLO_GUEST ||
                    frame_size(&frame) > MOST_HELLO_BYTES))
        turn_away(guest, "it did not start with a greeting");
    else if (rc == 0 && (rc = fill(guest, frame_size(&frame))) == 0)
        greet(guest, &frame);
    else if (rc != -EAGAIN)
        guest_free(guest);
}

void guest_accept(int fd, void *context)
{
    struct master *master = context;
    struct guests *guests = master->guests;
    if (guests->arriving.count >= peers_most_strangers())
        guest_free(lobby_next_to_go(&guests->arriving));
    struct guest *guest = xmalloc(sizeof *guest);
    *guest = (struct guest){ .master = master, .fd = fd };
    guest->readable = event_new(master->loop, fd, EV_READ | EV_PERSIST, on_readable, guest);
    if (!guest->readable || event_add(guest->readable, &(struct timeval){ .tv_sec = STRANGER_SECONDS }) < 0)
        abort(); /* out of memory */
    lobby_enter(&guests->arriving, &guest->seat, fd, guest);
    socket_tune(fd);
}
