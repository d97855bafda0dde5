/* The HTTP server, and the bounds on its connections. */
#pragma once

#include "base/lobby.h"
#include "problems.h"

#include <event2/http.h>
#include <openssl/ssl.h>

#define REQUEST_SECONDS 120

struct connection;

struct server_handlers {
    /* It must answer in the end, by the functions below. */
    void (*requested)(struct connection *connection, struct evhttp_request *request, void *context);
    /* The connection has gone under a request for which connection_watch() was called, and the request with it. */
    void (*lost)(void *watcher);
    /* What connection_send() was given has left. It must not end the answer. */
    void (*sent)(void *watcher);
    void *context;
};

/* `tls` is NULL for plain HTTP. */
int server_open(struct event_base *loop, int listener, SSL_CTX *tls, struct server_handlers handlers,
                struct error *err);

/* Until its answer is ended. */
void connection_watch(struct connection *connection, void *watcher);
/* Whole answers. The request has any further headers. */
void connection_reply(struct connection *connection, int status, const char *type, const void *data, size_t size);
void connection_refuse(struct connection *connection, enum problem problem, const char *message);
/* An answer in parts. One that `streams` may last for ever, and ends when the client leaves. */
void connection_begin(struct connection *connection, int status, bool streams);
void connection_send(struct connection *connection, struct evbuffer *data);
void connection_end(struct connection *connection);
/* Closes it at once, and so calls lost(). Not from within requested(). */
void connection_cut(struct connection *connection);
