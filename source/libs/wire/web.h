/* What qmon and sge_webd ask of qmaster about tokens and addresses. */
#pragma once

#include "model/people.h"
#include "model/token.h"

#define WEB_MOST_URL_BYTES 300

/* The numbers are on the wire. */
enum token_verb {
    TOKEN_MAKE,      /* a token or a link of the caller's */
    TOKEN_LIST,      /* those of `users` */
    TOKEN_REVOKE,    /* `ids`; or with "all", all of `users` */
    TOKEN_PRESENT,   /* from then on the connection is the token's user's */
    TOKEN_REDEEM,    /* a link, for a browser session */
    TOKEN_SURRENDER, /* revokes the one that was presented */
    TOKEN_VERBS
};

struct token_request {
    uint32_t verb;
    struct token token; /* to be made: its kind, its name and whether it only reads */
    uint64_t lifetime_usec;
    char *secret, *proof;
    struct strv ids, users; /* without users, the caller */
};
DECLARE_OBJECT(token_request)

struct token_row {
    struct token token;
    char *secret, *proof; /* of one that has just been made */
    char *url, *url_host; /* with a link: of a sge_webd, and the host that it runs on */
    /* Of one that was presented. */
    struct identity who;
    bool is_operator, is_manager;
    char *master;
};
DECLARE_OBJECT(token_row)

/* It holds for as long as the connection lasts. */
struct web_address {
    char *url;
};
DECLARE_OBJECT(web_address)

/* Whether it is http:// or https://, a host and perhaps a port, and nothing else. */
bool web_url_is_valid(const char *url);
/* Whether a valid one leads to the host of whoever follows it. */
bool web_url_is_loopback(const char *url);
