/* TLS 1.3 between daemons, with the cluster key as the pre-shared key. There are no certificates. */
#pragma once

#include "daemon/worker.h"
#include "wire/cell.h"

#include <event2/bufferevent.h>

struct tls;

/* Reads the cell's key, and refuses one that others could read. */
int tls_open(const struct cell *cell, struct tls **ret, struct error *err);
/* Takes the socket. The stream reports BEV_EVENT_CONNECTED once the peer has proved that it has the key. */
struct bufferevent *tls_accept(struct tls *tls, struct event_base *loop, int fd);
/* Words why a stream ended. */
const char *tls_failure(struct bufferevent *stream, short what);

/* Connects to the host in act_qmaster, and calls back with a stream that is past its handshake, or with NULL and
 * the reason. Names are resolved on the worker. */
void tls_dial_master(struct tls *tls, struct event_base *loop, struct worker *worker,
                     void (*done)(struct bufferevent *stream, const char *failure, void *context), void *context);
