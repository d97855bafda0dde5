/* Where a cluster lives: $SGE_ROOT, $SGE_CELL and the cell's bootstrap file. */
#pragma once

#include "model/object.h"
#include "wire/host_names.h"

#include <sys/socket.h>
#include <sys/un.h>

#define CELL_HOMES "homes" /* a socket, where sge_relayd tells each caller its home directory, with a NUL */

/* Files of failover: one in `common`, and two in qmaster_spool_dir. */
#define CELL_SHADOWS "shadow_masters"
#define CELL_HEARTBEAT "heartbeat"
#define CELL_STOPPED "lock" /* qmaster was stopped on purpose, so no shadow takes over */
/* How often whoever has a connection to qmaster reads act_qmaster again. */
#define CELL_FOLLOW_SECONDS 2

/* What a client on a host without a relay must show. Daemons always need the key. */
enum security { SECURITY_KEY, SECURITY_MUNGE, SECURITY_NONE };

/* Whose output the commands give: that of Grid Engine 8.1.9, Open Cluster Scheduler or Univa Grid Engine. */
enum dialect { DIALECT_SGE, DIALECT_OCS, DIALECT_UGE, DIALECT_COUNT };

struct cell {
    char *root, *name, *common;
    char *host;      /* this machine's label */
    char *full_host; /* with the domain, if its own name has one */
    uid_t owner;     /* of the bootstrap file: the admin user */
    /* From the bootstrap file. */
    char *admin_user, *default_domain, *spooling_method, *database_dir, *qmaster_dir, *security_mode;
    char *cluster_id; /* random; tells apart the sockets of clusters that share a host */
    char *listen_address;
    bool ignore_fqdn;
    uint32_t qmaster_port, max_user_connections;
    uint32_t dialect; /* SGE_DIALECT overrules the file */
    enum security security;
};

/* Also sets the rules for host names. *cell must be zeroed, and is to be freed after a failure too. */
int cell_load(struct cell *cell, struct error *err);
/* cell_load() reads host_aliases by the file of host names. qmaster does it again by the names in its spool, which may
 * change cell->host. `clashes` gets the pairs of execution hosts that a line would join. */
int cell_read_aliases(struct cell *cell, const struct host_names *known, struct strv *clashes, struct error *err);
void cell_free(struct cell *cell);
/* For what works without a cluster: the dialect of SGE_DIALECT, or else of a bootstrap file that can be read. */
int cell_find_dialect(enum dialect *ret, struct error *err);
/* The first line of -help, in that dialect. After a bad SGE_DIALECT it says so, and exits. */
const char *cell_version_line(void);
/* The path of a file in the cell's `common` directory. */
char *cell_path(const struct cell *cell, const char *file);
/* The host that act_qmaster names. */
int cell_master_host(const struct cell *cell, char **ret, struct error *err);
bool cell_is_master_host(const struct cell *cell);
/* Puts the words in front that programs take for a passing outage. `master` may be NULL. */
void cell_explain_unreachable(const struct cell *cell, const char *master, struct error *err);

/* Root's daemons keep their sockets in this directory, where nobody else can take their place. */
char *cell_run_directory(const struct cell *cell);
/* Where a daemon that we start keeps what belongs to this host alone: there for root, and else in the cell. */
char *cell_host_directory(const struct cell *cell);
/* Other users' daemons use abstract names. Returns the length of the address. */
socklen_t cell_socket_address(const struct cell *cell, const char *daemon, bool of_root, struct sockaddr_un *ret);
/* Connects to "qmaster" or "relayd" on this host. Fails with -EPERM if the listener is not root, the admin user or us.
 */
int cell_connect(const struct cell *cell, const char *daemon, struct ucred *ret_peer, struct error *err);
