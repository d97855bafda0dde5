/* sge_relayd: tells qmaster who a local client is, and then passes bytes both ways without reading them. */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/channel.h"
#include "daemon/service.h"
#include "daemon/tls.h"
#include "daemon/whois.h"

#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/pidfd.h>

#define MOST_BUFFERED_BYTES (256 * KIB)
#define PARTING_SECONDS 30

struct relay {
    struct cell cell;
    struct event_base *loop;
    struct tls *tls;
    struct whois *whois;
    struct worker *resolver;
};

struct tunnel {
    struct relay *relay;
    struct identity *who;
    struct bufferevent *client, *master;
};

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

static void on_parted(struct bufferevent *stream, UNUSED void *context)
{
    bufferevent_free(stream);
}

static void on_parting_failed(struct bufferevent *stream, UNUSED short what, UNUSED void *context)
{
    bufferevent_free(stream);
}

/* Frees the stream once its output has left. */
static void part(struct bufferevent *stream)
{
    if (evbuffer_get_length(bufferevent_get_output(stream)) == 0) {
        bufferevent_free(stream);
        return;
    }
    bufferevent_disable(stream, EV_READ);
    bufferevent_set_timeouts(stream, NULL, &(struct timeval){ .tv_sec = PARTING_SECONDS });
    bufferevent_setcb(stream, NULL, on_parted, on_parting_failed, NULL);
}

static void tunnel_free(struct tunnel *tunnel)
{
    object_free(&identity_type, tunnel->who);
    free(tunnel);
}

static void on_closed(struct bufferevent *stream, UNUSED short what, void *context)
{
    on_readable(stream, context);
    part(other_end(context, stream));
    bufferevent_free(stream);
    tunnel_free(context);
}

static void refuse(struct tunnel *tunnel, const char *reason)
{
    evbuffer_add_frame(bufferevent_get_output(tunnel->client), MSG_UNREACHABLE, &(struct note){ (char *)reason, 1 }, 0);
    part(tunnel->client);
    tunnel_free(tunnel);
}

static void on_dialled(struct bufferevent *master, const char *failure, void *context)
{
    struct tunnel *tunnel = context;
    if (!master) {
        refuse(tunnel, failure);
        return;
    }
    tunnel->master = master;
    evbuffer_add_frame(bufferevent_get_output(master), MSG_HELLO_CLIENT, tunnel->who, 0);
    struct bufferevent *ends[] = { tunnel->client, master };
    for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
        bufferevent_setcb(ends[i], on_readable, on_drained, on_closed, tunnel);
        bufferevent_enable(ends[i], EV_READ);
    }
}

static void on_identified(const struct identity *who, const char *failure, void *context)
{
    struct tunnel *tunnel = context;
    if (!who) {
        refuse(tunnel, failure);
        return;
    }
    tunnel->who = object_copy(&identity_type, who);
    tls_dial_master(tunnel->relay->tls, tunnel->relay->loop, tunnel->relay->resolver, on_dialled, tunnel);
}

static void on_accepted(int fd, void *context)
{
    struct relay *relay = context;
    struct tunnel *tunnel = xmalloc(sizeof *tunnel);
    *tunnel = (struct tunnel){ .relay = relay, .client = stream_from_socket(relay->loop, fd) };
    whois_ask(relay->whois, fd, on_identified, tunnel);
}

/* A submit host may have the cell read-only, so root's relay keeps its two files on the host. */
static int open_files(const struct cell *cell, struct account account, struct error *err)
{
    AUTO(freep) char *directory = cell_host_directory(cell), *log_path = xasprintf("%s/relayd.messages", directory);
    if (service_lock_host(cell, "relayd", err) < 0)
        return -EBUSY;
    AUTO(closep) int log = open(log_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (log < 0 || fchown(log, account.uid, account.gid) < 0)
        return error_errno(err, "cannot write %s", log_path);
    log_open(log_path, cell->host);
    return 0;
}

static int start(struct relay *relay, struct error *err)
{
    struct account account;
    if (cell_load(&relay->cell, err) < 0 || service_start(err) < 0 ||
        service_admin_account(&relay->cell, &account, err) < 0)
        return -EIO;
    bool needs_other_user = account.uid == 0;
    if (needs_other_user) {
        const struct passwd *nobody = getpwnam("nobody");
        account = nobody ? (struct account){ nobody->pw_uid, nobody->pw_gid } : (struct account){ 65534, 65534 };
    }
    int listener = service_listen_local(&relay->cell, "relayd", err);
    if (listener < 0 || open_files(&relay->cell, account, err) < 0 ||
        (needs_other_user && tls_open(&relay->cell, &relay->tls, err) < 0))
        return -EIO;
    if (service_become(account) < 0)
        return error_errno(err, "cannot give up root");
    if (!needs_other_user && tls_open(&relay->cell, &relay->tls, err) < 0) /* root may have no say on a file server */
        return -EIO;
    relay->loop = service_loop_new();
    relay->whois = whois_new(relay->loop, relay->cell.host);
    relay->resolver = worker_new(relay->loop);
    service_accept(relay->loop, listener, on_accepted, relay);
    return 0;
}

/* For the start-up scripts. Returns 0 if a relay ran. */
static int find_running(struct relay *relay, bool stop, struct error *err)
{
    struct ucred peer;
    AUTO(closep) int connection =
        cell_load(&relay->cell, err) < 0 ? -1 : cell_connect(&relay->cell, "relayd", &peer, err);
    if (connection < 0 || !stop)
        return MIN(connection, 0);
    AUTO(closep) int process = pidfd_open(peer.pid, 0);
    if (kill(peer.pid, SIGTERM) < 0)
        return error_errno(err, "cannot stop process %d", peer.pid);
    if (process >= 0 && poll(&(struct pollfd){ .fd = process, .events = POLLIN }, 1, 1000 * PARTING_SECONDS) <= 0)
        return error_set(err, -ETIMEDOUT, "process %d does not stop", peer.pid);
    return 0;
}

int main(int argc, char **argv)
{
    static struct relay relay;
    struct error err;
    if (argc == 2 && (streq(argv[1], "-stop") || streq(argv[1], "-status")))
        return find_running(&relay, streq(argv[1], "-stop"), &err) < 0 ? service_fail(&err) : 0;
    if (argc > 1) {
        printf("%s\nusage: sge_relayd [-help] [-status] [-stop]\n", PRODUCT_BANNER);
        return !streq(argv[1], "-help");
    }
    if (start(&relay, &err) < 0)
        return service_fail(&err);
    log_milestone("starting up %s", PRODUCT_BANNER);
    service_ready();
    event_base_dispatch(relay.loop);
    log_milestone("controlled shutdown");
    return 0;
}
