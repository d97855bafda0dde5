#include "model/token.h"

/* clang-format off */
static const struct field token_fields[] = {
    MEMBER(1, struct token, id,           codec_string),
    MEMBER(2, struct token, user,         codec_string),
    MEMBER(3, struct token, name,         codec_string),
    MEMBER(4, struct token, kind,         codec_u32),
    MEMBER(5, struct token, read_only,    codec_bool),
    MEMBER(6, struct token, created_usec, codec_u64),
    MEMBER(7, struct token, expires_usec, codec_u64),
    MEMBER(8, struct token, digest,       codec_bytes),
    MEMBER(9, struct token, proof_digest, codec_bytes),
};
/* clang-format on */
const struct object_type token_type = OBJECT_TYPE("token", struct token, token_fields, KEEPS_UNKNOWN(struct token));

const char *token_kind_name(const struct token *token)
{
    static const char *const names[TOKEN_KINDS + 1] = { "token", "link", "browser", "other" };
    return names[MIN(token->kind, TOKEN_KINDS)];
}
