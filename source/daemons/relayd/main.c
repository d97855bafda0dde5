/* sge_relayd: tells qmaster who a local client is, and then passes bytes both ways without reading them. */
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/follow.h"
#include "daemon/whois.h"
#include "tunnel.h"

#include <pwd.h>

/* A tunnel takes two descriptors, and one user may have a quarter of all. */
#define FILES_DIVISOR 8

static void on_dialled(struct bufferevent *master, const char *host, const char *failure, void *context)
{
    struct tunnel *tunnel = context;
    if (!master) {
        tunnel_refuse(tunnel, failure, !strstr(failure, TLS_KEYS_DIFFER));
        return;
    }
    evbuffer_add_frame(bufferevent_get_output(master), MSG_HELLO_CLIENT, tunnel->who, 0);
    tunnel_join(tunnel, master, host);
}

static void on_identified(const struct identity *who, const char *failure, void *context)
{
    struct tunnel *tunnel = context;
    if (!who) {
        tunnel_refuse(tunnel, failure, false);
        return;
    }
    tunnel->who = object_copy(&identity_type, who);
    text_replace(&tunnel->who->home, NULL);
    tls_dial_master(tunnel->relay->tls, tunnel->relay->loop, tunnel->relay->resolver, on_dialled, tunnel);
}

static void on_accepted(int fd, void *context)
{
    struct relay *relay = context;
    struct ucred peer = { .uid = (uid_t)-1 };
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }); /* whois_ask() reports a failure */
    AUTO(freep) char *user = xasprintf("%u", peer.uid);
    unsigned most = service_share_of_files(relay->cell.max_user_connections, FILES_DIVISOR);
    if (counter_get(&relay->connections, user) >= most)
        socket_refuse(fd, "denied: you have %u connections to qmaster from this host, the limit (max_user_connections)",
                      most);
    else
        whois_ask(relay->whois, fd, on_identified, tunnel_new(relay, fd, user));
}

/* A caller that gets nothing looks it up by itself. */
static void tell_home(const struct identity *who, UNUSED const char *failure, void *context)
{
    AUTO(freep) int *fd = context;
    if (who && who->home)
        send(*fd, who->home, strlen(who->home) + 1, MSG_NOSIGNAL);
    close(*fd);
}

static void on_home_wanted(int fd, void *context)
{
    whois_ask(((struct relay *)context)->whois, fd, tell_home, memcpy(xmalloc(sizeof fd), &fd, sizeof fd));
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
    int listener = open_files(&relay->cell, account, err) < 0 ? -1 : service_listen_local(&relay->cell, "relayd", err);
    int homes = listener < 0 ? -1 : service_listen_local(&relay->cell, CELL_HOMES, err);
    if (homes < 0 || (needs_other_user && tls_open(&relay->cell, &relay->tls, err) < 0))
        return -EIO;
    if (service_become(account) < 0)
        return error_errno(err, "cannot give up root");
    if (!needs_other_user && tls_open(&relay->cell, &relay->tls, err) < 0) /* root may have no say on a file server */
        return -EIO;
    relay->loop = service_loop_new();
    relay->whois = whois_new(relay->loop, &relay->cell);
    whois_add_homes(relay->whois);
    relay->resolver = worker_new(relay->loop);
    master_follow(&relay->cell, relay->loop, relay->resolver, tunnels_follow, relay);
    service_accept(relay->loop, listener, on_accepted, relay);
    service_accept(relay->loop, homes, on_home_wanted, relay);
    return 0;
}

/* For the start-up scripts. Returns 0 if a relay ran. */
static int find_running(struct relay *relay, bool stop, struct error *err)
{
    struct ucred peer;
    AUTO(closep) int connection =
        cell_load(&relay->cell, err) < 0 ? -1 : cell_connect(&relay->cell, "relayd", &peer, err);
    return connection < 0 || !stop ? MIN(connection, 0) : service_stop(peer.pid, PARTING_SECONDS, err);
}

int main(int argc, char **argv)
{
    static struct relay relay;
    struct error err;
    if (argc == 2 && (streq(argv[1], "-stop") || streq(argv[1], "-status")))
        return find_running(&relay, streq(argv[1], "-stop"), &err) < 0 ? service_fail(&err) : 0;
    if (argc == 2 && streq(argv[1], "-guest"))
        return guest_serve(&relay);
    if (argc > 1) {
        printf("%s\nusage: sge_relayd [-help] [-status] [-stop]\n", cell_version_line());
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
