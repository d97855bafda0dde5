/* Clients on hosts that have no cluster key, under security_mode munge or none. Such a client sends MSG_HELLO_GUEST
 * where a daemon starts TLS. */
#pragma once

#include "master.h"

int guests_open(struct master *master, struct error *err);
/* Takes every TCP connection, and passes those of daemons on. The context is the master. */
void guest_accept(int fd, void *context);
