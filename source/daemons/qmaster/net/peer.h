/* Connections from clients, relays and execution daemons. */
#pragma once

#include "base/lobby.h"
#include "daemon/channel.h"
#include "master.h"

struct peer;

/* Whoever serves the peers. */
struct door {
    bool (*expects)(const struct peer *peer, unsigned type);
    void (*handle)(struct peer *peer, const struct frame *frame, void *message);
    void (*leave)(struct peer *peer);
};

struct net {
    const struct door *door;
    struct tls *tls;
    struct whois *whois;
    uint32_t peer_count;
    LIST_HEAD(, peer) holding_peers;  /* with output that waits for a commit */
    TAILQ_HEAD(, peer) waiting_hosts; /* with input that waits for a later turn */
    uint64_t hosts_usec;              /* what their messages have taken of this one */
    const struct peer *next_host;     /* whose wait is over, for a moment */
    uint32_t addressees;              /* peers with output for the next commit */
    struct lobby strangers;           /* peers that have yet to prove the key, or are being sent away */
    struct map allowances;            /* by user */
};

/* A long answer, sent in slices as the client takes them. */
struct answer {
    bool (*advance)(struct answer *answer, struct peer *peer); /* returns false when it has said all */
    void (*free)(struct answer *answer);
    bool awaits_disk; /* so there is no hurry with the next slice */
};

#define STRANGER_SECONDS 30

enum role { ROLE_STRANGER, ROLE_CLIENT, ROLE_EXECD };

struct peer {
    struct master *master;
    struct channel *channel;
    enum role role;
    struct identity who; /* of an execd, only the host */
    struct buf token;    /* the digest of the one by which it is that user */
    bool reads_only;
    bool lacks_proof; /* a cookie alone, which other servers on that host may have seen, gets only what anybody may know
                       */
    char *web_url;    /* of the sge_webd that it speaks for */
    struct exec_host *host; /* once it has registered */
    struct operation *operation;
    uint32_t watched_job;
    uint32_t client_id; /* for qconf -secl, or 0 */
    const char *client_name;
    bool shut_down; /* by qconf -kec: it may not wait again */
    struct listener *listener;
    struct subscriber *subscriber;
    struct peer **tether; /* where something that will answer it later keeps it */
    struct answer *answer;
    uint64_t slice_end_usec;
    struct event *resume;
    bool answered; /* MSG_DONE is on its way; the next request waits until it has left */
    bool holding;
    struct evbuffer *open, *sealed; /* output that waits for the open batch, and for the one being committed */
    LIST_ENTRY(peer) holders;
    bool waits;
    TAILQ_ENTRY(peer) of_waiting;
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
/* Makes a client that user, on the same host. It stays as it was if they have too many connections. */
int peer_change_user(struct peer *peer, const struct identity *who, struct error *err);
/* Tells a client why, without waiting for a commit, and closes the connection soon after. */
void peer_dismiss(struct peer *peer, const char *format, ...) PRINTF(2, 3);
void peer_close(struct peer *peer);
/* How many connections may be unidentified at once. */
unsigned peers_most_strangers(void);

void peer_send(struct peer *peer, enum message type, const void *message);
/* Sends a frame with a tail, and returns the buffer to which the caller adds that. */
struct evbuffer *peer_send_with_tail(struct peer *peer, enum message type, const void *message, size_t tail_size);
/* A line for the user; a failure if the status is not 0. The code and the format are as for reason_make(). */
void peer_reply(struct peer *peer, unsigned status, uint32_t code, const char *format, ...) PRINTF(4, 5);
void peer_send_reason(struct peer *peer, unsigned status, const struct reason *reason);
void peer_send_error(struct peer *peer, const struct error *err);
void peer_finish(struct peer *peer);
/* Keeps the peer in *place, which becomes NULL if it goes away. The second returns it, or NULL, and lets go. */
void peer_tether(struct peer *peer, struct peer **place);
struct peer *peer_untether(struct peer **place);
/* Takes the answer, and finishes the request after it. */
void peer_stream(struct peer *peer, struct answer *answer);
/* Whether an answer has written enough for one slice, or has taken long enough. */
bool peer_is_full(const struct peer *peer);
bool peer_slice_is_over(const struct peer *peer);

void peers_seal(struct master *master);
void peers_release(struct master *master);
/* The messages of execds get a part of each turn, and the rest wait in order. This begins the next part, and returns
 * whether some still wait. */
bool peers_hear_hosts(struct master *master);
/* At shutdown, after the last commit: gives the answers that are still in our buffers a moment to leave. */
void peers_say_goodbye(struct master *master);

/* One that fails leaves the reply to its caller. One that succeeds has sent its answer, unless it returns
 * REQUEST_CONTINUES and finishes the request later. */
#define REQUEST_CONTINUES 1
typedef int request_handler(struct peer *peer, void *message, const struct frame *frame, struct error *err);

static inline struct caller peer_caller(struct peer *peer)
{
    return (struct caller){ &peer->who, peer };
}
