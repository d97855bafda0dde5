#include "model/closure.h"

#include "base/text.h"

/* clang-format off */
MESSAGE(closure,
    MEMBER(1, struct closure, kind,       codec_u32),
    MEMBER(2, struct closure, reason,     codec_string),
    MEMBER(3, struct closure, author,     codec_string),
    MEMBER(4, struct closure, failure,    codec_string),
    MEMBER(5, struct closure, since_usec, codec_u64),
    MEMBER(6, struct closure, until_usec, codec_u64),
    MEMBER(7, struct closure, queues,     codec_strings))

MESSAGE(reboot_order,
    MEMBER(1, struct reboot_order, id,      codec_u64),
    MEMBER(2, struct reboot_order, reason,  codec_string),
    MEMBER(3, struct reboot_order, failure, codec_string))
/* clang-format on */

const struct codec codec_closures = CODEC_OBJECTS(closure_type);

char *closure_tidy_reason(const char *text)
{
    AUTO(freep) char *copy = xstrdup(text_or(text, ""));
    AUTO(buf_free) struct buf line = { 0 };
    for (char *at = copy; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    text_append_printable(&line, text_trim(copy));
    size_t length = MIN(line.size, CLOSURE_MOST_BYTES);
    while (length < line.size && ((unsigned char)line.data[length] & 0xc0) == 0x80)
        length--;
    return length ? xstrndup(line.data, length) : NULL;
}

void closures_free(struct vec *closures)
{
    EACH (struct closure, closure, closures)
        object_free(&closure_type, closure);
    vec_free(closures);
}
