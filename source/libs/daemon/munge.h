/* MUNGE credentials that carry a TLS key for one connection. Only qmaster's user can open one, so the handshake that
 * follows proves both ends. These calls block. */
#pragma once

#include "daemon/tls.h"

struct munge_claim {
    uid_t uid;
    gid_t gid;
    char *host; /* the sender's own word */
    unsigned char key[TLS_KEY_BYTES];
};

/* libmunge is loaded on demand, so that other clusters need not install it. */
int munge_load(struct error *err);
/* The caller frees *ret. */
int munge_seal(const struct munge_claim *claim, uid_t recipient, char **ret, struct error *err);
int munge_open(const char *credential, struct munge_claim *ret, struct error *err);
void munge_claim_clear(struct munge_claim *claim);
