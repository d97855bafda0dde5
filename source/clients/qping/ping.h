/* One question to qmaster about itself or about an execd, which listens on no port. */
#pragma once

#include "client/session.h"

/* What the operands name. qmaster's host and port may be NULL: it is then meant wherever it runs. */
struct endpoint {
    const char *host, *port;
    bool is_master;
};

struct pong {
    char *host; /* the daemon's */
    uint64_t started_usec;
    uint32_t held, clients;
};

void pong_free(struct pong *pong);
/* Fails with -EPERM if qmaster refuses the question, -ENOENT if the daemon is not where the endpoint says, and -EIO if
 * qmaster does not answer. */
int ping(struct session *session, const struct endpoint *endpoint, struct pong *ret, struct error *err);
/* Like session_call(), but a refusal is not printed: it becomes the error, with -EPERM. Any other failure is -EIO. */
int ask(struct session *session, unsigned type, const void *request, unsigned reply_type, struct vec *ret,
        struct error *err);
