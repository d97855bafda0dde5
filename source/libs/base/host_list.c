#include "base/host_list.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>

#define MOST_DIGITS 9
#define MOST_NAME_BYTES 255

struct span {
    uint32_t first, last;
    int width;
};

/* Reads N or N-M, and the comma after it. Says whether there was one. */
static bool read_span(const char **text, struct span *ret)
{
    const char *first = *text + strspn(*text, " "), *last = first;
    size_t width = strspn(first, DIGITS), last_width = width;
    if (first[width] == '-')
        last_width = strspn(last = first + width + 1, DIGITS);
    const char *end = last + last_width + strspn(last + last_width, " ");
    if (!width || !last_width || MAX(width, last_width) > MOST_DIGITS || (*end != ',' && *end != ']'))
        return false;
    *ret = (struct span){ (uint32_t)strtoul(first, NULL, 10), (uint32_t)strtoul(last, NULL, 10), (int)width };
    if (last_width == 1 && width > 1) /* [13-5] is 1, 3, 4 or 5 */
        return false;
    *text = end + (*end == ',');
    return true;
}

/* What follows the range that the text starts with; NULL if it starts with none. */
static const char *after_range(const char *text)
{
    const char *at = text + 1;
    struct span span;
    if (*text != '[' || at[strspn(at, DIGITS)] == ']')
        return NULL;
    while (read_span(&at, &span))
        continue;
    return *at == ']' ? at + 1 : NULL;
}

/* The first range, or the end of the text. */
static const char *find_range(const char *text)
{
    while (*(text += strcspn(text, "[")) && !after_range(text))
        text++;
    return text;
}

size_t host_list_word_length(const char *text, const char *separators)
{
    const char *end = text;
    while (!strchr(separators, *end))
        end = text_or(after_range(end), end + 1);
    return (size_t)(end - text);
}

void host_list_words(struct strv *out, const char *text)
{
    while (*(text += strspn(text, LIST_SEPARATORS))) {
        size_t length = host_list_word_length(text, LIST_SEPARATORS);
        strv_push_owned(out, xstrndup(text, length));
        text += length;
    }
}

static int check_word(const char *word, uint64_t room, struct error *err)
{
    uint64_t names = 1, ranges = 0;
    for (const char *at = find_range(word); *at && names <= room; at = find_range(at)) {
        uint64_t count = 0;
        struct span span;
        for (at++; read_span(&at, &span); count = MIN(count + span.last - span.first + 1, room + 1))
            if (span.first > span.last)
                return error_set(err, -EINVAL, "error: a range of \"%s\" runs backwards", word);
        if (++ranges > MOST_NAME_BYTES || count == 0)
            return error_set(err, -EINVAL, "error: \"%s\" is not a valid host name", word);
        names *= count;
    }
    if (names > room)
        return error_set(err, -E2BIG, "error: with \"%s\" the list has more than %u hosts", word, HOST_LIST_MOST);
    return 0;
}

/* `name` has what comes before the text. */
static void expand(struct strv *out, struct buf *name, const char *text)
{
    const char *range = find_range(text), *rest = after_range(range);
    struct span span;
    buf_append(name, text, (size_t)(range - text));
    if (!rest) {
        strv_push(out, buf_text(name));
        return;
    }
    size_t size = name->size;
    for (range++; read_span(&range, &span);) {
        for (uint32_t number = span.first; number <= span.last; number++) {
            buf_resize(name, size);
            buf_printf(name, "%0*u", span.width, number);
            expand(out, name, rest);
        }
    }
}

int host_list_split(struct strv *out, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    host_list_words(&words, text);
    EACH (char, word, &words) {
        AUTO(buf_free) struct buf name = { 0 };
        if (check_word(word, HOST_LIST_MOST - MIN(out->count, HOST_LIST_MOST), err) < 0)
            return -EINVAL;
        expand(out, &name, word);
    }
    return 0;
}

/* Marks where a number of the range ends that starts at name[start]. */
static void mark_numbers(const char *range, const char *name, size_t start, bool *ends)
{
    struct span span;
    for (range++; read_span(&range, &span);) {
        uint32_t number = 0;
        for (int width = 1; width <= MOST_DIGITS && isdigit((unsigned char)name[start + (size_t)width - 1]); width++) {
            number = 10 * number + (uint32_t)(name[start + (size_t)width - 1] - '0');
            ends[start + (size_t)width] |= number >= span.first && number <= span.last &&
                                           (width == span.width || (width > span.width && name[start] != '0'));
        }
    }
}

/* Whether the wildcard matches from any of the marked places up to that end. */
static bool leads_to(const char *wildcard, const char *name, const bool *starts, size_t end)
{
    char head[MOST_NAME_BYTES + 1];
    memcpy(head, name, end);
    head[end] = '\0';
    for (size_t start = 0; start <= end; start++)
        if (starts[start] && fnmatch(wildcard, head + start, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool host_wildcard_match(const char *wildcard, const char *name)
{
    const char *range = find_range(wildcard);
    size_t length = strlen(name);
    if (!*range || length > MOST_NAME_BYTES)
        return fnmatch(wildcard, name, FNM_CASEFOLD) == 0;
    bool reached[MOST_NAME_BYTES + 1] = { true }; /* how much of the name the wildcard may have matched so far */
    for (; *range; wildcard = after_range(range), range = find_range(wildcard)) {
        AUTO(freep) char *before = xstrndup(wildcard, (size_t)(range - wildcard));
        bool next[MOST_NAME_BYTES + 1] = { false };
        for (size_t at = 0; at < length; at++)
            if (isdigit((unsigned char)name[at]) && leads_to(before, name, reached, at))
                mark_numbers(range, name, at, next);
        if (!memchr(next, true, length + 1))
            return false;
        memcpy(reached, next, sizeof reached);
    }
    return leads_to(wildcard, name, reached, length);
}
