#include "client/words.h"

#include "base/file.h"
#include "base/text.h"

#include <pwd.h>

#define MOST_OPTION_FILE_BYTES (16 * MIB)

void words_free(struct words *words)
{
    strv_free(&words->plain);
    strv_free(&words->quoted);
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

int words_split(const char *line, struct words *ret, struct error *err)
{
    for (const char *at = line; *(at += strspn(at, BLANKS)) && *at != '#';) {
        struct buf plain = { 0 }, quoted = { 0 };
        if (is_quote(*at) && !strchr(at + 1, *at))
            return error_usage(err, 2, "the quote in %s is not closed", at);
        while (*at && !strchr(BLANKS, *at)) {
            const char *closing = is_quote(*at) ? strchr(at + 1, *at) : NULL; /* a lone apostrophe is a letter */
            const char *start = closing ? at + 1 : at, *end = closing ? closing : at + 1;
            size_t kept = closing && plain.size && at[-1] == '=';
            buf_append(&plain, start, (size_t)(end - start));
            buf_append(&quoted, start - kept, (size_t)(end - start) + 2 * kept);
            at = closing ? closing + 1 : end;
        }
        strv_push_owned(&ret->plain, buf_take(&plain));
        strv_push_owned(&ret->quoted, buf_take(&quoted));
    }
    return 0;
}

static const char *closing_quote(const char *value)
{
    for (const char *at = value; is_quote(*value) && (at = strchr(at + 1, *value));)
        if (at[1] == ',' || at[1] == '\0')
            return at;
    return NULL;
}

void words_split_assignments(const char *text, struct strv *ret)
{
    while (*(text += strspn(text, LIST_SEPARATORS))) {
        size_t name = strcspn(text, "=,"), length = strcspn(text, ",");
        const char *closing = text[name] == '=' ? closing_quote(text + name + 1) : NULL;
        if (closing) {
            const char *value = text + name + 2;
            strv_push_owned(ret, xasprintf("%.*s=%.*s", (int)name, text, (int)(closing - value), value));
            text = closing + 1;
        } else {
            strv_push_owned(ret, xstrndup(text, length));
            text += length;
        }
    }
}

int option_file_read(const char *path, bool required, int (*take)(const struct words *, void *, struct error *),
                     void *context, struct error *err)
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
        AUTO(words_free) struct words words = { 0 };
        number++;
        if (words_split(line, &words, err) < 0 || (words.plain.count && take(&words, context, err) < 0)) {
            error_prefix(err, "%s:%u: ", path, number);
            return -EINVAL;
        }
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
        struct passwd entry, *found = NULL;
        char texts[16 * KIB];
        getpwuid_r(getuid(), &entry, texts, sizeof texts, &found);
        if (!found || strlen(found->pw_dir) >= sizeof home.path)
            return NULL;
        snprintf(home.path, sizeof home.path, "%s", found->pw_dir);
        home.uid = found->pw_uid;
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
