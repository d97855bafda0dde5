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

static void put_blanks(struct buf *buf, size_t count)
{
    memset(buf_reserve(buf, count), ' ', count);
    buf_resize(buf, buf->size + count);
}

void buf_put_padded(struct buf *buf, const char *text, size_t most, size_t width)
{
    size_t length = strnlen(text, most);
    buf_append(buf, text, length);
    put_blanks(buf, width - MIN(width, length));
}

void buf_put_unsigned(struct buf *buf, uint64_t number, size_t width)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    size_t length = (size_t)(digits + sizeof digits - first);
    put_blanks(buf, width - MIN(width, length));
    buf_append(buf, first, length);
}

/* In a listing, a row mostly has the number of the row before. */
void buf_put_fixed(struct buf *buf, double number, int decimals)
{
    static _Thread_local struct {
        double number;
        int decimals;
        char text[400];
    } last = { 0, 0, "0" };
    if (number != last.number || decimals != last.decimals) {
        last.number = number;
        last.decimals = decimals;
        snprintf(last.text, sizeof last.text, "%.*f", decimals, number);
    }
    buf_puts(buf, last.text);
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
