#include "wire/cell.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "base/version.h"
#include "model/codecs.h"
#include "model/keyfile.h"
#include "model/names.h"

static const struct codec codec_dialect = CODEC_ENUM("dialect", "sge", "ocs", "uge");

/* clang-format off */
#define IDLE(name_) { .name = (name_), .flags = FIELD_OBSOLETE }

static const struct field bootstrap_fields[] = {
    FIELD(1, "admin_user",        struct cell, admin_user,      codec_string, NULL),
    FIELD(2, "default_domain",    struct cell, default_domain,  codec_string, NULL),
    FIELD(3, "ignore_fqdn",       struct cell, ignore_fqdn,     codec_bool,   "true"),
    FIELD(4, "spooling_method",   struct cell, spooling_method, codec_string, "berkeleydb", .flags = FIELD_DEFAULT_ONLY),
    FIELD(5, "spooling_params",   struct cell, database_dir,    codec_path,   NULL),
    FIELD(6, "qmaster_spool_dir", struct cell, qmaster_dir,     codec_path,   NULL),
    FIELD(7, "security_mode",     struct cell, security_mode,   codec_string, "key"),
    FIELD(8, "cluster_id",        struct cell, cluster_id,      codec_name,   NULL),
    FIELD(9, "qmaster_port",      struct cell, qmaster_port,    codec_u32,    "6444"),
    FIELD(10, "listen_address",   struct cell, listen_address,  codec_string, NULL),
    FIELD(11, "max_user_connections", struct cell, max_user_connections, codec_u32, "2048"),
    FIELD(12, "dialect",          struct cell, dialect,         codec_dialect, "sge"),
    IDLE("Version:"), IDLE("spooling_lib"), IDLE("binary_path"), IDLE("listener_threads"), IDLE("worker_threads"),
    IDLE("reader_threads"), IDLE("scheduler_threads"), IDLE("jvm_threads"), IDLE("security_params"),
    IDLE("communication_params"), IDLE("debug_params"),
};
/* clang-format on */

static const struct object_type bootstrap_type = OBJECT_TYPE("bootstrap file", struct cell, bootstrap_fields);

static int read_security(struct cell *cell, const char *path, struct error *err)
{
    static const char *const names[] = { [SECURITY_KEY] = "key", [SECURITY_MUNGE] = "munge", [SECURITY_NONE] = "none" };
    if (cell->security_mode && strcaseeq(cell->security_mode, "tls")) /* Open Cluster Scheduler's word */
        text_replace(&cell->security_mode, names[SECURITY_KEY]);
    for (cell->security = 0; cell->security < ARRAY_SIZE(names); cell->security++)
        if (strcaseeq(text_or(cell->security_mode, "none"), names[cell->security]))
            return 0;
    return error_set(err, -EINVAL, "error: %s: security_mode is \"%s\", and not key, munge or none", path,
                     cell->security_mode);
}

static int read_bootstrap(struct cell *cell, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, "bootstrap");
    AUTO(keylines_free) struct vec lines = { 0 };
    struct stat status;
    if (stat(path, &status) < 0) {
        if (errno != ENOENT)
            return error_errno(err, "error: cannot read \"%s\"", path);
        return error_set(err, -ENOENT, "error: cell directory \"%s/%s\" doesn't exist or is not installed", cell->root,
                         cell->name);
    }
    cell->owner = status.st_uid;
    object_init(&bootstrap_type, cell);
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    EACH (struct keyline, line, &lines) {
        if (!*line->value && streq(line->key, "security_mode")) /* which would read as none */
            return error_set(err, -EINVAL, "error: %s:%u: security_mode has no value", path, line->number);
        if (object_set(&bootstrap_type, cell, line->key, line->value, err) < 0) {
            error_prefix(err, "%s:%u: ", path, line->number);
            return -EINVAL;
        }
    }
    if (!cell->cluster_id || strlen(cell->cluster_id) > 32 || !cell->database_dir || !cell->qmaster_dir)
        return error_set(err, -EINVAL, "error: %s needs cluster_id, spooling_params and qmaster_spool_dir", path);
    if (cell->max_user_connections == 0)
        return error_set(err, -EINVAL, "error: %s: max_user_connections must be at least 1", path);
    return read_security(cell, path, err);
}

/* A host keeps the name that the cluster has for it, which its jobs, queues and spool go by. Any other gets the first.
 * Two execution hosts never become one. */
static void add_aliases(const struct host_names *known, const struct strv *names, struct strv *clashes)
{
    AUTO(freep) char *chosen = NULL;
    EACH (char, name, names) {
        AUTO(freep) char *label = host_plain_label(name);
        if (!chosen || host_names_rank(known, label) > host_names_rank(known, chosen))
            text_replace(&chosen, label);
    }
    EACH (char, name, names) {
        AUTO(freep) char *label = host_plain_label(name);
        if (streq(label, chosen) || host_names_rank(known, label) < RANK_EXECUTES)
            host_alias_add(name, chosen);
        else
            strv_push_owned(clashes, xasprintf("%s and %s", chosen, label));
    }
}

/* Each line has the names of one host. */
int cell_read_aliases(struct cell *cell, const struct host_names *known, struct strv *clashes, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, "host_aliases"), *known_path = cell_path(cell, HOST_NAMES_FILE);
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(host_names_free) struct host_names listed = { 0 };
    char host[HOST_NAME_MAX + 1] = "";
    if (gethostname(host, sizeof host - 1) < 0)
        return error_errno(err, "error: cannot get the host name");
    if (access(path, F_OK) == 0 && keylines_read(path, &lines, err) < 0)
        return -EIO;
    if (lines.count && !known)
        host_names_read(known_path, &listed);
    host_aliases_forget();
    EACH (struct keyline, line, &lines) {
        AUTO(strv_free) struct strv names = { 0 };
        line->value[strcspn(line->value, "#")] = '\0';
        strv_split(&names, line->key, ",;");
        strv_split(&names, line->value, ";" LIST_SEPARATORS);
        add_aliases(known ? known : &listed, &names, clashes);
    }
    AUTO(freep) char *label = host_plain_label(host);
    text_replace(&cell->host, label);
    text_replace(&cell->full_host, host_full_name(host, label));
    return 0;
}

static int read_cell(struct cell *cell, struct error *err)
{
    const char *root = getenv("SGE_ROOT"), *name = getenv("SGE_CELL");
    if (!root || !*root)
        return error_set(err, -ENOENT,
                         "critical error: Please set the environment variable SGE_ROOT.\n"
                         "The cell's settings do that: . SGE_ROOT/default/common/settings.sh");
    cell->root = xstrdup(root);
    cell->name = xstrdup(name && *name ? name : "default");
    cell->common = xasprintf("%s/%s/common", cell->root, cell->name);
    return read_bootstrap(cell, err) < 0 ? -EINVAL : 0;
}

static int overrule_dialect(struct cell *cell, struct error *err)
{
    const char *dialect = getenv("SGE_DIALECT");
    if (dialect && *dialect && field_parse(object_field(&bootstrap_type, "dialect"), cell, dialect, err) < 0)
        return error_set(err, -EINVAL, "error: SGE_DIALECT is \"%s\", and not sge, ocs or uge", dialect);
    return 0;
}

int cell_load(struct cell *cell, struct error *err)
{
    const char *port = getenv("SGE_QMASTER_PORT");
    AUTO(strv_free) struct strv clashes = { 0 };
    int rc = read_cell(cell, err);
    if (rc < 0)
        return rc;
    if ((port && *port && !parse_u32(port, &cell->qmaster_port)) || cell->qmaster_port == 0 ||
        cell->qmaster_port > 65535)
        return error_set(err, -EINVAL, "error: SGE_QMASTER_PORT is not a port number");
    if (overrule_dialect(cell, err) < 0)
        return -EINVAL;
    host_rules_set(cell->ignore_fqdn, cell->default_domain);
    return cell_read_aliases(cell, NULL, &clashes, err);
}

int cell_find_dialect(enum dialect *ret, struct error *err)
{
    AUTO(cell_free) struct cell cell = { 0 };
    if (read_cell(&cell, &(struct error){ 0 }) < 0)
        cell.dialect = DIALECT_SGE;
    if (overrule_dialect(&cell, err) < 0)
        return -EINVAL;
    *ret = cell.dialect;
    return 0;
}

const char *cell_version_line(void)
{
    static const char *const lines[DIALECT_COUNT] = {
        [DIALECT_SGE] = PRODUCT_BANNER, [DIALECT_OCS] = OCS_BANNER, [DIALECT_UGE] = UGE_BANNER
    };
    enum dialect dialect = DIALECT_SGE;
    struct error err;
    if (cell_find_dialect(&dialect, &err) < 0) {
        fprintf(stderr, "%s\n", err.text);
        exit(1);
    }
    return lines[dialect];
}

void cell_free(struct cell *cell)
{
    object_clear(&bootstrap_type, cell);
    free(cell->root);
    free(cell->name);
    free(cell->common);
    free(cell->host);
    free(cell->full_host);
}

char *cell_path(const struct cell *cell, const char *file)
{
    return xasprintf("%s/%s", cell->common, file);
}

int cell_master_host(const struct cell *cell, char **ret, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, "act_qmaster");
    AUTO(keylines_free) struct vec lines = { 0 };
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    if (lines.count == 0)
        return error_set(err, -EINVAL, "error: %s names no host", path);
    *ret = xstrdup(((struct keyline *)lines.items[0])->key);
    return 0;
}

bool cell_is_master_host(const struct cell *cell)
{
    AUTO(freep) char *named = NULL;
    AUTO(freep) char *label =
        cell_master_host(cell, &named, &(struct error){ 0 }) == 0 ? host_plain_label(named) : NULL;
    return streq(label, cell->host);
}

void cell_explain_unreachable(const struct cell *cell, const char *master, struct error *err)
{
    if (streq(err->text, strerror(ECONNREFUSED)))
        error_format(err, 1, "%s; root starts it there with %s/sgemaster start", strerror(ECONNREFUSED), cell->common);
    error_prefix(err, "unable to send message to qmaster using port %u on host \"%s\": ", cell->qmaster_port,
                 text_or(master, "?"));
}

char *cell_run_directory(const struct cell *cell)
{
    return xasprintf("/run/sge/%s", cell->cluster_id);
}

char *cell_host_directory(const struct cell *cell)
{
    return geteuid() == 0 ? cell_run_directory(cell) : xasprintf("%s/%s/spool/%s", cell->root, cell->name, cell->host);
}

socklen_t cell_socket_address(const struct cell *cell, const char *daemon, bool of_root, struct sockaddr_un *ret)
{
    AUTO(freep) char *directory = cell_run_directory(cell);
    *ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
    int length = snprintf(ret->sun_path + !of_root, sizeof ret->sun_path - 1, "%s/%s", directory, daemon);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

int cell_connect(const struct cell *cell, const char *daemon, struct ucred *ret_peer, struct error *err)
{
    for (int of_root = 1; of_root >= 0; of_root--) {
        struct sockaddr_un address;
        socklen_t length = cell_socket_address(cell, daemon, of_root, &address), size = sizeof *ret_peer;
        AUTO(closep) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0)
            return error_errno(err, "cannot make a socket");
        if (connect(fd, (struct sockaddr *)&address, length) < 0)
            continue;
        if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, ret_peer, &size) < 0)
            return error_errno(err, "cannot tell who runs sge_%s", daemon);
        if (ret_peer->uid != 0 && ret_peer->uid != cell->owner && ret_peer->uid != geteuid())
            return error_set(err, -EPERM,
                             "the socket of sge_%s belongs to user id %u, who is neither root nor the admin user",
                             daemon, ret_peer->uid);
        return take_fd(&fd);
    }
    if (streq(daemon, "qmaster"))
        return error_set(err, -ECONNREFUSED,
                         "no sge_qmaster runs on host \"%s\"; root starts it with %s/sgemaster start", cell->host,
                         cell->common);
    return error_set(err, -ECONNREFUSED, "no sge_%s runs on host \"%s\"", daemon, cell->host);
}
