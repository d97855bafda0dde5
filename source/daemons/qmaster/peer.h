/* Connections from clients, relays and execution daemons. */
#pragma once

#include "daemon/channel.h"
#include "master.h"

/* A long answer, sent in slices as the client takes them. */
struct answer {
    bool (*advance)(struct answer *answer, struct peer *peer); /* returns false when it has said all */
    void (*free)(struct answer *answer);
};

#define STRANGER_SECONDS 30

enum role { ROLE_STRANGER, ROLE_CLIENT, ROLE_EXECD };

struct peer {
    struct master *master;
    struct channel *channel;
    enum role role;
    struct identity who; /* of an execd, only the host */
    struct execd *execd; /* once it has registered */
    struct watch *watch;
    struct listener *listener;
    struct subscriber *subscriber;
    struct peer **tether; /* where something that will answer it later keeps it */
    struct answer *answer;
    bool answered; /* MSG_DONE is on its way; the next request waits until it has left */
    bool holding;
    struct evbuffer *open, *sealed; /* output that waits for the open batch, and for the one being committed */
    LIST_ENTRY(peer) holders;
    struct allowance *allowance;         /* of a client's user */
    size_t arriving_bytes, unread_bytes; /* its part of that */
    struct event *deadline;              /* while it is among the master's strangers */
    struct seat seat;
};

/* The context is the master. */
void peer_accept_local(int fd, void *context);
void peer_accept_remote(int fd, void *context);
/* Takes the stream of a client whose identity is settled. */
void peer_accept_client(struct master *master, struct bufferevent *stream, const struct identity *who);
/* These say who a stranger is. A client that is unacceptable, or over its limit, is dismissed. */
void peer_introduce_client(struct peer *peer, const struct identity *who);
int peer_introduce_execd(struct peer *peer, const char *host, struct error *err);
/* Tells a client why, without waiting for a commit, and closes the connection soon after. */
void peer_dismiss(struct peer *peer, const char *format, ...) PRINTF(2, 3);
void peer_close(struct peer *peer);
/* How many connections may be unidentified at once. */
unsigned peers_most_strangers(void);

void peer_send(struct peer *peer, enum message type, const void *message);
/* Sends a frame with a tail, and returns the buffer to which the caller adds that. */
struct evbuffer *peer_send_with_tail(struct peer *peer, enum message type, const void *message, size_t tail_size);
/* A line for the user; a failure if the status is not 0. */
void peer_note(struct peer *peer, unsigned status, const char *format, ...) PRINTF(3, 4);
void peer_finish(struct peer *peer);
/* Keeps the peer in *place, which becomes NULL if it goes away. The second returns it, or NULL, and lets go. */
void peer_tether(struct peer *peer, struct peer **place);
struct peer *peer_untether(struct peer **place);
/* Takes the answer, and finishes the request after it. */
void peer_stream(struct peer *peer, struct answer *answer);
/* Whether an answer has written enough for one slice. */
bool peer_is_full(const struct peer *peer);

void peers_seal(struct master *master);
void peers_release(struct master *master);
/* At shutdown, after the last commit: gives the answers that are still in our buffers a moment to leave. */
void peers_say_goodbye(struct master *master);

/* In requests.c. */
bool request_is_in_place(const struct peer *peer, unsigned type);
void request_handle(struct peer *peer, const struct frame *frame, void *message);
bool peer_is_on_admin_host(const struct peer *peer);
bool peer_is_manager(const struct peer *peer);
bool peer_is_operator(const struct peer *peer);
