/* A growing run of bytes. A zeroed one is empty; once written to, a NUL follows its last byte. */
#pragma once

#include "base/core.h"

struct buf {
    char *data;
    size_t size, capacity;
};

void buf_free(struct buf *buf);
/* Makes room for `more` bytes at the end, and returns that place. buf_resize() then claims them. */
char *buf_reserve(struct buf *buf, size_t more);
void buf_resize(struct buf *buf, size_t size);
void buf_append(struct buf *buf, const void *data, size_t size);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2, 3);
/* Appends the separator unless the buffer is empty. */
void buf_separate(struct buf *buf, const char *separator);
/* Never NULL. */
const char *buf_text(const struct buf *buf);
/* Hands the text to the caller, and leaves the buffer empty. */
char *buf_take(struct buf *buf);
