/* Starting a shepherd, and the sockets that it is given. They are made here and handed down, so each answers for
 * exactly as long as the shepherd lives. */
#pragma once

#include "execd.h"

struct shepherd_call {
    char *const *variables; /* optional */
    uint64_t id;
    const char *directory, *job;
    const char *mode; /* its argument, or NULL */
    bool scoped, is_successor;
    int mark, streams; /* the second is -1 for none */
};

/* These return a socket. *ret_pid stays as it is unless the shepherd is our own child. */
int shepherd_spawn(struct execd *execd, const struct shepherd_call *call, pid_t *ret_pid, struct error *err);
int shepherd_connect(const struct execd *execd, uint64_t id, const char *directory);
int shepherd_reach(const struct execd *execd, uint64_t id, const char *directory); /* without a greeting */
int shepherd_listen_for_qrsh(const struct execd *execd, uint32_t *ret_port, struct error *err);

/* The descriptors are in the order of SHEPHERD_FDS. Returns 0, or an errno that is not negated. */
int reader_spawn(const struct execd *execd, const int *descriptors, pid_t *ret_pid);

/* They run in active_jobs, so a new one of that needs new ones. */
void nurseries_stop(struct execd *execd);
