#include "exchange.h"

#include "base/log.h"
#include "base/process.h"
#include "base/signals.h"
#include "daemon/channel.h"
#include "daemon/service.h"
#include "files.h"
#include "pace.h"
#include "routes.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define MOST_BUFFERED_BYTES MIB /* of an answer, beyond which its process waits for the reader */
#define NICENESS 5              /* beside qmaster and the commands, a page can wait */

/* At once. Further streams are refused, and other requests wait. */
static const struct {
    unsigned in_all, for_a_token;
} bounds[ROUTE_KINDS] = { [ROUTE_PLAIN] = { 64, 16 }, [ROUTE_REPORT] = { 4, 2 }, [ROUTE_STREAM] = { 256, 128 } };

struct exchange {
    struct dispatcher *dispatcher;
    const struct route *route;
    struct connection *connection; /* NULL once it is answered or lost */
    struct evhttp_request *request;
    char *secret;
    pid_t pid; /* 0 before it starts, and after it has been reaped */
    bool has_started, has_failed, has_head, is_sending, is_at_end;
    uint64_t start_usec;
    struct bufferevent *pipe;
    struct event *deadline;
};

struct dispatcher {
    struct event_base *loop;
    const struct cell *cell;
    bool is_secure;
    struct vec exchanges; /* in the order of their arrival */
    unsigned running[ROUTE_KINDS];
    struct map running_for[ROUTE_KINDS]; /* by secret */
    struct event *turn;
    struct pace pace;
};

static void count(const struct exchange *exchange, int change)
{
    exchange->dispatcher->running[exchange->route->kind] += (unsigned)change;
    counter_add(&exchange->dispatcher->running_for[exchange->route->kind], exchange->secret, change);
}

static bool has_room(const struct dispatcher *dispatcher, enum route_kind kind, const char *secret)
{
    return dispatcher->running[kind] < bounds[kind].in_all &&
           counter_get(&dispatcher->running_for[kind], secret) < bounds[kind].for_a_token;
}

/* Its connection is no longer its business. It goes once its process has. */
static void release(struct exchange *exchange)
{
    exchange->connection = NULL;
    event_del(exchange->deadline);
    if (exchange->pipe)
        bufferevent_free(TAKE(exchange->pipe));
    if (exchange->pid) {
        kill(-exchange->pid, SIGKILL);
        return;
    }
    if (exchange->has_started)
        count(exchange, -1);
    timer_start(exchange->dispatcher->turn, 0);
    vec_remove(&exchange->dispatcher->exchanges, exchange);
    event_free(exchange->deadline);
    free(exchange->secret);
    free(exchange);
}

static void on_lost(void *exchange)
{
    release(exchange);
}

static void give_up(struct exchange *exchange, enum problem problem, const char *message)
{
    struct connection *connection = exchange->connection;
    if (exchange->has_head) {
        connection_cut(connection);
        return;
    }
    release(exchange);
    connection_refuse(connection, problem, message);
}

static void on_deadline(UNUSED evutil_socket_t fd, UNUSED short what, void *exchange)
{
    give_up(exchange, PROBLEM_TIMEOUT, "there was no answer in 120 s; a change may yet have been made");
}

static void pass_head(struct exchange *exchange, struct evbuffer *input)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(exchange->request);
    AUTO(freep) char *status = evbuffer_readln(input, NULL, EVBUFFER_EOL_LF);
    for (char *line; (line = evbuffer_readln(input, NULL, EVBUFFER_EOL_LF));) {
        AUTO(freep) char *name = line;
        if (!*name)
            break;
        strsep(&line, " ");
        name[strlen(name) - 1] = '\0';
        evhttp_add_header(headers, name, line);
    }
    bool streams = !evhttp_find_header(headers, "Content-Length");
    bool is_of_page = evhttp_find_header(evhttp_request_get_input_headers(exchange->request), "Cookie");
    if (is_of_page && exchange->route->kind == ROUTE_PLAIN)
        pace_charge(&exchange->dispatcher->pace, monotonic_usec() - exchange->start_usec);
    event_del(exchange->deadline);
    exchange->has_head = true;
    connection_begin(exchange->connection, (int)strtol(status, NULL, 10), streams);
}

static void on_sent(void *context)
{
    struct exchange *exchange = context;
    exchange->is_sending = false;
    if (exchange->pipe)
        bufferevent_trigger(exchange->pipe, EV_READ, BEV_TRIG_IGNORE_WATERMARKS | BEV_TRIG_DEFER_CALLBACKS);
}

static void pump(struct exchange *exchange)
{
    struct evbuffer *input = bufferevent_get_input(exchange->pipe);
    struct connection *connection = exchange->connection;
    bool is_over = exchange->is_at_end && !exchange->pid;
    if (!exchange->has_head && evbuffer_search(input, "\n\n", 2, NULL).pos >= 0)
        pass_head(exchange, input);
    if (exchange->has_head && evbuffer_get_length(input) && (!exchange->is_sending || is_over)) {
        exchange->is_sending = true;
        connection_send(connection, input);
    }
    if (!exchange->is_at_end) /* at a watermark, libevent would call again and again */
        (evbuffer_get_length(input) < MOST_BUFFERED_BYTES ? bufferevent_enable : bufferevent_disable)(exchange->pipe,
                                                                                                      EV_READ);
    if (is_over && exchange->has_head && !exchange->has_failed) {
        release(exchange);
        connection_end(connection);
    } else if (is_over && !exchange->is_sending) {
        give_up(exchange, PROBLEM_INTERNAL, "the process that served the request has failed");
    }
}

static void on_readable(UNUSED struct bufferevent *pipe, void *exchange)
{
    pump(exchange);
}

static void on_end(UNUSED struct bufferevent *pipe, UNUSED short what, void *exchange)
{
    ((struct exchange *)exchange)->is_at_end = true;
    pump(exchange);
}

static void on_child(UNUSED evutil_socket_t number, UNUSED short what, void *context)
{
    struct dispatcher *dispatcher = context;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        EACH (struct exchange, exchange, &dispatcher->exchanges) {
            if (exchange->pid != pid)
                continue;
            if (WIFSIGNALED(status) && exchange->connection)
                log_error("the process for %s was ended by signal %d", exchange->route->path, WTERMSIG(status));
            exchange->pid = 0;
            exchange->has_failed = status != 0;
            (exchange->connection ? pump : release)(exchange);
            break;
        }
    }
}

static int serve(const struct exchange *exchange, int pipe)
{
    signals_reset();
    if (setpgid(0, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || dup2(pipe, REPLY_FD) < 0 ||
        fcntl(REPLY_FD, F_SETFD, FD_CLOEXEC) < 0)
        return 1;
    setpriority(PRIO_PROCESS, 0, NICENESS); /* it fails if it is lower already */
    process_close_from(REPLY_FD + 1);
    return route_serve(exchange->route, exchange->request, exchange->dispatcher->cell, exchange->dispatcher->is_secure);
}

static void start(struct exchange *exchange)
{
    int ends[2] = { -1, -1 };
    exchange->start_usec = monotonic_usec();
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    if (pid == 0)
        _exit(serve(exchange, theirs));
    if (pid < 0) {
        log_error("cannot start a process for a request: %s", strerror(errno));
        give_up(exchange, PROBLEM_UNAVAILABLE, "sge_webd cannot start a process for the request");
        return;
    }
    setpgid(pid, pid); /* whoever comes first */
    evutil_make_socket_nonblocking(ours);
    exchange->pid = pid;
    exchange->has_started = true;
    exchange->pipe = stream_from_socket(exchange->dispatcher->loop, take_fd(&ours));
    bufferevent_setcb(exchange->pipe, on_readable, NULL, on_end, exchange);
    bufferevent_enable(exchange->pipe, EV_READ);
    count(exchange, 1);
}

static void on_turn(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct dispatcher *dispatcher = context;
    for (uint32_t i = 0; i < dispatcher->exchanges.count; i++) {
        struct exchange *exchange = dispatcher->exchanges.items[i];
        if (!exchange->has_started && has_room(dispatcher, exchange->route->kind, exchange->secret))
            start(exchange);
    }
}

static void take(struct dispatcher *dispatcher, struct exchange given)
{
    struct exchange *exchange = xmalloc(sizeof *exchange);
    *exchange = given;
    exchange->deadline = timer_new(dispatcher->loop, on_deadline, exchange);
    timer_start(exchange->deadline, REQUEST_SECONDS * USEC_PER_SEC);
    vec_push(&dispatcher->exchanges, exchange);
    connection_watch(exchange->connection, exchange);
    if (has_room(dispatcher, exchange->route->kind, exchange->secret))
        start(exchange);
}

static void on_requested(struct connection *connection, struct evhttp_request *request, void *context)
{
    struct dispatcher *dispatcher = context;
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    const char *path = text_or(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)), "");
    enum evhttp_cmd_type method = evhttp_request_get_command(request);
    const struct file *file = file_find(text_after(path, "/static/")), *page = file_find("index.html");
    const char *accepted = text_or(evhttp_find_header(evhttp_request_get_input_headers(request), "Accept"), "");
    AUTO(freep) char *subject = NULL, *allowed = NULL, *secret = route_secret(request, dispatcher->cell),
                     *pause = xasprintf("%u", pace_seconds(&dispatcher->pace));
    const struct route *route = route_find(method, path, &subject, &allowed);
    evhttp_add_header(headers, "X-Refresh-Seconds", pause);
    if (allowed)
        evhttp_add_header(headers, "Allow", allowed);
    if (file && (method & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)))
        connection_reply(connection, 200, file_type(file), file->data, file_size(file));
    else if (!route && !allowed && text_after(accepted, "text/html") && !text_after(path, "/api/"))
        connection_reply(connection, 404, file_type(page), page->data, file_size(page));
    else if (!secret && !(route && route->is_public) && !text_after(path, "/static/") && !streq(path, "/favicon.ico"))
        connection_refuse(connection, PROBLEM_UNAUTHORIZED,
                          "this needs \"Authorization: Bearer TOKEN\"; qmon -token makes one");
    else if (!route)
        connection_refuse(connection, allowed ? PROBLEM_METHOD : PROBLEM_NOT_FOUND,
                          allowed ? "this address does not take that method" : "there is no such address");
    else if (route->kind == ROUTE_STREAM && !has_room(dispatcher, ROUTE_STREAM, secret))
        connection_refuse(connection, PROBLEM_TOO_MANY, "too many streams are open: 256 in all, or 128 of this token");
    else
        take(dispatcher, (struct exchange){ dispatcher, route, connection, request, xstrdup(text_or(secret, "")) });
}

struct server_handlers exchanges_open(struct event_base *loop, const struct cell *cell, bool is_secure)
{
    static struct dispatcher dispatcher;
    static struct event *reaper;
    dispatcher = (struct dispatcher){ loop, cell, is_secure, .turn = timer_new(loop, on_turn, &dispatcher) };
    if (!(reaper = evsignal_new(loop, SIGCHLD, on_child, &dispatcher)) || event_add(reaper, NULL) < 0)
        abort(); /* out of memory */
    return (struct server_handlers){ on_requested, on_lost, on_sent, &dispatcher };
}
