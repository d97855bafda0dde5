/* TLS 1.3 between daemons, with the cluster key as the pre-shared key. There are no certificates. */
#pragma once

#include "daemon/worker.h"
#include "wire/cell.h"

#include <event2/bufferevent.h>

#define TLS_KEY_BYTES 32

struct tls;

/* Reads the cell's keys, and refuses a file that others could read. The first is offered, and any is accepted. */
int tls_open(const struct cell *cell, struct tls **ret, struct error *err);
/* For tls_stream_with_key() alone. */
int tls_open_keyless(const struct cell *cell, struct tls **ret, struct error *err);
/* Takes the socket. The stream reports BEV_EVENT_CONNECTED once the peer has proved that it has the key. */
struct bufferevent *tls_accept(struct tls *tls, struct event_base *loop, int fd);
/* Either end of a connection that has a key of its own, and takes no other. */
struct bufferevent *tls_stream_with_key(struct tls *tls, struct event_base *loop, int fd,
                                        const unsigned char key[TLS_KEY_BYTES], bool accepting);
/* Words why a stream ended. */
#define TLS_KEYS_DIFFER "the TLS handshake or a record failed; do both hosts have the same cluster_key?"
const char *tls_failure(struct bufferevent *stream, short what);

/* Gets a stream that is past its handshake, or NULL and the reason. `host` is as act_qmaster had it. */
typedef void dial_done(struct bufferevent *stream, const char *host, const char *failure, void *context);
/* Connects to the host in act_qmaster. Names are resolved on the worker. */
void tls_dial_master(struct tls *tls, struct event_base *loop, struct worker *worker, dial_done *done, void *context);
