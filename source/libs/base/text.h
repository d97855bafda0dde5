/* Small helpers for C strings. */
#pragma once

#include "base/buf.h"

#include <strings.h>

#define BLANKS " \t\r\n"
#define LIST_SEPARATORS "," BLANKS
#define DIGITS "0123456789"

/* NULL equals only NULL. */
static inline bool streq(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool strcaseeq(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Frees *variable and puts a copy of the text, which may be NULL, there. */
void text_replace(char **variable, const char *text);
/* Cuts blanks off both ends, in place. */
char *text_trim(char *text);
bool text_is_number(const char *text);
/* The length of the valid UTF-8 character at the start, or 0. */
size_t utf8_length(const char *text, size_t size);
/* Appends the text with each invalid byte, and each control character but tab and newline, as U+FFFD. */
void text_append_printable(struct buf *out, const char *text);

/* Copies the text and replaces each $name for which lookup() appends a value and returns true. */
char *text_expand(const char *text, bool (*lookup)(const char *name, struct buf *out, const void *context),
                  const void *context);

/* Undoes what editors do to a text file: a byte order mark, CRLF or CR line ends, no last newline.
 * Binary data after the text stays as it is. Returns -EILSEQ for UTF-16. */
int text_normalize(struct buf *file, struct error *err);
/* The size of the lines at the start that are text, and not a binary payload. */
size_t text_extent(const char *data, size_t size);
