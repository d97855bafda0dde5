#include "base/text.h"

#include <ctype.h>

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

void text_replace(char **variable, const char *text)
{
    char *copy = xstrdup(text);
    free(*variable);
    *variable = copy;
}

char *text_trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

bool text_is_number(const char *text)
{
    return *text && text[strspn(text, DIGITS)] == '\0';
}

size_t utf8_length(const char *text, size_t size)
{
    static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : bytes[0] >= 0xc0 ? 2 : 0;
    if (length == 0 || length > size)
        return 0;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    bool excluded = (point >= 0xd800 && point <= 0xdfff) || point == 0xfffe || point == 0xffff || point > 0x10ffff;
    return point < least[length] || excluded ? 0 : length;
}

void text_append_printable(struct buf *out, const char *text)
{
    for (size_t size = strlen(text), length; size; text += length, size -= length) {
        length = utf8_length(text, size);
        if (length && ((unsigned char)*text >= ' ' || *text == '\t' || *text == '\n')) {
            buf_append(out, text, length);
        } else {
            buf_puts(out, "\xef\xbf\xbd");
            length = 1;
        }
    }
}

char *text_expand(const char *text, bool (*lookup)(const char *name, struct buf *out, const void *context),
                  const void *context)
{
    struct buf out = { 0 };
    while (*text) {
        size_t length = 1;
        while (*text == '$' && (isalnum((unsigned char)text[length]) || text[length] == '_'))
            length++;
        AUTO(freep) char *name = length > 1 ? xstrndup(text + 1, length - 1) : NULL;
        if (!name || !lookup(name, &out, context))
            buf_append(&out, text, length);
        text += length;
    }
    return buf_take(&out);
}

size_t text_extent(const char *data, size_t size)
{
    const char *nul = size ? memchr(data, '\0', size) : NULL;
    if (!nul)
        return size;
    /* The payload may start before its first NUL: take the first line that has a byte which no text has. */
    size_t line = 0;
    for (size_t at = 0, length; data + at < nul; at += length) {
        length = utf8_length(data + at, size - at);
        if (length == 0 || ((unsigned char)data[at] < ' ' && !strchr("\t\n\r\f\033", data[at])))
            break;
        if (data[at] == '\n')
            line = at + 1;
    }
    return line;
}

static bool is_plain_text(const struct buf *file)
{
    for (size_t at = 0, length; at < file->size; at += length) {
        char byte = file->data[at];
        length = utf8_length(file->data + at, file->size - at);
        if (length == 0 || ((unsigned char)byte < ' ' && byte != '\t' && byte != '\n'))
            return false;
    }
    return true;
}

/* The first line decides: a file that starts clean may hold carriage returns on purpose. */
static bool convert_line_ends(struct buf *file)
{
    char *data = file->data;
    size_t extent = text_extent(data, file->size), kept = 0;
    const char *newline = memchr(data, '\n', extent);
    if (newline ? newline == data || newline[-1] != '\r' : !memchr(data, '\r', extent))
        return false;
    for (size_t at = 0; at < extent; at++) {
        bool at_end = data[at] == '\r' && (at + 1 == file->size || data[at + 1] == '\n');
        if (!at_end)
            data[kept++] = (char)(data[at] == '\r' && !newline ? '\n' : data[at]);
    }
    bool all_text = extent == file->size;
    memmove(data + kept, data + extent, file->size - extent);
    buf_resize(file, kept + file->size - extent);
    return all_text;
}

int text_normalize(struct buf *file, struct error *err)
{
    const char *start = buf_text(file);
    if (text_after(start, "\xff\xfe") || text_after(start, "\xfe\xff"))
        return error_set(err, -EILSEQ, "the file is encoded as UTF-16; save it as UTF-8");
    if (text_after(start, "\xef\xbb\xbf")) {
        memmove(file->data, file->data + 3, file->size - 3);
        buf_resize(file, file->size - 3);
    }
    if (file->size == 0)
        return 0;
    bool converted = convert_line_ends(file);
    if (file->size && file->data[file->size - 1] != '\n' && (converted || is_plain_text(file)))
        buf_putc(file, '\n');
    return 0;
}
