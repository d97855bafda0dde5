/* This process's part in a session: connections to qmaster, and a thread that keeps the roster up to date. */
#pragma once

#include "client/session.h"
#include "results.h"
#include "roster.h"

#include <pthread.h>

/* How long a call waits for a qmaster that is down. */
#define PATIENCE_USEC (60 * USEC_PER_SEC)

struct membership {
    /* These do not change. */
    struct cell cell;
    char *name;
    uid_t user;
    FILE *nowhere; /* for notes */

    pthread_mutex_t lock;
    pthread_cond_t news; /* a task has ended, or the session was closed */
    struct roster roster;
    struct vec idle_connections;
    int listening_fd; /* a copy, to interrupt the listener */
    bool closed;
    bool shut_down; /* by qconf -kec: no more news comes */

    struct session *listening; /* the listener's own */
    unsigned references;       /* under the library's lock */
};

/* The active session, or NULL with the diagnosis set. It stays valid through another thread's drmaa_exit().
 * Use with AUTO(membership_release). */
struct membership *membership_acquire(struct diagnosis why);
void membership_release(struct membership **membership);

struct membership *membership_lock(struct membership *membership);
void membership_unlock(struct membership **membership);
/* Until the end of the scope. */
#define HOLD_LOCK(of) AUTO(membership_unlock) UNUSED struct membership *held = membership_lock(of)
/* With the lock held. The deadline is on the monotonic clock; UINT64_MAX for none. */
int membership_await_news(struct membership *membership, uint64_t deadline_usec, struct diagnosis why);

/* Each thread that asks at the same time has a connection of its own, so that their commits are grouped. */
struct session *connection_take(struct membership *membership);
void connection_give_back(struct membership *membership, struct session *connection);
/* For requests that do no harm if they arrive twice. */
int membership_call(struct membership *membership, unsigned type, const void *request, reply_handler *handler,
                    void *context, struct diagnosis why);
