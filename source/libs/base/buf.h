/* A growing run of bytes. A zeroed one is empty; once written to, a NUL follows its last byte. */
#pragma once

#include "base/core.h"

struct buf {
    char *data;
    size_t size, capacity;
};

/* Loops over a buffer that holds an array of the type. */
#define ITEMS_EACH(type, item, buffer) \
    for (type *item = (type *)(buffer)->data; item && item < (type *)(buffer)->data + (buffer)->size / sizeof *item; \
         item++)

void buf_free(struct buf *buf);
/* Makes room for `more` bytes at the end, and returns that place. buf_resize() then claims them. */
char *buf_reserve(struct buf *buf, size_t more);
void buf_resize(struct buf *buf, size_t size);
/* Inline, since a long listing is millions of these. */
static inline void buf_append(struct buf *buf, const void *data, size_t size)
{
    if (size == 0)
        return;
    char *end = buf->size + size < buf->capacity ? buf->data + buf->size : buf_reserve(buf, size);
    memcpy(end, data, size);
    end[size] = '\0';
    buf->size += size;
}

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_append(buf, text, strlen(text));
}

static inline void buf_putc(struct buf *buf, char byte)
{
    buf_append(buf, &byte, 1);
}

/* Like %-*.*s, %*u and %.*f, at a fraction of their cost. */
void buf_put_padded(struct buf *buf, const char *text, size_t most, size_t width);
void buf_put_unsigned(struct buf *buf, uint64_t number, size_t width);
void buf_put_fixed(struct buf *buf, double number, int decimals);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2, 3);
/* Appends the separator unless the buffer is empty. */
void buf_separate(struct buf *buf, const char *separator);
/* Never NULL. */
const char *buf_text(const struct buf *buf);
/* Hands the text to the caller, and leaves the buffer empty. */
char *buf_take(struct buf *buf);
