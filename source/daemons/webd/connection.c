#include "connection.h"

#include "base/clock.h"
#include "base/text.h"
#include "daemon/service.h"
#include "linger.h"

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <netinet/tcp.h>

#define MOST_CONNECTIONS 1024
#define MOST_HEADER_BYTES (16 * KIB)
#define MOST_BODY_BYTES MIB
#define IDLE_SECONDS 20  /* until a whole request has come */
#define STALL_SECONDS 30 /* of a reader that takes nothing */
#define TOO_LARGE "a request may have a body of 1 MiB"

struct server {
    SSL_CTX *tls;
    struct server_handlers handlers;
    struct map connections; /* by libevent's */
    struct lobby idle;      /* those that are not being answered */
};

struct connection {
    struct server *server;
    struct bufferevent *stream;
    struct evhttp_connection *http;
    struct evhttp_request *request; /* until its answer has left */
    void *watcher;
    struct event *deadline, *reword;
    struct evbuffer_cb_entry *on_output;
    struct seat seat;
    bool is_refused;
};

void connection_cut(struct connection *connection)
{
    evhttp_connection_free(connection->http);
}

static void on_closed(struct evhttp_connection *http, void *context)
{
    AUTO(freep) struct connection *connection = context;
    if (connection->watcher) {
        connection->server->handlers.lost(connection->watcher);
        if (!evhttp_request_get_connection(connection->request)) /* libevent has left it to us */
            evhttp_request_free(connection->request);
    }
    if (connection->is_refused)
        socket_linger(bufferevent_get_base(connection->stream), bufferevent_getfd(connection->stream));
    map_remove_bytes(&connection->server->connections, &http, sizeof(void *));
    lobby_leave(&connection->server->idle, &connection->seat);
    evbuffer_remove_cb_entry(bufferevent_get_output(connection->stream), connection->on_output);
    event_free(connection->deadline);
    event_free(connection->reword);
}

static void on_deadline(UNUSED evutil_socket_t fd, UNUSED short what, void *connection)
{
    connection_cut(connection);
}

static void await_request(UNUSED struct evhttp_request *answered, void *context)
{
    struct connection *connection = context;
    connection->request = NULL;
    lobby_enter(&connection->server->idle, &connection->seat, bufferevent_getfd(connection->stream), connection);
    timer_start(connection->deadline, IDLE_SECONDS * USEC_PER_SEC);
}

/* libevent refuses what is malformed or too large by itself, in HTML, and has no hook for that. */
static void reword_refusal(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct connection *connection = context;
    struct evbuffer *output = bufferevent_get_output(connection->stream);
    AUTO(buf_free) struct buf body = { 0 };
    char line[sizeof "HTTP/1.1 400"] = "";
    evbuffer_unfreeze(output, true);
    evbuffer_copyout(output, line, sizeof line - 1);
    long status = strtol(line + strlen("HTTP/1.1"), NULL, 10);
    if (!connection->request && status >= 400) {
        enum problem problem = status == HTTP_ENTITYTOOLARGE ? PROBLEM_TOO_LARGE : PROBLEM_BAD_REQUEST;
        problem_format(
            problem,
            problem == PROBLEM_TOO_LARGE ? TOO_LARGE : "this is no HTTP request with at most 16 KiB of headers", &body);
        evbuffer_drain(output, evbuffer_get_length(output));
        evbuffer_add_printf(output,
                            "HTTP/1.1 %d Refused\r\nContent-Type: " JSON_TYPE
                            "\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
                            problem_status(problem), body.size, body.data);
        event_del(connection->reword);
        connection->is_refused = true;
    }
    if (!connection->server->tls) /* as libevent keeps a socket's */
        evbuffer_freeze(output, true);
}

static void on_output(UNUSED struct evbuffer *output, const struct evbuffer_cb_info *change, void *context)
{
    struct connection *connection = context;
    if (change->n_added && !connection->request)
        event_active(connection->reword, EV_TIMEOUT, 0);
}

/* By now libevent has made its connection, which it gives to the stream's callbacks. */
static void adopt(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct connection *connection = context;
    struct server *server = connection->server;
    struct event_base *loop = bufferevent_get_base(connection->stream);
    bufferevent_getcb(connection->stream, NULL, NULL, NULL, (void **)&connection->http);
    setsockopt(bufferevent_getfd(connection->stream), IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    connection->deadline = timer_new(loop, on_deadline, connection);
    connection->reword = timer_new(loop, reword_refusal, connection);
    connection->on_output = evbuffer_add_cb(bufferevent_get_output(connection->stream), on_output, connection);
    evhttp_connection_set_closecb(connection->http, on_closed, connection);
    map_put_bytes(&server->connections, &connection->http, sizeof(void *), connection);
    await_request(NULL, connection);
    if (map_count(&server->connections) > service_share_of_files(MOST_CONNECTIONS, 2))
        connection_cut(lobby_next_to_go(&server->idle));
}

static struct bufferevent *on_accepted(struct event_base *loop, void *context)
{
    struct connection *connection = xmalloc(sizeof *connection);
    struct server *server = context;
    SSL *tls = server->tls ? SSL_new(server->tls) : NULL;
    *connection = (struct connection){ server };
    connection->stream =
        tls ? bufferevent_openssl_socket_new(loop, -1, tls, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!connection->stream || !tls != !server->tls ||
        event_base_once(loop, -1, EV_TIMEOUT, adopt, connection, NULL) < 0)
        abort(); /* out of memory */
    return connection->stream;
}

static void add_safety_headers(struct evhttp_request *request)
{
    static const char *const headers[][2] = {
        { "Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                                     "connect-src 'self'; base-uri 'none'; "
                                     "form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'" },
        { "X-Content-Type-Options", "nosniff" },
        { "Cross-Origin-Resource-Policy", "same-origin" },
        { "Referrer-Policy", "no-referrer" },
        { "Cache-Control", "no-store" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
        evhttp_add_header(evhttp_request_get_output_headers(request), headers[i][0], headers[i][1]);
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct server *server = context;
    struct evhttp_connection *http = evhttp_request_get_connection(request);
    struct connection *connection = map_get_bytes(&server->connections, &http, sizeof(void *));
    connection->request = request;
    lobby_leave(&server->idle, &connection->seat);
    event_del(connection->deadline);
    evhttp_request_set_on_complete_cb(request, await_request, connection);
    add_safety_headers(request);
    server->handlers.requested(connection, request, server->handlers.context);
}

int server_open(struct event_base *loop, int listener, SSL_CTX *tls, struct server_handlers handlers, struct error *err)
{
    static struct server server;
    struct evhttp *http = evhttp_new(loop);
    server = (struct server){ tls, handlers };
    if (!http || evhttp_accept_socket(http, listener) < 0)
        return error_set(err, -ENOMEM, "cannot start the HTTP server");
    evhttp_set_bevcb(http, on_accepted, &server);
    evhttp_set_gencb(http, on_request, &server);
    evhttp_set_allowed_methods(http, UINT16_MAX);
    evhttp_set_max_headers_size(http, MOST_HEADER_BYTES);
    evhttp_set_max_body_size(http, MOST_BODY_BYTES);
    evhttp_set_timeout(http, STALL_SECONDS);
    return 0;
}

void connection_watch(struct connection *connection, void *watcher)
{
    connection->watcher = watcher;
}

void connection_begin(struct connection *connection, int status, bool streams)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(connection->request);
    if (status == problem_status(PROBLEM_UNAUTHORIZED))
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    if (streams)
        evhttp_add_header(headers, "Connection", "close");
    evhttp_send_reply_start(connection->request, status, NULL);
    if (!streams) {
        timer_start(connection->deadline, REQUEST_SECONDS * USEC_PER_SEC);
        return;
    }
    bufferevent_set_timeouts(connection->stream, NULL, &(struct timeval){ .tv_sec = STALL_SECONDS });
    bufferevent_setwatermark(connection->stream, EV_READ, 0, KIB);
    bufferevent_enable(connection->stream, EV_READ); /* to notice that the client leaves */
}

/* It may come late, even after the answer has ended. */
static void on_sent(UNUSED struct evhttp_connection *http, void *context)
{
    struct connection *connection = context;
    if (connection->watcher)
        connection->server->handlers.sent(connection->watcher);
}

void connection_send(struct connection *connection, struct evbuffer *data)
{
    evhttp_send_reply_chunk_with_cb(connection->request, data, on_sent, connection);
}

void connection_end(struct connection *connection)
{
    connection->watcher = NULL;
    evhttp_send_reply_end(connection->request);
}

void connection_reply(struct connection *connection, int status, const char *type, const void *data, size_t size)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(connection->request);
    AUTO(freep) char *length = xasprintf("%zu", size);
    evhttp_add_header(headers, "Content-Type", type);
    evhttp_add_header(headers, "Content-Length", length);
    connection_begin(connection, status, false);
    if (evhttp_request_get_command(connection->request) != EVHTTP_REQ_HEAD)
        bufferevent_write(connection->stream, data, size);
    connection_end(connection);
}

void connection_refuse(struct connection *connection, enum problem problem, const char *message)
{
    AUTO(buf_free) struct buf body = { 0 };
    problem_format(problem, message, &body);
    connection_reply(connection, problem_status(problem), JSON_TYPE, body.data, body.size);
}
