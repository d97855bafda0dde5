#include "core/tokens.h"

#include "core/output.h"

static struct spool_key key_of(const struct token *token)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_TOKEN);
    spool_key_add(&key, token->digest.data, token->digest.size);
    return key;
}

static void remember(struct core *core, struct token *token)
{
    object_free(&token_type, map_put_bytes(&core->tokens, token->digest.data, token->digest.size, token));
}

const struct token *core_find_token(const struct core *core, const struct buf *digest)
{
    const struct token *token = map_get_bytes(&core->tokens, digest->data, digest->size);
    return token && token->expires_usec > core->now_usec ? token : NULL;
}

void core_revoke_token(struct core *core, const struct token *token)
{
    struct spool_key key = key_of(token);
    record_remove(core, &key);
    object_free(&token_type, map_remove_bytes(&core->tokens, token->digest.data, token->digest.size));
}

static int compare_ages(const void *a, const void *b)
{
    const struct token *x = *(struct token *const *)a, *y = *(struct token *const *)b;
    return (x->created_usec > y->created_usec) - (x->created_usec < y->created_usec);
}

struct vec core_list_tokens(const struct core *core, const char *user)
{
    struct vec tokens = { 0 };
    MAP_EACH (struct token, token, &core->tokens)
        if (token->expires_usec > core->now_usec && (!user || streq(token->user, user)))
            vec_push(&tokens, token);
    vec_sort(&tokens, compare_ages);
    return tokens;
}

/* A script may depend on its token, but a link or a browser can give way. */
int core_add_token(struct core *core, const struct token *token, struct error *err)
{
    AUTO(vec_free) struct vec own = core_list_tokens(core, token->user), alike = { 0 };
    EACH (struct token, other, &own)
        if (other->kind == token->kind)
            vec_push(&alike, other);
    if (alike.count >= TOKEN_MOST_EACH_USER && token->kind == TOKEN_BEARER)
        return error_refuse(err, REPLY_TOO_MANY_TOKENS, "%d", TOKEN_MOST_EACH_USER);
    if (alike.count >= TOKEN_MOST_EACH_USER)
        core_revoke_token(core, alike.items[0]);
    struct spool_key key = key_of(token);
    record_put(core, &key, &token_type, token);
    remember(core, object_copy(&token_type, token));
    return 0;
}

int token_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(token_freep) struct token *token = object_new(&token_type);
    if (object_unpack(&token_type, token, data, size, err) < 0 || token->digest.size != TOKEN_DIGEST_BYTES ||
        !token->user || !token->id)
        return error_set(err, -EBADMSG, "malformed token");
    remember(core, TAKE(token));
    return 0;
}

void tokens_expire(struct core *core)
{
    MAP_EACH (struct token, token, &core->tokens)
        if (token->expires_usec <= core->now_usec)
            core_revoke_token(core, token);
}

void tokens_drop_all(struct core *core)
{
    MAP_EACH (struct token, token, &core->tokens)
        core_revoke_token(core, token);
}

void tokens_free(struct core *core)
{
    MAP_EACH (struct token, token, &core->tokens)
        object_free(&token_type, token);
    map_free(&core->tokens);
}
