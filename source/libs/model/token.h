/* What stands for a user in sge_webd: a token for scripts, a sign-in link, or the browser session that a link becomes.
 */
#pragma once

#include "model/object.h"

#define TOKEN_DIGEST_BYTES 32
#define TOKEN_MOST_NAME_BYTES 100
#define TOKEN_MOST_DAYS 3650
#define TOKEN_LINK_SECONDS 600
#define TOKEN_SESSION_SECONDS 604800 /* a week */
#define TOKEN_MOST_EACH_USER 100     /* of each kind */

/* The numbers reach the disk. */
enum token_kind { TOKEN_BEARER, TOKEN_LINK, TOKEN_SESSION, TOKEN_KINDS };

struct token {
    char *id; /* for listing and revoking it */
    char *user, *name;
    uint32_t kind;
    bool read_only;
    uint64_t created_usec, expires_usec;
    /* These two never leave qmaster. A session has a second secret, the proof, that is in no cookie. */
    struct buf digest, proof_digest;
    struct buf unknown;
};
DECLARE_OBJECT(token)

const char *token_kind_name(const struct token *token);
