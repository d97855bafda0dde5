#include "client/words.h"

#include "base/file.h"
#include "base/host_list.h"
#include "base/nss.h"
#include "base/text.h"

#define MOST_OPTION_FILE_BYTES (16 * MIB)

void words_free(struct words *words)
{
    strv_free(&words->plain);
    strv_free(&words->quoted);
}

/* A no-break space comes with text that is pasted from a web page. */
static const char *after_blanks(const char *at)
{
    for (const char *next; (next = text_after(at += strspn(at, BLANKS), "\u00a0"));)
        at = next;
    return at;
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* Where the words of a line end, if no quote protects the rest: before a comment, and the blanks before that. */
static const char *end_of_words(const char *at, const char *comment)
{
    const char *end = at + strcspn(at, comment);
    while (end > at && strchr(BLANKS, end[-1]))
        end--;
    return end;
}

/* Such as in 'text", where it is meant to close the other. */
static bool ends_with_stray_quote(const char *start, const char *end)
{
    return end > start && is_quote(end[-1]) && strchr(start, end[-1]) == end - 1;
}

/* People put a blank after the commas of a list. */
static const char *next_item(const char *at)
{
    const char *next = after_blanks(at);
    return at[-1] == ',' && *next != '-' ? next : at;
}

/* Appends the word that starts here, and returns its end. */
static const char *read_word(const char *at, const char *comment, struct buf *plain, struct buf *quoted)
{
    unsigned equals = 0; /* in the present item of NAME=VALUE,... */
    while (after_blanks(at) == at && !strchr(comment, *at)) {
        bool opens = is_quote(*at);
        const char *closing = opens ? strchr(at + 1, *at) : NULL, *start = at + opens;
        const char *end = closing ? closing : opens ? end_of_words(start, comment) : at + 1;
        size_t is_value = closing && equals == 1 && at[-1] == '=' && strchr("#" LIST_SEPARATORS, closing[1]);
        size_t length = (size_t)(end - start) - (opens && !closing && ends_with_stray_quote(start, end));
        buf_append(plain, start, length);
        buf_append(quoted, start - is_value, length + 2 * is_value);
        equals = *at == ',' ? 0 : equals + (*at == '=');
        at = closing ? closing + 1 : next_item(end);
    }
    return at;
}

void words_split(const char *line, bool has_comments, struct words *ret)
{
    const char *comment = has_comments ? "#" : "";
    for (const char *at = line; !strchr(comment, *(at = after_blanks(at)));) {
        struct buf plain = { 0 }, quoted = { 0 };
        at = read_word(at, comment, &plain, &quoted);
        strv_push_owned(&ret->plain, buf_take(&plain));
        strv_push_owned(&ret->quoted, buf_take(&quoted));
    }
}

static const char *closing_quote(const char *value, const char *separators)
{
    for (const char *at = value; is_quote(*value) && (at = strchr(at + 1, *value));)
        if (strchr(separators, at[1]))
            return at;
    return NULL;
}

/* A blank beside an operator is within the value, unless another NAME=VALUE follows. */
static size_t item_length(const char *text, const char *separators)
{
    for (const char *end = text + host_list_word_length(text, separators);;) {
        const char *next = end + strspn(end, BLANKS);
        size_t length = host_list_word_length(next, separators);
        if (!length || memchr(next, '=', length) || !(strchr("=|&!(", end[-1]) || strchr("|&)", *next)))
            return (size_t)(end - text);
        end = next + length;
    }
}

void words_split_assignments(const char *text, const char *separators, struct strv *ret)
{
    while (*(text += strspn(text, LIST_SEPARATORS))) {
        size_t length = item_length(text, separators);
        const char *equals = memchr(text, '=', length);
        const char *closing = equals ? closing_quote(equals + 1, separators) : NULL;
        if (closing) {
            const char *value = equals + 2;
            strv_push_owned(ret, xasprintf("%.*s=%.*s", (int)(equals - text), text, (int)(closing - value), value));
            text = closing + 1;
        } else {
            strv_push_owned(ret, xstrndup(text, length));
            text += length;
        }
    }
}

int words_take_line(const char *path, unsigned number, const char *line, words_taker *take, void *context,
                    struct error *err)
{
    AUTO(freep) char *place = xasprintf("%s:%u", path, number);
    AUTO(words_free) struct words words = { .place = place };
    words_split(line, true, &words);
    if (words.plain.count == 0 || take(&words, context, err) == 0)
        return 0;
    error_prefix(err, "%s: ", place);
    return -EINVAL;
}

int option_file_read(const char *path, bool required, words_taker *take, void *context, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    int rc = file_read(AT_FDCWD, path, MOST_OPTION_FILE_BYTES, &text);
    /* Where the directory is closed to us, nothing says that there is a file. */
    if (rc < 0 && !required && (rc == -ENOENT || access(path, F_OK) < 0))
        return 0;
    if (rc < 0)
        return error_usage(err, 14, "error opening %s: %s", path, strerror(-rc));
    rc = text_normalize(&text, err);
    if (rc == 0 && strlen(buf_text(&text)) != text.size)
        rc = error_set(err, -EILSEQ, "this is not a text file");
    if (rc < 0) {
        error_prefix(err, "%s: ", path);
        return rc;
    }
    unsigned number = 0;
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        if (words_take_line(path, ++number, line, take, context, err) < 0)
            return -EINVAL;
    }
    return 0;
}

/* A DRMAA program asks for each job, and the password database may be far away. */
char *home_file(const char *name)
{
    static _Thread_local struct {
        uid_t uid;
        char path[PATH_MAX];
    } home;
    if (!*home.path || home.uid != getuid()) {
        AUTO(freep) char *path = NULL;
        if (nss_home(NULL, getuid(), &path) < 0 || strlen(path) >= sizeof home.path)
            return NULL;
        snprintf(home.path, sizeof home.path, "%s", path);
        home.uid = getuid();
    }
    return xasprintf("%s/%s", home.path, name);
}

void words_from_arguments(char *const *arguments, struct words *ret)
{
    for (; *arguments; arguments++) {
        strv_push(&ret->plain, *arguments);
        strv_push(&ret->quoted, *arguments);
    }
}
