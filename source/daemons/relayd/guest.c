/* Under security_mode munge or none, a command on a host without a relay starts one of its own, as its own user.
 * That keeps TLS and MUNGE out of the commands. */
#include "base/file.h"
#include "base/text.h"
#include "daemon/follow.h"
#include "daemon/munge.h"
#include "daemon/whois.h"
#include "tunnel.h"

#include <netdb.h>
#include <pwd.h>

#define PATIENCE_SECONDS 10
#define MOST_ANSWER_BYTES (8 * KIB)

static int connect_to(const char *host, uint32_t port, struct error *err)
{
    AUTO(freep) char *service = xasprintf("%u", port);
    struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
    struct addrinfo *found;
    int connected = -1, rc = getaddrinfo(host, service, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
    if (rc != 0)
        return error_set(err, -ENOENT, "%s", gai_strerror(rc));
    for (const struct addrinfo *address = found; address && connected < 0; address = address->ai_next) {
        AUTO(closep) int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
            setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
            connect(fd, address->ai_addr, address->ai_addrlen) == 0)
            connected = take_fd(&fd);
        else
            error_format(err, 1, "%s", strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
    }
    freeaddrinfo(found);
    return connected;
}

static int greet(int fd, const struct guest_hello *hello, struct error *err)
{
    char answer[MOST_ANSWER_BYTES];
    struct frame frame;
    socket_tune(fd);
    if (socket_send(fd, MSG_HELLO_GUEST, hello) < 0 ||
        recv(fd, answer, FRAME_HEADER_BYTES, MSG_WAITALL) != FRAME_HEADER_BYTES ||
        frame_parse_header(answer, &frame, err) < 0 || frame_size(&frame) > sizeof answer)
        return error_set(err, -ECONNREFUSED, "it does not answer; was it started with this security_mode?");
    if (frame.type == MSG_DONE)
        return evutil_make_socket_nonblocking(fd) < 0 ? error_errno(err, "cannot set up the socket") : 0;
    frame_locate(&frame, answer);
    AUTO(note_freep) struct note *note =
        frame.type == MSG_UNREACHABLE &&
                recv(fd, answer + FRAME_HEADER_BYTES, frame.body_size, MSG_WAITALL) == frame.body_size
            ? frame_decode(&frame, err)
            : NULL;
    return error_set(err, -EPERM, "%s", note && note->text ? note->text : "its answer makes no sense");
}

static int seal(const struct cell *cell, struct munge_claim *claim, char **ret, struct error *err)
{
    const struct passwd *admin = getpwnam(text_or(cell->admin_user, "root"));
    char name[HOST_NAME_MAX + 1] = "";
    if (!admin)
        return error_set(err, -ENOENT, "the admin user \"%s\" does not exist on this host", cell->admin_user);
    if (gethostname(name, sizeof name - 1) < 0)
        return error_errno(err, "cannot get the host name");
    claim->host = xstrdup(name);
    random_fill(claim->key, sizeof claim->key);
    return munge_load(err) < 0 ? -ENOENT : munge_seal(claim, admin->pw_uid, ret, err);
}

/* Fails with -ECONNREFUSED if no qmaster answers. */
static int dial(struct tunnel *tunnel, const char *host, const struct identity *who, struct error *err)
{
    struct relay *relay = tunnel->relay;
    AUTO(munge_claim_clear) struct munge_claim claim = { 0 };
    AUTO(freep) char *credential = NULL;
    AUTO(identity_clear) struct identity unproved = { 0 };
    bool munged = relay->cell.security == SECURITY_MUNGE;
    whois_own_groups(&unproved.unlisted);
    if (munged && seal(&relay->cell, &claim, &credential, err) < 0)
        return -EPERM;
    AUTO(closep) int fd = connect_to(host, relay->cell.qmaster_port, err);
    int rc = fd < 0 ? -ECONNREFUSED : greet(fd, &(struct guest_hello){ credential, munged ? unproved : *who }, err);
    if (rc < 0)
        return rc;
    tunnel_join(tunnel,
                munged ? tls_stream_with_key(relay->tls, relay->loop, take_fd(&fd), claim.key, false)
                       : stream_from_socket(relay->loop, take_fd(&fd)),
                host);
    return 0;
}

static void on_identified(const struct identity *who, const char *failure, void *context)
{
    struct tunnel *tunnel = context;
    struct relay *relay = tunnel->relay;
    AUTO(freep) char *host = NULL;
    struct error err;
    int rc;
    if (!who) {
        tunnel_refuse(tunnel, failure, false);
    } else if ((rc = cell_master_host(&relay->cell, &host, &err)) < 0 || (rc = dial(tunnel, host, who, &err)) < 0) {
        cell_explain_unreachable(&relay->cell, host, &err);
        tunnel_refuse(tunnel, err.text, rc == -ECONNREFUSED);
    } else {
        master_follow(&relay->cell, relay->loop, worker_new(relay->loop), tunnels_follow, relay);
    }
}

int guest_serve(struct relay *relay)
{
    struct error err;
    unsetenv("SGE_ND");
    /* In the background it is no child of the command, and out of reach of the terminal's signals. */
    int fd = service_start(&err) < 0 ? -1 : dup(STDIN_FILENO);
    if (fd < 0 || evutil_make_socket_nonblocking(fd) < 0)
        return 1;
    service_ready();
    if (cell_load(&relay->cell, &err) < 0 || tls_open_keyless(&relay->cell, &relay->tls, &err) < 0) {
        socket_refuse(fd, "%s", err.text);
        return 1;
    }
    relay->for_one_client = true;
    relay->loop = service_loop_new();
    relay->whois = whois_new(relay->loop, &relay->cell);
    whois_ask(relay->whois, fd, on_identified, tunnel_new(relay, fd, ""));
    return event_base_dispatch(relay->loop) < 0;
}
