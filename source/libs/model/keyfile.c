#include "model/keyfile.h"

#include "base/file.h"
#include "base/text.h"

#define LINE_WIDTH 79
#define NO_BREAK_SPACE "\xc2\xa0"

void keylines_free(struct vec *lines)
{
    EACH (struct keyline, line, lines) {
        free(line->key);
        free(line->value);
        free(line);
    }
    vec_free(lines);
}

void keylines_add(struct vec *lines, const char *key, const char *value)
{
    struct keyline *line = xmalloc(sizeof *line);
    *line = (struct keyline){ xstrdup(key), xstrdup(value) };
    vec_push(lines, line);
}

static void add_line(struct vec *lines, char *text, unsigned number)
{
    text = text_trim(text);
    if (!*text)
        return;
    size_t length = strcspn(text, BLANKS);
    struct keyline *line = xmalloc(sizeof *line);
    *line = (struct keyline){ xstrndup(text, length), xstrdup(text_trim(text + length)), number };
    vec_push(lines, line);
}

bool keylines_parse(const char *text, struct vec *ret)
{
    bool awaits_more = false;
    AUTO(freep) char *copy = xstrdup(text);
    AUTO(buf_free) struct buf joined = { 0 };
    unsigned number = 0, first = 0;
    for (char *at = copy; (at = strstr(at, NO_BREAK_SPACE));) /* as in what is pasted from a web page */
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    for (char *rest = copy, *raw; (raw = strsep(&rest, "\n"));) {
        char *line = text_trim(raw);
        number++;
        if (*line == '#')
            continue;
        size_t length = strlen(line);
        bool continued = length && line[length - 1] == '\\';
        awaits_more = length ? continued : awaits_more;
        first = joined.size ? first : number;
        line[length - continued] = '\0';
        /* format_line() breaks a list after a comma, where it had no blank. */
        if (joined.size && joined.data[joined.size - 1] != ',')
            buf_putc(&joined, ' ');
        buf_puts(&joined, text_trim(line));
        if (joined.size && !continued) {
            add_line(ret, joined.data, first);
            buf_resize(&joined, 0);
        }
    }
    return !awaits_more;
}

int keylines_read(const char *path, struct vec *ret, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (file_read(AT_FDCWD, path, 4 * MIB, &text) < 0)
        return error_errno(err, "error: cannot read \"%s\"", path);
    if (text_normalize(&text, err) < 0) {
        error_prefix(err, "%s: ", path);
        return -EILSEQ;
    }
    if (strlen(buf_text(&text)) != text.size)
        return error_set(err, -EILSEQ, "%s: not a text file", path);
    if (keylines_parse(buf_text(&text), ret))
        return 0;
    keylines_free(ret);
    return error_set(err, -EINVAL, "error: \"%s\" is cut off: it ends on the continuation mark \\", path);
}

char *without_comment(const char *value)
{
    size_t length = 0;
    while (value[length] && (value[length] != '#' || (length && !strchr(BLANKS, value[length - 1]))))
        length++;
    while (length && strchr(BLANKS, value[length - 1]))
        length--;
    return xstrndup(value, length);
}

static void format_line(const char *key, int width, const char *value, struct buf *out)
{
    size_t indent = MAX((size_t)width, strlen(key) + 1), column = indent;
    bool single = getenv("SGE_SINGLE_LINE") != NULL;
    buf_printf(out, "%-*s", (int)indent, key);
    while (*value) {
        size_t length = strcspn(value, ", ");
        length += strspn(value + length, ", ");
        if (!single && column > indent && column + length > LINE_WIDTH) {
            buf_printf(out, "%s\\\n%*s", value[-1] == ' ' ? "" : " ", (int)indent, "");
            column = indent;
        }
        buf_append(out, value, length);
        column += length;
        value += length;
    }
    buf_putc(out, '\n');
}

void keylines_format(const struct strv *pairs, int width, struct buf *out)
{
    EACH (char, pair, pairs) {
        AUTO(freep) char *key = pair_name(pair);
        format_line(key, width, pair_value(pair), out);
    }
}
