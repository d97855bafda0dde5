/* qmaster's side of the execution daemons. */
#pragma once

#include "peer.h"

struct execd {
    char *host;
    struct peer *peer; /* NULL while it is not connected */
    char *incarnation, *address;
    char *full_name;       /* NULL until it has registered */
    struct config *config; /* NULL where the global one will do */
    uint64_t started_usec;
    uint64_t usage_saved_usec;                                 /* on the monotonic clock */
    uint64_t heard_usec;                                       /* on the monotonic clock */
    enum { ABSENCE_NONE, ABSENCE_GONE, ABSENCE_LOST } absence; /* as far as it has been logged */
    LIST_HEAD(, run) runs;
    LIST_HEAD(, part) parts;
    struct map leftovers; /* by id; see leftovers.h */
};

struct execd *execd_get(struct master *master, const char *host);
const struct config *execd_config(const struct master *master, const struct execd *execd);
/* In lost_hosts.c; for each second. */
void lost_hosts_tick(struct master *master);
void execd_disconnected(struct master *master, struct execd *execd);
void execd_send_config(struct peer *peer);
/* Does nothing for a host that is not connected: it hears everything again when it registers. */
void execd_send_wish(const struct execd *execd, uint64_t run, enum run_wish wish);
/* Sends the configuration to one host, or with GLOBAL to all. */
void execds_reconfigure(struct master *master, const char *host);
