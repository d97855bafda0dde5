/* The life of a daemon: going into the background, privileges, the pid file, and the event loop. */
#pragma once

#include "wire/cell.h"

#include <event2/event.h>

struct account {
    uid_t uid;
    gid_t gid;
};

/* Drops the caller's descriptors and, unless SGE_ND is set, forks. The parent stays until service_ready(), so
 * whoever started the daemon sees its errors and its status. */
int service_start(struct error *err);
void service_ready(void);
/* Logs the error, and shows it to the starter if that still waits. Returns the exit status. */
int service_fail(const struct error *err);
/* Writes the pid file, and keeps it locked until the process ends. */
int service_lock(const char *pid_path, struct error *err);
/* The same for NAME.pid in cell_host_directory(), where the start-up scripts find it without asking qmaster. */
int service_lock_host(const struct cell *cell, const char *name, struct error *err);
/* The process that holds that lock; 0 or less if there is none. */
pid_t service_find(const struct cell *cell, const char *name);
/* Sends SIGTERM, and waits for the end. */
int service_stop(pid_t pid, int seconds, struct error *err);
/* `wanted`, but no more than that part of the descriptors that this process may have. */
unsigned service_share_of_files(unsigned wanted, unsigned divisor);

/* The cell's admin user; the calling user if that is not root. */
int service_admin_account(const struct cell *cell, struct account *ret, struct error *err);
/* Gives up root for good. Safe after fork(). */
int service_become(struct account account);

/* A loop that SIGTERM and SIGINT end. */
struct event_base *service_loop_new(void);
struct event *timer_new(struct event_base *loop, event_callback_fn callback, void *context);
void timer_start(struct event *timer, uint64_t usec);

/* These return a listening, non-blocking socket. */
int service_listen_tcp(const char *address, uint32_t port, struct error *err);
/* A daemon's own socket, and its port. Like the locks, which come first, they wait for a predecessor to end. */
int service_listen_local(const struct cell *cell, const char *daemon, struct error *err);
int service_listen_at(const char *address, uint32_t port, struct error *err);
/* Calls accepted() with each new connection, and pauses while descriptors run out. */
void service_accept(struct event_base *loop, int listener, void (*accepted)(int fd, void *context), void *context);
