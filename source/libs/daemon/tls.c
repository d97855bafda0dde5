#include "daemon/tls.h"

#include "base/file.h"
#include "base/text.h"
#include "model/names.h"

#include <event2/bufferevent_ssl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#define KEY_BYTES 32
#define KEY_IDENTITY "sge-cluster-key"
#define DIAL_SECONDS 10

struct tls {
    const struct cell *cell;
    SSL_CTX *context;
    unsigned char key[KEY_BYTES];
};

static unsigned find_key(SSL *session, const char *identity, unsigned char *key, unsigned room)
{
    const struct tls *tls = SSL_CTX_get_app_data(SSL_get_SSL_CTX(session));
    if (room < KEY_BYTES || !streq(identity, KEY_IDENTITY))
        return 0;
    memcpy(key, tls->key, KEY_BYTES);
    return KEY_BYTES;
}

static unsigned offer_key(SSL *session, UNUSED const char *hint, char *identity, unsigned identity_room,
                          unsigned char *key, unsigned room)
{
    snprintf(identity, identity_room, KEY_IDENTITY);
    return find_key(session, identity, key, room);
}

static int read_key(struct tls *tls, struct error *err)
{
    AUTO(freep) char *path = cell_path(tls->cell, "cluster_key");
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf text = { 0 };
    struct stat status;
    size_t size = 0;
    if (fd < 0 || fstat(fd, &status) < 0 || fd_read_all(fd, KIB, &text) < 0)
        return error_errno(err, "cannot read the cluster key %s", path);
    if (status.st_mode & 077)
        return error_set(err, -EPERM, "the cluster key %s is open to other users; give it mode 600", path);
    if (!OPENSSL_hexstr2buf_ex(tls->key, KEY_BYTES, &size, text_trim(text.data), '\0') || size != KEY_BYTES)
        return error_set(err, -EINVAL, "the cluster key %s is not %d hexadecimal digits", path, 2 * KEY_BYTES);
    return 0;
}

int tls_open(const struct cell *cell, struct tls **ret, struct error *err)
{
    AUTO(freep) struct tls *tls = xcalloc(1, sizeof *tls);
    tls->cell = cell;
    if (read_key(tls, err) < 0)
        return -EINVAL;
    SSL_CTX *context = tls->context = SSL_CTX_new(TLS_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) || !SSL_CTX_set_num_tickets(context, 0) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") || !SSL_CTX_set_app_data(context, tls))
        return error_set(err, -EIO, "cannot set up TLS");
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF); /* frames carry their own length */
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_psk_server_callback(context, find_key);
    *ret = TAKE(tls);
    return 0;
}

/* Small messages leave at once, and a peer that vanished is noticed within two minutes. These only tune. */
static void tune(int fd)
{
    static const int options[][3] = {
        { IPPROTO_TCP, TCP_NODELAY, 1 },    { SOL_SOCKET, SO_KEEPALIVE, 1 }, { IPPROTO_TCP, TCP_KEEPIDLE, 60 },
        { IPPROTO_TCP, TCP_KEEPINTVL, 10 }, { IPPROTO_TCP, TCP_KEEPCNT, 6 },
    };
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        setsockopt(fd, options[i][0], options[i][1], &options[i][2], sizeof(int));
}

static struct bufferevent *stream_new(struct tls *tls, struct event_base *loop, int fd, enum bufferevent_ssl_state role)
{
    SSL *session = SSL_new(tls->context);
    struct bufferevent *stream =
        session
            ? bufferevent_openssl_socket_new(loop, fd, session, role, BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS)
            : NULL;
    if (!stream)
        abort(); /* out of memory */
    /* We have no certificate and trust none, so only the key completes a handshake. */
    if (role == BUFFEREVENT_SSL_CONNECTING)
        SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    tune(fd);
    return stream;
}

struct bufferevent *tls_accept(struct tls *tls, struct event_base *loop, int fd)
{
    return stream_new(tls, loop, fd, BUFFEREVENT_SSL_ACCEPTING);
}

const char *tls_failure(struct bufferevent *stream, short what)
{
    int code = errno;
    if (what & BEV_EVENT_TIMEOUT)
        return "timed out";
    for (unsigned long failure; (failure = bufferevent_get_openssl_error(stream));)
        if (ERR_GET_LIB(failure) == ERR_LIB_SSL)
            return "the TLS handshake or a record failed; do both hosts have the same cluster_key?";
    return (what & BEV_EVENT_ERROR) && code ? strerror(code) : "the connection was closed";
}

struct dial {
    struct tls *tls;
    struct event_base *loop;
    void (*done)(struct bufferevent *stream, const char *failure, void *context);
    void *context;
    char *host;
    struct addrinfo *addresses, *next;
    struct error err;
};

static void resolve(void *chore)
{
    struct dial *dial = chore;
    const struct cell *cell = dial->tls->cell;
    if (cell_master_host(cell, &dial->host, &dial->err) < 0)
        return;
    AUTO(freep) char *label = host_label(dial->host), *port = xasprintf("%u", cell->qmaster_port);
    const char *address = streq(label, cell->host) ? cell->listen_address : dial->host; /* NULL is the loopback */
    int rc = getaddrinfo(address, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &dial->addresses);
    if (rc != 0)
        error_format(&dial->err, 1, "%s", gai_strerror(rc));
    dial->next = dial->addresses;
}

static void hang_up(struct dial *dial, struct bufferevent *stream)
{
    if (!stream)
        error_prefix(&dial->err,
                     "unable to send message to qmaster using port %u on host \"%s\": ", dial->tls->cell->qmaster_port,
                     text_or(dial->host, "?"));
    dial->done(stream, dial->err.text, dial->context);
    if (dial->addresses)
        freeaddrinfo(dial->addresses);
    free(dial->host);
    free(dial);
}

static void try_next_address(void *chore);

static void on_handshake(struct bufferevent *stream, short what, void *context)
{
    struct dial *dial = context;
    if (what & BEV_EVENT_CONNECTED) {
        bufferevent_set_timeouts(stream, NULL, NULL);
        bufferevent_setcb(stream, NULL, NULL, NULL, NULL);
        hang_up(dial, stream);
        return;
    }
    error_format(&dial->err, 1, "%s", tls_failure(stream, what));
    bufferevent_free(stream);
    try_next_address(dial);
}

static void on_connected(evutil_socket_t fd, short what, void *context)
{
    struct dial *dial = context;
    int failure = ETIMEDOUT;
    if ((what & EV_WRITE) && getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){ sizeof failure }) < 0)
        failure = errno;
    if (failure) {
        error_format(&dial->err, 1, "%s", strerror(failure));
        close(fd);
        try_next_address(dial);
        return;
    }
    struct timeval patience = { .tv_sec = DIAL_SECONDS };
    struct bufferevent *stream = stream_new(dial->tls, dial->loop, fd, BUFFEREVENT_SSL_CONNECTING);
    bufferevent_setcb(stream, NULL, NULL, on_handshake, dial);
    bufferevent_set_timeouts(stream, &patience, &patience);
}

static void try_next_address(void *chore)
{
    struct dial *dial = chore;
    while (dial->next) {
        const struct addrinfo *address = dial->next;
        dial->next = address->ai_next;
        AUTO(closep) int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0 && (connect(fd, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS) &&
            event_base_once(dial->loop, fd, EV_WRITE, on_connected, dial,
                            &(struct timeval){ .tv_sec = DIAL_SECONDS }) == 0) {
            take_fd(&fd);
            return;
        }
        error_format(&dial->err, 1, "%s", strerror(errno));
    }
    hang_up(dial, NULL);
}

void tls_dial_master(struct tls *tls, struct event_base *loop, struct worker *worker,
                     void (*done)(struct bufferevent *stream, const char *failure, void *context), void *context)
{
    struct dial *dial = xmalloc(sizeof *dial);
    *dial = (struct dial){ .tls = tls, .loop = loop, .done = done, .context = context };
    worker_post(worker, resolve, try_next_address, dial);
}
