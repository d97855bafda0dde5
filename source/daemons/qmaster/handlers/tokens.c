#include "handlers/tokens.h"

#include "base/pattern.h"
#include "daemon/whois.h"

#include <openssl/sha.h>
#include <sodium.h>

#define SECRET_BYTES 32
#define ID_BYTES 5

static char *hex_of(const void *data, size_t size)
{
    return sodium_bin2hex(xmalloc(2 * size + 1), 2 * size + 1, data, size);
}

static void digest_secret(const char *secret, struct buf *ret)
{
    SHA256((const unsigned char *)text_or(secret, ""), strlen(text_or(secret, "")),
           (unsigned char *)buf_reserve(ret, TOKEN_DIGEST_BYTES));
    buf_resize(ret, TOKEN_DIGEST_BYTES);
}

static char *make_secret(struct buf *ret_digest)
{
    unsigned char bytes[SECRET_BYTES];
    random_fill(bytes, sizeof bytes);
    char *secret = hex_of(bytes, sizeof bytes);
    digest_secret(secret, ret_digest);
    return secret;
}

static const struct token *find(const struct peer *peer, const char *secret, bool is_link)
{
    AUTO(buf_free) struct buf digest = { 0 };
    digest_secret(secret, &digest);
    const struct token *token = core_find_token(peer->master->core, &digest);
    return token && token->kind < TOKEN_KINDS && (token->kind == TOKEN_LINK) == is_link ? token : NULL;
}

static void send_row(struct peer *peer, struct token_row row)
{
    row.token.digest = row.token.proof_digest = row.token.unknown = (struct buf){ 0 };
    peer_send(peer, MSG_TOKEN_ROW, &row);
}

/* row->token has its user, kind, name and rights. */
static int issue(struct peer *peer, struct token_row *row, uint64_t lifetime_usec, struct error *err)
{
    struct token *token = &row->token;
    row->secret = make_secret(&token->digest);
    row->proof = token->kind == TOKEN_SESSION ? make_secret(&token->proof_digest) : NULL;
    token->id = hex_of(token->digest.data, ID_BYTES);
    token->created_usec = now_usec();
    token->expires_usec = token->created_usec + lifetime_usec;
    if (core_add_token(peer->master->core, token, err) < 0)
        return -ENOSPC;
    send_row(peer, *row);
    return 0;
}

/* One on the caller's host is best, and then one that can be reached from there. */
static const struct peer *choose_server(const struct peer *caller)
{
    const struct peer *best = NULL;
    int best_rank = 0;
    EACH (struct peer, server, &caller->master->web_servers) {
        int rank = (web_url_is_loopback(server->web_url) ? 1 : 2) + 2 * streq(server->who.host, caller->who.host);
        best = rank >= best_rank ? server : best;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

static bool is_one_line(const char *name)
{
    AUTO(buf_free) struct buf printable = { 0 };
    text_append_printable(&printable, name);
    return strlen(name) <= TOKEN_MOST_NAME_BYTES && streq(name, buf_text(&printable)) && !strpbrk(name, "\t\n");
}

static int make(struct peer *peer, const struct token_request *request, struct error *err)
{
    bool is_link = request->token.kind == TOKEN_LINK;
    const struct peer *server = is_link ? choose_server(peer) : NULL;
    AUTO(token_row_clear) struct token_row row = { { .user = xstrdup(peer->who.user),
                                                     .name = xstrdup(request->token.name),
                                                     .kind = is_link ? TOKEN_LINK : TOKEN_BEARER,
                                                     .read_only = request->token.read_only },
                                                   .url = server ? xstrdup(server->web_url) : NULL,
                                                   .url_host = server ? xstrdup(server->who.host) : NULL };
    if (is_link && !server)
        return error_refuse(err, REPLY_NO_WEB_DAEMON, "");
    if (request->lifetime_usec > TOKEN_MOST_DAYS * USEC_PER_SEC * 86400 || !is_one_line(text_or(row.token.name, "")))
        return error_refuse(err, REPLY_TOKEN_MALFORMED, "%d%d", TOKEN_MOST_DAYS, TOKEN_MOST_NAME_BYTES);
    return issue(peer, &row, is_link ? TOKEN_LINK_SECONDS * USEC_PER_SEC : request->lifetime_usec, err);
}

static int redeem(struct peer *peer, const struct token_request *request, struct error *err)
{
    const struct token *link = find(peer, request->secret, true);
    if (!link)
        return error_refuse(err, REPLY_TOKEN_INVALID, "");
    AUTO(token_row_clear) struct token_row row = { { .user = xstrdup(link->user),
                                                     .name = xstrdup(link->name),
                                                     .kind = TOKEN_SESSION,
                                                     .read_only = link->read_only } };
    core_revoke_token(peer->master->core, link);
    return issue(peer, &row, TOKEN_SESSION_SECONDS * USEC_PER_SEC, err);
}

/* Other users' tokens are for managers. */
static int select_tokens(struct peer *peer, const struct token_request *request, struct vec *ret, struct error *err)
{
    const struct core *core = peer->master->core;
    bool is_manager = core_is_manager(core, &peer->who),
         by_id = request->ids.count && !strv_contains(&request->ids, "all");
    EACH (char, user, &request->users)
        if (!is_manager && !streq(user, peer->who.user))
            return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, "manager");
    AUTO(vec_free) struct vec all =
        core_list_tokens(core, is_manager && (request->users.count || by_id) ? NULL : peer->who.user);
    EACH (struct token, token, &all)
        if ((!request->users.count || strv_contains(&request->users, token->user) ||
             pattern_match_any(&request->users, token->user)) &&
            (!by_id || strv_contains(&request->ids, token->id)))
            vec_push(ret, token);
    return 0;
}

static int list(struct peer *peer, const struct token_request *request, struct error *err)
{
    AUTO(vec_free) struct vec tokens = { 0 };
    int rc = select_tokens(peer, request, &tokens, err);
    EACH (struct token, token, &tokens)
        send_row(peer, (struct token_row){ *token });
    return rc;
}

static int revoke_some(struct peer *peer, const struct token_request *request, struct error *err)
{
    AUTO(vec_free) struct vec tokens = { 0 };
    AUTO(strv_free) struct strv found = { 0 };
    if (request->ids.count == 0)
        return error_refuse(err, REPLY_NO_SUCH_TOKEN, "%s", "");
    if (select_tokens(peer, request, &tokens, err) < 0)
        return -EPERM;
    EACH (struct token, token, &tokens) {
        peer_reply(peer, 0, REPLY_TOKEN_REVOKED, "%s%s", token->id, token->user);
        if (!streq(token->user, peer->who.user))
            core_note_action(peer->master->core, &peer->who, "user", token->user, "revoked a token of", token->id);
        strv_push(&found, token->id);
        core_revoke_token(peer->master->core, token);
    }
    EACH (char, id, &request->ids)
        if (!streq(id, "all") && !strv_contains(&found, id))
            peer_reply(peer, 1, REPLY_NO_SUCH_TOKEN, "%s", id);
    return 0;
}

static int surrender(struct peer *peer, UNUSED const struct token_request *request, struct error *err)
{
    const struct token *token = peer->token.size ? core_find_token(peer->master->core, &peer->token) : NULL;
    if (!token)
        return error_refuse(err, REPLY_TOKEN_INVALID, "");
    core_revoke_token(peer->master->core, token);
    return 0;
}

/* A token has only the user's name. Their groups are looked up, so it gives nothing that they have lost since. */
struct presentation {
    struct peer *peer;
    struct buf digest;
    bool has_proof;
};

static int become_user(struct peer *peer, struct presentation *shown, const struct identity *who, struct error *err)
{
    const struct core *core = master_enter(peer->master);
    const struct token *token = core_find_token(core, &shown->digest);
    if (!token)
        return error_refuse(err, REPLY_TOKEN_INVALID, "");
    if (!streq(who->user, token->user))
        return error_refuse(err, REPLY_TOKEN_USER_UNKNOWN, "%s%s", token->user, peer->master->cell.host);
    if (peer_change_user(peer, who, err) < 0)
        return -EMFILE;
    struct token_row row = { *token, .who = peer->who, .is_operator = core_is_operator(core, who),
                             .is_manager = core_is_manager(core, who), .master = peer->master->cell.host };
    peer->lacks_proof = token->kind == TOKEN_SESSION && !shown->has_proof;
    peer->reads_only = row.token.read_only |= peer->lacks_proof;
    buf_free(&peer->token);
    buf_append(&peer->token, shown->digest.data, shown->digest.size);
    send_row(peer, row);
    return 0;
}

static void on_user_found(const struct identity *who, const char *failure, void *context)
{
    AUTO(freep) struct presentation *shown = context;
    struct peer *peer = peer_untether(&shown->peer);
    struct error err;
    if (peer && (who ? become_user(peer, shown, who, &err) : error_set(&err, -EIO, "%s", failure)) < 0)
        peer_send_error(peer, &err);
    if (peer)
        peer_finish(peer);
    buf_free(&shown->digest);
}

static int present(struct peer *peer, const struct token_request *request, struct error *err)
{
    const struct token *token = find(peer, request->secret, false);
    AUTO(buf_free) struct buf proof = { 0 };
    if (!token)
        return error_refuse(err, REPLY_TOKEN_INVALID, "");
    if (peer->client_id || peer->listener || peer->subscriber || peer->web_url) /* as the user that it has been */
        return error_refuse(err, REPLY_NOT_WITH_TOKEN, "");
    struct presentation *shown = xcalloc(1, sizeof *shown);
    digest_secret(request->proof, &proof);
    buf_append(&shown->digest, token->digest.data, token->digest.size);
    shown->has_proof =
        token->proof_digest.size == proof.size && memcmp(token->proof_digest.data, proof.data, proof.size) == 0;
    peer_tether(peer, &shown->peer);
    whois_ask_by_name(peer->master->net->whois, token->user, on_user_found, shown);
    return REQUEST_CONTINUES;
}

int handle_token(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    static int (*const verbs[TOKEN_VERBS])(struct peer * peer, const struct token_request *request,
                                           struct error *err) = {
        [TOKEN_MAKE] = make,       [TOKEN_LIST] = list,     [TOKEN_REVOKE] = revoke_some,
        [TOKEN_PRESENT] = present, [TOKEN_REDEEM] = redeem, [TOKEN_SURRENDER] = surrender,
    };
    const struct token_request *request = message;
    return request->verb < TOKEN_VERBS ? verbs[request->verb](peer, request, err)
                                       : error_refuse(err, REPLY_UNKNOWN_ACTION, "%u", request->verb);
}

static bool is_action_of_api(const struct action *action)
{
    return action->verb == VERB_DELETE || action->verb == VERB_HOLD || action->verb == VERB_RELEASE ||
           action->verb == VERB_RESUBMIT_FAILED || action->verb == VERB_DISABLE_QUEUE ||
           action->verb == VERB_ENABLE_QUEUE;
}

/* A token does what the API does and no more: it changes no configuration, and makes no other token. */
int token_check_request(const struct peer *peer, unsigned type, const void *message, struct error *err)
{
    static const bool reads[MSG_COUNT] = {
        [MSG_QUERY] = true,  [MSG_DEMAND] = true,  [MSG_AUDIT] = true,     [MSG_METRICS] = true,
        [MSG_SEARCH] = true, [MSG_JOURNAL] = true, [MSG_OBJECT_GET] = true
    };
    if (!core_find_token(peer->master->core, &peer->token))
        return error_refuse(err, REPLY_TOKEN_INVALID, "");
    if (type == MSG_ATTACH && peer->lacks_proof)
        return error_refuse(err, REPLY_TOKEN_LACKS_PROOF, "");
    if (reads[type] || (type == MSG_ATTACH && attach_reads(message)) ||
        (type == MSG_TOKEN && ((const struct token_request *)message)->verb == TOKEN_SURRENDER))
        return 0;
    if (type != MSG_SUBMIT && !(type == MSG_ACTION && is_action_of_api(message)))
        return error_refuse(err, REPLY_NOT_WITH_TOKEN, "");
    return peer->reads_only ? error_refuse(err, REPLY_TOKEN_READS_ONLY, "") : 0;
}

/* Whoever has the address gets everybody's sign-in links. */
int handle_web_address(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const char *url = ((struct web_address *)message)->url;
    if (!core_is_manager(peer->master->core, &peer->who)) /* the admin user is one */
        return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, "manager");
    if (!web_url_is_valid(url))
        return error_refuse(err, REPLY_TEXT, "%s", "malformed address");
    if (!peer->web_url)
        vec_push(&peer->master->web_servers, peer);
    text_replace(&peer->web_url, url);
    return 0;
}

void token_leave(struct peer *peer)
{
    if (peer->web_url)
        vec_remove(&peer->master->web_servers, peer);
    text_replace(&peer->web_url, NULL);
    buf_free(&peer->token);
}
