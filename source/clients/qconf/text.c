/* Objects as the text that qconf prints, reads and hands to an editor. */
#include "base/file.h"
#include "dialects.h"
#include "host_sets.h"
#include "model/keyfile.h"
#include "model/names.h"
#include "qconf.h"

#include <ctype.h>
#include <spawn.h>
#include <sys/wait.h>

void object_to_pairs(enum kind kind, const void *object, struct strv *out)
{
    if (kind == KIND_CONFIG)
        strv_extend(out, &((const struct config_text *)object)->entries);
    else if (kind == KIND_QUEUE)
        queue_describe(object, out);
    else
        object_describe(kinds[kind].type, object, out);
}

void pairs_to_text(const struct call *call, const void *object, struct strv *pairs, struct buf *out)
{
    int width = kinds[call->kind].type->name_width;
    if (layout_apply(call, object, pairs) && width)
        EACH (char, pair, pairs)
            width = MAX(width, (int)strcspn(pair, "=") + 1);
    keylines_format(pairs, width, out);
}

void object_to_text(const struct call *call, const void *object, struct buf *out)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    object_to_pairs(call->kind, object, &pairs);
    pairs_to_text(call, object, &pairs, out);
}

static int set_field(enum kind kind, void *object, const char *key, const char *value, struct error *err)
{
    int rc = object_set(kinds[kind].type, object, key, value, err);
    if (rc < 0 && kind == KIND_PE && text_after(err->text, "unknown variable"))
        error_prefix(err, "error: parameter %s of pe \"%s\": ", key, object_name(object));
    return rc;
}

/* A configuration's keys may be in any case, and the last of several lines counts. */
static int set_config_entry(struct config_text *text, const char *key, const char *value, struct error *err)
{
    AUTO(config_freep) struct config *scratch = object_new(&config_type);
    if (config_set(scratch, key, value, err) < 0)
        return -EINVAL;
    pairs_set(&text->entries, key, value);
    return 0;
}

int object_set_line(enum kind kind, void *object, const struct keyline *line, struct error *err)
{
    AUTO(freep) char *key = xstrdup(line->key);
    for (char *at = key; kind == KIND_CONFIG && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const struct field *field = object_field(kind == KIND_CONFIG ? &config_type : kinds[kind].type, key);
    bool is_command = field && field->codec && field->codec->is_command;
    AUTO(freep) char *value = is_command ? xstrdup(line->value) : without_comment(line->value);
    if (host_sets_in_value(kind, key, &value, err) < 0)
        return -EINVAL;
    if (kind == KIND_QUEUE)
        return queue_set(object, key, value, err);
    return kind == KIND_CONFIG ? set_config_entry(object, key, value, err) : set_field(kind, object, key, value, err);
}

/* Keys of absent features are not in every release's files. Univa's scheduler sorts by other keys. */
static bool is_required(const struct field *field, const struct map *keys)
{
    if (streq(field->name, "load_formula") || streq(field->name, "queue_sort_method"))
        return !map_get(keys, "host_sort_formula");
    return !(field->flags & ~(unsigned)FIELD_MAY_BE_EMPTY);
}

/* A configuration holds only what it sets. */
static int check_keys(enum kind kind, const struct vec *lines, const char *path, bool complete, struct error *err)
{
    const struct object_type *type = kinds[kind].type;
    AUTO(map_free) struct map keys = { 0 };
    if (kind == KIND_CONFIG)
        return 0;
    EACH (struct keyline, line, lines) {
        if (map_put(&keys, line->key, line)) {
            advise("%s:%u: in the line of \"%s\":", path, line->number, line->key);
            return error_set(err, -EINVAL, "error: attribute \"%s\" appears more than once", line->key);
        }
    }
    for (const struct field *field = type->fields; complete && field < type->fields + type->count; field++)
        if (is_required(field, &keys) && !map_get(&keys, field->name))
            return error_set(err, -EINVAL, "error: required attribute \"%s\" is missing", field->name);
    return 0;
}

/* Grid Engine's own line for a wrong word must stand alone for programs. */
static void advise_of_line(enum kind kind, const char *path, const struct keyline *line, const struct error *err)
{
    const struct field *field = object_field(kinds[kind].type, line->key);
    struct error form;
    AUTO(freep) char *place = line->number ? xasprintf("%s:%u", path, line->number) : xstrdup(path);
    if (field && field->codec && field->codec->words && text_after(err->text, "Invalid value")) {
        field_explain(field, line->key, line->value, &form);
        advise("%s: %s", place, form.text);
    } else {
        advise("%s: in the line of \"%s\":", place, line->key);
    }
}

/* A line may also be key=value. */
static void split_at_equals(struct keyline *line)
{
    char *equals = strchr(line->key, '=');
    if (!equals)
        return;
    AUTO(freep) char *value = xasprintf("%s %s", equals + 1, line->value);
    *equals = '\0';
    text_replace(&line->value, text_trim(value));
}

int object_from_lines(const struct vec *lines, struct source source, struct fetched *ret, struct error *err)
{
    void *object = object_new(kinds[ret->kind].type);
    vec_push(&ret->objects, object);
    if (ret->kind == KIND_CONFIG)
        ((struct config_text *)object)->name = host_label(source.name);
    EACH (struct keyline, line, lines) {
        if (object_set_line(ret->kind, object, line, err) < 0) {
            advise_of_line(ret->kind, source.path, line, err);
            return -EINVAL;
        }
    }
    return check_keys(ret->kind, lines, source.path, source.complete, err);
}

int object_from_file(const struct call *call, struct source source, struct fetched *ret, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(fetched_free) struct fetched as_written = { .kind = call->kind }, old = { 0 };
    AUTO(strv_free) struct strv own = { 0 };
    if (keylines_read(source.path, &lines, err) < 0)
        return -EIO;
    if (lines.count == 0)
        return error_set(err, -EINVAL, "error: \"%s\" is empty", source.path);
    EACH (struct keyline, line, &lines)
        split_at_equals(line);
    if (!layout_exists(call))
        return object_from_lines(&lines, source, ret, err);
    if (object_from_lines(&lines, source, &as_written, err) < 0 ||
        fetch(call->session, call->kind, text_or(object_name(as_written.objects.items[0]), "NONE"), &old, err) < 0)
        return -EINVAL;
    if (old.objects.count) {
        object_to_pairs(call->kind, old.objects.items[0], &own);
        layout_undo(call, old.objects.items[0], &own, &lines);
    }
    source.complete = false;
    return object_from_lines(&lines, source, ret, err);
}

static int run_editor(const char *path, struct error *err)
{
    const char *editor = getenv("EDITOR");
    AUTO(freep) char *script = xasprintf("%s \"$1\"", editor && *editor ? editor : "vi");
    pid_t child;
    int status;
    if ((errno = posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){ "sh", "-c", script, "sh", (char *)path, NULL },
                             environ)) ||
        waitpid(child, &status, 0) < 0)
        return error_errno(err, "error: cannot start the editor");
    return status ? error_set(err, -ECANCELED, "error: the editor failed, so nothing was changed") : 0;
}

int text_edit(const struct buf *text, bool take_unchanged, char **ret_path, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/qconf.XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    AUTO(closep) int fd = mkostemp(path, O_CLOEXEC);
    AUTO(buf_free) struct buf edited = { 0 };
    if (fd < 0)
        return error_errno(err, "error: cannot make %s", path);
    int rc = fd_write_all(fd, text->data, text->size) < 0 ? error_errno(err, "error: cannot write %s", path)
                                                          : run_editor(path, err);
    if (rc == 0 && !take_unchanged && file_read(AT_FDCWD, path, 64 * MIB, &edited) == 0 &&
        streq(buf_text(&edited), buf_text(text)))
        rc = error_set(err, -ECANCELED, "Object has not been changed");
    if (rc < 0)
        unlink(path);
    else
        *ret_path = TAKE(path);
    return rc;
}

void text_edit_done(const struct session *session, const char *path, int rc)
{
    if ((rc < 0 || session->status) && isatty(STDERR_FILENO))
        advise("your text is kept in %s", path);
    else
        unlink(path);
}
