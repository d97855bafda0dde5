#include "base/buf.h"

#include <stdarg.h>

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}

char *buf_reserve(struct buf *buf, size_t more)
{
    if (!buf->data || buf->size + more >= buf->capacity) {
        buf->capacity = MAX(buf->size + more + 1, 2 * buf->capacity);
        buf->data = xreallocarray(buf->data, buf->capacity, 1);
    }
    return buf->data + buf->size;
}

void buf_resize(struct buf *buf, size_t size)
{
    buf->size = size;
    if (buf->data)
        buf->data[size] = '\0';
}

void buf_append(struct buf *buf, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(buf_reserve(buf, size), data, size);
    buf_resize(buf, buf->size + size);
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_append(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
    buf_append(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    for (size_t needed = 64;;) {
        char *end = buf_reserve(buf, needed);
        size_t room = buf->capacity - buf->size;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(end, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            abort();
        needed = (size_t)length;
        if (needed < room) {
            buf->size += needed;
            return;
        }
    }
}

void buf_separate(struct buf *buf, const char *separator)
{
    if (buf->size)
        buf_puts(buf, separator);
}

const char *buf_text(const struct buf *buf)
{
    return buf->size ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");
    text[buf->size] = '\0';
    *buf = (struct buf){ 0 };
    return text;
}
