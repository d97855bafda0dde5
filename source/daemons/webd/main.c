/* sge_webd: serves the metrics, the API and the page. It is a client of qmaster, which checks each request's token. */
#include "announce.h"
#include "base/log.h"
#include "base/number.h"
#include "base/version.h"
#include "client/flags.h"
#include "client/session.h"
#include "daemon/service.h"
#include "exchange.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/prctl.h>

struct settings {
    char *listen, *certificate, *key, *url, *user, *pid_file, *log_file;
    char *address; /* these two are from the first */
    uint32_t port;
};

static int parse_address(struct settings *settings, struct error *err)
{
    const char *given = text_or(settings->listen, "127.0.0.1:9464"), *colon = strrchr(given, ':');
    size_t brackets = colon && *given == '[' && colon[-1] == ']';
    struct in6_addr parsed;
    settings->address = xstrndup(given + brackets, colon ? (size_t)(colon - given) - 2 * brackets : 0);
    if (strcaseeq(settings->address, "localhost"))
        text_replace(&settings->address, "127.0.0.1");
    if (!colon || evutil_inet_pton(brackets ? AF_INET6 : AF_INET, settings->address, &parsed) != 1 ||
        !parse_u32(colon + 1, &settings->port) || settings->port == 0 || settings->port > UINT16_MAX)
        return error_set(
            err, -EINVAL,
            "-listen takes a numeric address and a port, such as 127.0.0.1:9464, [::1]:9464 or 0.0.0.0:9464, "
            "and not \"%s\"",
            given);
    return 0;
}

static int settle_url(struct settings *settings, const struct cell *cell, struct error *err)
{
    const char *scheme = settings->certificate ? "https" : "http";
    AUTO(freep) char *own = xasprintf(strchr(settings->address, ':') ? "%s://[%s]:%u" : "%s://%s:%u", scheme,
                                      settings->address, settings->port);
    bool is_any = streq(settings->address, "0.0.0.0") || streq(settings->address, "::");
    if (!settings->certificate != !settings->key)
        return error_set(err, -EINVAL, "-cert and -key go together");
    if (!settings->certificate && !web_url_is_loopback(own))
        return error_set(err, -EINVAL, "%s is no loopback address, and needs a certificate: give -cert and -key",
                         settings->address);
    if (!settings->url)
        settings->url = is_any ? xasprintf("%s://%s:%u", scheme, cell->full_host, settings->port) : TAKE(own);
    size_t length = strlen(settings->url);
    if (length && settings->url[length - 1] == '/')
        settings->url[length - 1] = '\0';
    if (!web_url_is_valid(settings->url))
        return error_set(err, -EINVAL, "-url takes https://HOST[:PORT] without a path, and not \"%s\"", settings->url);
    if (!text_after(settings->url, "https:") && (settings->certificate || !web_url_is_loopback(settings->url)))
        return error_set(err, -EINVAL, "-url must start with https://, or tokens would cross the network in the clear");
    return 0;
}

static int load_certificate(const struct settings *settings, SSL_CTX **ret, struct error *err)
{
    if (!settings->certificate)
        return 0;
    SSL_CTX *tls = *ret = SSL_CTX_new(TLS_server_method());
    if (!tls || !SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION))
        return error_set(err, -ENOMEM, "cannot set up TLS");
    SSL_CTX_set_default_passwd_cb_userdata(tls, ""); /* nobody is there to be asked */
    const char *fault =
        SSL_CTX_use_certificate_chain_file(tls, settings->certificate) != 1 ? settings->certificate
        : SSL_CTX_use_PrivateKey_file(tls, settings->key, SSL_FILETYPE_PEM) != 1 || SSL_CTX_check_private_key(tls) != 1
            ? settings->key
            : NULL;
    if (fault && access(fault, R_OK) < 0)
        return error_errno(err, "cannot read %s", fault);
    return fault ? error_set(err, -EINVAL, "%s is not %s, in PEM", fault,
                             fault == settings->key ? "the certificate's key without a passphrase" : "a certificate")
                 : 0;
}

static int find_account(const struct settings *settings, struct account *ret, struct error *err)
{
    const char *name = text_or(settings->user, "nobody");
    const struct passwd *entry = getpwnam(name);
    *ret = (struct account){ geteuid(), getegid() };
    if (ret->uid != 0 && !settings->user)
        return 0;
    if (!entry)
        return error_set(err, -EINVAL, "there is no user \"%s\" for it to run as; see -user", name);
    if (ret->uid != 0 && entry->pw_uid != ret->uid)
        return error_set(err, -EPERM, "only root can make it run as \"%s\"", name);
    *ret = (struct account){ entry->pw_uid, entry->pw_gid };
    return 0;
}

/* A daemon leaves the directory that it was started in. */
static void make_absolute(char **path)
{
    AUTO(freep) char *here = *path && **path != '/' ? getcwd(NULL, 0) : NULL, *given = here ? *path : NULL;
    if (here)
        *path = xasprintf("%s/%s", here, given);
}

static int open_log(const struct settings *settings, const struct cell *cell, struct account account, struct error *err)
{
    if (!settings->log_file) {
        log_use_syslog(!getenv("SGE_ND"));
        return 0;
    }
    AUTO(closep) int log = open(settings->log_file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (log < 0 || fchown(log, account.uid, (gid_t)-1) < 0)
        return error_errno(err, "cannot write %s", settings->log_file);
    log_open(settings->log_file, cell->host);
    return 0;
}

static int check_access(const struct cell *cell, struct error *err)
{
    AUTO(freep) char *bootstrap = cell_path(cell, "bootstrap"),
                     *qacct = xasprintf("%s/bin/" PRODUCT_ARCH "/qacct", cell->root);
    const char *closed = access(bootstrap, R_OK) < 0 ? bootstrap : access(qacct, X_OK) < 0 ? qacct : NULL;
    return closed ? error_errno(err, "it runs as user id %u (see -user), who cannot use %s", getuid(), closed) : 0;
}

static int start(struct settings *settings, struct cell *cell, struct event_base **ret_loop, struct error *err)
{
    struct account account;
    SSL_CTX *tls = NULL;
    char **paths[] = { &settings->certificate, &settings->key, &settings->pid_file, &settings->log_file };
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        make_absolute(paths[i]);
    if (parse_address(settings, err) < 0 || cell_load(cell, err) < 0 || settle_url(settings, cell, err) < 0 ||
        find_account(settings, &account, err) < 0 || service_start(err) < 0 ||
        load_certificate(settings, &tls, err) < 0 || (settings->pid_file && service_lock(settings->pid_file, err) < 0))
        return -EINVAL;
    int listener = service_listen_at(settings->address, settings->port, err);
    if (listener < 0 || open_log(settings, cell, account, err) < 0 || announce_start(cell, settings->url, err) < 0)
        return -EIO;
    /* Tokens pass through its memory, and other processes of its user must not look at that. */
    if (service_become(account) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0)
        return error_errno(err, "cannot give up root");
    if (check_access(cell, err) < 0)
        return -EACCES;
    advice_mute();
    *ret_loop = service_loop_new();
    return server_open(*ret_loop, listener, tls, exchanges_open(*ret_loop, cell, text_after(settings->url, "https:")),
                       err);
}

int main(UNUSED int argc, char **argv)
{
    /* clang-format off */
    static const struct flag flags[] = {
        { "-listen",  "address:port", flag_text, offsetof(struct settings, listen),      "where it listens; 127.0.0.1:9464 by default" },
        { "-cert",    "file",         flag_text, offsetof(struct settings, certificate), "a certificate chain, which any address but loopback needs" },
        { "-key",     "file",         flag_text, offsetof(struct settings, key),         "its private key" },
        { "-url",     "url",          flag_text, offsetof(struct settings, url),         "the address for qmon's links, such as a proxy's" },
        { "-user",    "name",         flag_text, offsetof(struct settings, user),        "whom it becomes if root starts it; nobody by default" },
        { "-pidfile", "file",         flag_text, offsetof(struct settings, pid_file),    "write its process id there" },
        { "-log",     "file",         flag_text, offsetof(struct settings, log_file),    "log there, and not to syslog" },
    };
    /* clang-format on */
    static const struct command command = { "sge_webd", NULL, flags, ARRAY_SIZE(flags), NULL };
    static struct settings settings;
    static struct cell cell;
    struct event_base *loop = NULL;
    struct error err;
    if (flags_parse(&command, argv + 1, &settings, &err) < 0 || start(&settings, &cell, &loop, &err) < 0)
        return service_fail(&err);
    log_milestone("starting up %s, at %s", PRODUCT_BANNER, settings.url);
    service_ready();
    event_base_dispatch(loop);
    log_milestone("controlled shutdown");
    return 0;
}
