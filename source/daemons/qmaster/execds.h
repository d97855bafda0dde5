/* qmaster's side of the execution daemons. */
#pragma once

#include "peer.h"

struct execd {
    char *host;
    struct peer *peer; /* NULL while it is not connected */
    char *incarnation;
    LIST_HEAD(, run) runs;
};

struct execd *execd_get(struct master *master, const char *host);
void execd_disconnected(struct master *master, struct execd *execd);
void execd_send_config(struct peer *peer);
/* Does nothing for a host that is not connected: it hears everything again when it registers. */
void execd_send_wish(const struct execd *execd, uint64_t run, enum run_wish wish);
/* Sends the configuration to one host, or with GLOBAL to all. */
void execds_reconfigure(struct master *master, const char *host);
