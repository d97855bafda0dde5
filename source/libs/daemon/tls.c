#include "daemon/tls.h"

#include "base/file.h"
#include "base/text.h"
#include "daemon/socket.h"
#include "model/names.h"

#include <event2/bufferevent_ssl.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sodium/utils.h>

#define MOST_KEYS 4
#define DIAL_SECONDS 10

struct key {
    char identity[32]; /* sent in the clear */
    unsigned char secret[TLS_KEY_BYTES];
};

struct tls {
    const struct cell *cell;
    SSL_CTX *context;
    struct key keys[MOST_KEYS];
    unsigned key_count;
    int own_key; /* the index under which a session keeps one */
};

/* Without an identity, the first. */
static const struct key *key_of(SSL *session, const char *identity)
{
    const struct tls *tls = SSL_CTX_get_app_data(SSL_get_SSL_CTX(session));
    const struct key *own = SSL_get_ex_data(session, tls->own_key), *keys = own ? own : tls->keys;
    for (unsigned i = 0; i < (own ? 1 : tls->key_count); i++)
        if (!identity || streq(identity, keys[i].identity))
            return &keys[i];
    return NULL;
}

static unsigned find_key(SSL *session, const char *identity, unsigned char *secret, unsigned room)
{
    const struct key *key = key_of(session, text_or(identity, ""));
    if (!key || room < TLS_KEY_BYTES)
        return 0;
    memcpy(secret, key->secret, TLS_KEY_BYTES);
    return TLS_KEY_BYTES;
}

static unsigned offer_key(SSL *session, UNUSED const char *hint, char *identity, unsigned identity_room,
                          unsigned char *secret, unsigned room)
{
    const struct key *key = key_of(session, NULL);
    snprintf(identity, identity_room, "%s", key ? key->identity : "");
    return find_key(session, identity, secret, room);
}

static bool parse_key(const char *digits, struct key *key)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    size_t size = 0;
    if (sodium_hex2bin(key->secret, TLS_KEY_BYTES, digits, strlen(digits), NULL, &size, NULL) < 0 ||
        size != TLS_KEY_BYTES || !SHA256(key->secret, TLS_KEY_BYTES, digest))
        return false;
    snprintf(key->identity, sizeof key->identity, "sge-cluster-key-%02x%02x%02x%02x", digest[0], digest[1], digest[2],
             digest[3]);
    return true;
}

static int read_keys(struct tls *tls, struct error *err)
{
    AUTO(freep) char *path = cell_path(tls->cell, "cluster_key");
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || fd_read_all(fd, KIB, &text) < 0)
        return error_errno(err, "cannot read the cluster key %s", path);
    if (status.st_mode & 077)
        return error_set(err, -EPERM, "the cluster key %s is open to other users; give it mode 600", path);
    strv_split(&lines, buf_text(&text), BLANKS);
    while (tls->key_count < MIN(lines.count, MOST_KEYS) &&
           parse_key(lines.items[tls->key_count], &tls->keys[tls->key_count]))
        tls->key_count++;
    if (tls->key_count == 0 || tls->key_count < lines.count)
        return error_set(err, -EINVAL, "the cluster key %s is not 1 to %d lines of %d hexadecimal digits", path,
                         MOST_KEYS, 2 * TLS_KEY_BYTES);
    return 0;
}

static void free_own_key(UNUSED void *session, void *key, UNUSED CRYPTO_EX_DATA *all, UNUSED int index,
                         UNUSED long number, UNUSED void *argument)
{
    free(key);
}

int tls_open_keyless(const struct cell *cell, struct tls **ret, struct error *err)
{
    AUTO(freep) struct tls *tls = xcalloc(1, sizeof *tls);
    tls->cell = cell;
    tls->own_key = SSL_get_ex_new_index(0, NULL, NULL, NULL, free_own_key);
    SSL_CTX *context = tls->context = SSL_CTX_new(TLS_method());
    if (!context || tls->own_key < 0 || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_num_tickets(context, 0) || !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") ||
        !SSL_CTX_set_app_data(context, tls))
        return error_set(err, -EIO, "cannot set up TLS");
#ifdef SSL_OP_IGNORE_UNEXPECTED_EOF /* OpenSSL 3 needs this besides allow_dirty_shutdown */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
#endif
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_psk_server_callback(context, find_key);
    *ret = TAKE(tls);
    return 0;
}

int tls_open(const struct cell *cell, struct tls **ret, struct error *err)
{
    return tls_open_keyless(cell, ret, err) < 0 ? -EIO : read_keys(*ret, err);
}

/* Takes `own_key`, which is NULL for the cluster's. */
static struct bufferevent *stream_new(struct tls *tls, struct event_base *loop, int fd, enum bufferevent_ssl_state role,
                                      struct key *own_key)
{
    SSL *session = SSL_new(tls->context);
    if (!session || (own_key && !SSL_set_ex_data(session, tls->own_key, own_key)))
        abort(); /* out of memory */
    /* We have no certificate and trust none, so only the key completes a handshake. */
    if (role == BUFFEREVENT_SSL_CONNECTING)
        SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    struct bufferevent *stream =
        bufferevent_openssl_socket_new(loop, fd, session, role, BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
    if (!stream)
        abort();                                                /* out of memory */
    bufferevent_openssl_set_allow_dirty_shutdown(stream, true); /* frames carry their own length */
    socket_tune(fd);
    return stream;
}

struct bufferevent *tls_accept(struct tls *tls, struct event_base *loop, int fd)
{
    return stream_new(tls, loop, fd, BUFFEREVENT_SSL_ACCEPTING, NULL);
}

struct bufferevent *tls_stream_with_key(struct tls *tls, struct event_base *loop, int fd,
                                        const unsigned char key[TLS_KEY_BYTES], bool accepting)
{
    struct key *own = xmalloc(sizeof *own);
    *own = (struct key){ .identity = "sge-guest-key" };
    memcpy(own->secret, key, TLS_KEY_BYTES);
    return stream_new(tls, loop, fd, accepting ? BUFFEREVENT_SSL_ACCEPTING : BUFFEREVENT_SSL_CONNECTING, own);
}

const char *tls_failure(struct bufferevent *stream, short what)
{
    int code = errno;
    if (what & BEV_EVENT_TIMEOUT)
        return "timed out";
    for (unsigned long failure; (failure = bufferevent_get_openssl_error(stream));)
        if (ERR_GET_LIB(failure) == ERR_LIB_SSL)
            return TLS_KEYS_DIFFER;
    return (what & BEV_EVENT_ERROR) && code ? strerror(code) : "the connection was closed";
}

struct dial {
    struct tls *tls;
    struct event_base *loop;
    dial_done *done;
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
        cell_explain_unreachable(dial->tls->cell, dial->host, &dial->err);
    dial->done(stream, dial->host, dial->err.text, dial->context);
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
    struct bufferevent *stream = stream_new(dial->tls, dial->loop, fd, BUFFEREVENT_SSL_CONNECTING, NULL);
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

void tls_dial_master(struct tls *tls, struct event_base *loop, struct worker *worker, dial_done *done, void *context)
{
    struct dial *dial = xmalloc(sizeof *dial);
    *dial = (struct dial){ .tls = tls, .loop = loop, .done = done, .context = context };
    worker_post(worker, resolve, try_next_address, dial);
}
