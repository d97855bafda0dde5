/* The complexes, which qconf shows and takes as one table. */
#include "client/status.h"
#include "model/keyfile.h"
#include "qconf.h"

/* The columns of other Grid Engines follow in the lines that were given them. */
static void format_line(const struct centry *centry, const size_t *widths, struct buf *out)
{
    AUTO(strv_free) struct strv cells = { 0 };
    object_describe(&centry_type, centry, &cells);
    for (uint32_t i = 0; i < cells.count; i++) {
        bool last = i + 1 == cells.count;
        buf_printf(out, "%-*s%c", last || i >= CENTRY_COLUMNS ? 0 : (int)widths[i], pair_value(cells.items[i]),
                   last ? '\n' : ' ');
    }
}

static void format_table(const struct vec *centries, struct buf *out)
{
    static const char *const headings[CENTRY_COLUMNS] = { "#name",       "shortcut",   "type",    "relop",
                                                          "requestable", "consumable", "default", "urgency" };
    size_t widths[CENTRY_COLUMNS] = { 19, 10, 9, 5, 11, 10, 8, 8 }, total = 0;
    EACH (struct centry, centry, centries) {
        AUTO(strv_free) struct strv cells = { 0 };
        object_describe(&centry_type, centry, &cells);
        for (size_t i = 0; i < CENTRY_COLUMNS; i++)
            widths[i] = MAX(widths[i], strlen(pair_value(cells.items[i])) + 3);
    }
    for (size_t i = 0; i < CENTRY_COLUMNS; i++) {
        buf_printf(out, "%-*s%s", (int)widths[i], headings[i], i + 1 < CENTRY_COLUMNS ? " " : "\n#");
        total += widths[i] + 1;
    }
    status_format_rule(total - 2, out);
    EACH (struct centry, centry, centries)
        format_line(centry, widths, out);
    buf_puts(out, "# >#< starts a comment but comments are not saved across edits --------\n");
}

static int fetch_table(struct session *session, struct buf *out, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    if (fetch(session, KIND_COMPLEX, NULL, &all, err) < 0)
        return -EIO;
    format_table(&all.objects, out);
    return 0;
}

int show_complexes(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    if (call->json) {
        int rc = fetch(call->session, KIND_COMPLEX, NULL, &all, err);
        EACH (void, centry, &all.objects)
            object_to_json(call->json, KIND_COMPLEX, centry, NULL);
        return rc;
    }
    AUTO(buf_free) struct buf out = { 0 };
    int rc = fetch_table(call->session, &out, err);
    status_flush(&out, true);
    return rc;
}

static const struct centry *find(const struct vec *centries, const char *name)
{
    EACH (struct centry, centry, centries)
        if (streq(centry->name, name))
            return centry;
    return NULL;
}

/* The whole file is checked before anything is sent. */
static int read_table(const char *path, struct fetched *ret, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(catalog_free) struct catalog so_far = { 0 };
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    if (lines.count == 0)
        return error_set(err, -EINVAL, "error: \"%s\" is empty", path);
    EACH (struct keyline, line, &lines) {
        AUTO(centry_freep) struct centry *centry = NULL;
        int rc = centry_parse(line->key, line->value, &centry, err);
        if (rc == 0 && find(&ret->objects, line->key))
            rc = error_set(err, -EEXIST, "complex with name %s or shortcut %s already exists", centry->name,
                           centry->shortcut);
        if (rc < 0 || catalog_check_put(&so_far, KIND_COMPLEX, centry, err) < 0) {
            advise("%s:%u: in the line of \"%s\":", path, line->number, line->key);
            return -EINVAL;
        }
        catalog_put(&so_far, KIND_COMPLEX, object_copy(&centry_type, centry));
        vec_push(&ret->objects, TAKE(centry));
    }
    return 0;
}

/* The file of an older release lacks some built-in entries. As in Grid Engine, they stay, the rest counts, and qconf
 * fails. */
static int replace_table(struct session *session, const char *path, struct error *err)
{
    AUTO(fetched_free) struct fetched old = { 0 }, new = { .kind = KIND_COMPLEX };
    if (read_table(path, &new, err) < 0 || fetch(session, KIND_COMPLEX, NULL, &old, err) < 0)
        return -EINVAL;
    bool lacks_builtin = false;
    EACH (struct centry, centry, &old.objects) {
        if (find(&new.objects, centry->name) || session->status)
            continue;
        lacks_builtin |= centry_is_builtin(centry->name);
        if (centry_is_builtin(centry->name))
            fprintf(stderr, "The built-in complex \"%s\" cannot be deleted\n", centry->name);
        else if (remove_object(session, KIND_COMPLEX, centry->name, err) < 0)
            return -EIO;
    }
    bool changed = old.objects.count != new.objects.count;
    EACH (struct centry, centry, &new.objects) {
        const struct centry *before = find(&old.objects, centry->name);
        if (session->status || (before && object_equal(&centry_type, before, centry)))
            continue;
        if (put(session, KIND_COMPLEX, before ? PUT_MODIFY : PUT_ADD, centry, err) < 0)
            return -EIO;
        changed = true;
    }
    if (lacks_builtin)
        session->status = 1;
    if (!changed && !session->status)
        fputs("Complex attribute configuration has not been changed\n", stderr);
    return 0;
}

int load_complexes(const struct call *call, struct error *err)
{
    return replace_table(call->session, call->arguments[0], err);
}

int edit_complexes(const struct call *call, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    if (fetch_table(call->session, &text, err) < 0 || text_edit(&text, false, &path, err) < 0)
        return -ECANCELED;
    int rc = replace_table(call->session, path, err);
    text_edit_done(call->session, path, rc);
    return rc;
}
