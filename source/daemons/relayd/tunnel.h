/* A client's connection, joined to one to qmaster. Bytes pass both ways unread. */
#pragma once

#include "base/map.h"
#include "daemon/channel.h"
#include "daemon/service.h"
#include "daemon/tls.h"

#include <sys/queue.h>

#define PARTING_SECONDS 30

struct relay {
    struct cell cell;
    struct event_base *loop;
    struct tls *tls;
    struct whois *whois;
    struct worker *resolver;
    LIST_HEAD(, tunnel) tunnels;
    struct map connections; /* counted by user id */
    bool for_one_client;    /* the loop ends with its tunnel */
};

struct tunnel {
    struct relay *relay;
    char *user; /* the id, as text */
    char *host; /* of the master */
    struct identity *who;
    struct bufferevent *client, *master;
    LIST_ENTRY(tunnel) link;
};

/* These take the socket, the stream and the tunnel. */
struct tunnel *tunnel_new(struct relay *relay, int fd, const char *user);
void tunnel_join(struct tunnel *tunnel, struct bufferevent *master, const char *host);
void tunnel_refuse(struct tunnel *tunnel, const char *reason, bool no_master);
/* Hangs up on the clients of any other master, who then call again. The context is the relay. */
void tunnels_follow(const char *host, void *context);

/* In guest.c: serves the one client on standard input, on a host without the cluster key. */
int guest_serve(struct relay *relay);
