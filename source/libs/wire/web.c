#include "wire/web.h"

#include "base/text.h"
#include "model/codecs.h"

#include <arpa/inet.h>

static const struct codec codec_token = CODEC_OBJECT(token_type), codec_who = CODEC_OBJECT(identity_type);

/* clang-format off */
MESSAGE(token_request,
    MEMBER(1, struct token_request, verb,          codec_u32),
    MEMBER(2, struct token_request, token,         codec_token),
    MEMBER(3, struct token_request, lifetime_usec, codec_u64),
    MEMBER(4, struct token_request, secret,        codec_string),
    MEMBER(5, struct token_request, proof,         codec_string),
    MEMBER(6, struct token_request, ids,           codec_strings),
    MEMBER(7, struct token_request, users,         codec_strings))

MESSAGE(token_row,
    MEMBER(1, struct token_row, token,       codec_token),
    MEMBER(2, struct token_row, secret,      codec_string),
    MEMBER(3, struct token_row, proof,       codec_string),
    MEMBER(4, struct token_row, url,         codec_string),
    MEMBER(5, struct token_row, url_host,    codec_string),
    MEMBER(6, struct token_row, who,         codec_who),
    MEMBER(7, struct token_row, is_operator, codec_bool),
    MEMBER(8, struct token_row, is_manager,  codec_bool),
    MEMBER(9, struct token_row, master,      codec_string))

MESSAGE(web_address,
    MEMBER(1, struct web_address, url, codec_string))
/* clang-format on */

static const char *authority_of(const char *url)
{
    return text_or(text_after(url, "https://"), text_after(url, "http://"));
}

bool web_url_is_valid(const char *url)
{
    const char *rest = url ? authority_of(url) : NULL;
    return rest && *rest && strlen(url) <= WEB_MOST_URL_BYTES &&
           !rest[strspn(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "._-:[]")];
}

bool web_url_is_loopback(const char *url)
{
    const char *rest = authority_of(url);
    AUTO(freep) char *host = xstrndup(rest, strcspn(rest, ":"));
    struct in_addr address;
    return text_after(rest, "[::1]") || strcaseeq(host, "localhost") ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}
