/* Who calls at the run's sockets, whose modes admit only root and the admin user: execd, the shepherds of the job's
 * tasks on this host, and PAM modules. The first message says which. */
#pragma once

#include "shepherd.h"

/* Waits once, until that time on the monotonic clock, for a caller, the end of a child, or `fd`. Answers the callers,
 * and says whether `fd` can be read. */
bool callers_wait(struct shepherd *shepherd, int fd, uint64_t until);
/* Like recv(), for one message of any size, into an empty buffer. */
ssize_t callers_receive(int fd, int flags, struct buf *ret);
/* Answers those who wait now. */
void callers_hear(struct shepherd *shepherd);
/* Answers callers until `fd` can be read, and says whether it can. It gives up after the grace once the run is to end.
 */
bool callers_await(struct shepherd *shepherd, int fd, uint64_t grace_usec);
/* False if the run is to end. */
bool callers_await_go(struct shepherd *shepherd);
/* Tells this execd, and any later one that asks. */
void callers_announce(struct shepherd *shepherd, char news);

/* For a task: returns once the holder has made all that they share. */
int callers_join_holder(struct shepherd *shepherd, struct error *err);
/* For a holder: ends its tasks, and waits for them. */
void callers_dismiss_tasks(struct shepherd *shepherd);
