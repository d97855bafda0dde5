/* The complexes, which qconf shows and takes as one table. */
#include "base/pattern.h"
#include "client/status.h"
#include "dialects.h"
#include "model/implicit.h"
#include "model/keyfile.h"
#include "qconf.h"

#define MOST_COLUMNS 12

/* clang-format off */
static const struct {
    const char *key;
    size_t width;
    const char *usual; /* of Univa's columns */
} columns[MOST_COLUMNS] = {
    { "name", 19 }, { "shortcut", 10 }, { "type", 9 }, { "relop", 5 }, { "requestable", 11 }, { "consumable", 10 },
    { "default", 8 }, { "urgency", 8 },
    { "aapre", 6, "NO" }, { "affinity", 9, "0.000000" }, { "do_report", 9, "YES" }, { "is_static", 9, "NO" },
};
/* clang-format on */

/* At least so many, and up to the last that the entry was given. */
static struct strv cells_of(const struct centry *centry, size_t count)
{
    AUTO(strv_free) struct strv pairs = { 0 };
    struct strv cells = { 0 };
    object_describe(&centry_type, centry, &pairs);
    for (size_t i = count; i < MOST_COLUMNS; i++)
        count = pairs_get(&pairs, columns[i].key) ? i + 1 : count;
    for (size_t i = 0; i < count; i++)
        strv_push(&cells, text_or(pairs_get(&pairs, columns[i].key), columns[i].usual));
    return cells;
}

static void format_line(const struct centry *centry, const size_t *widths, size_t count, struct buf *out)
{
    AUTO(strv_free) struct strv cells = cells_of(centry, count);
    for (uint32_t i = 0; i < cells.count; i++) {
        bool last = i + 1 == cells.count;
        buf_printf(out, "%-*s%c", last || i >= count ? 0 : (int)widths[i], cells.items[i], last ? '\n' : ' ');
    }
}

/* A dialect that has further columns shows each of them in all lines; any other only in those that were given them. */
static void format_table(const struct vec *centries, size_t least, struct buf *out)
{
    size_t widths[MOST_COLUMNS], total = 0, count = least;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        widths[i] = columns[i].width;
    EACH (struct centry, centry, centries) {
        AUTO(strv_free) struct strv cells = cells_of(centry, least);
        for (size_t i = 0; i < cells.count; i++)
            widths[i] = MAX(widths[i], strlen(cells.items[i]) + 3);
        count = least > CENTRY_COLUMNS ? MAX(count, cells.count) : count;
    }
    for (size_t i = 0; i < count && i < MOST_COLUMNS; i++) {
        buf_printf(out, "%s%-*s%s", i ? "" : "#", (int)widths[i] - !i, columns[i].key, i + 1 < count ? " " : "\n#");
        total += widths[i] + 1;
    }
    status_format_rule(total - 2, out);
    EACH (struct centry, centry, centries)
        format_line(centry, widths, count, out);
    buf_puts(out, "# >#< starts a comment but comments are not saved across edits --------\n");
}

static const char *all_of_dialect(const struct session *session)
{
    return manners_of(session)->lists_implicit ? WITH_IMPLICIT : NULL;
}

static int fetch_table(struct session *session, struct buf *out, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    if (fetch(session, KIND_COMPLEX, all_of_dialect(session), &all, err) < 0)
        return -EIO;
    format_table(&all.objects, manners_of(session)->complex_columns, out);
    return 0;
}

int show_complexes(const struct call *call, struct error *err)
{
    AUTO(fetched_free) struct fetched all = { 0 };
    if (call->json) {
        int rc = fetch(call->session, KIND_COMPLEX, NULL, &all, err);
        EACH (void, centry, &all.objects)
            object_to_json(call, centry, NULL);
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

static int read_json_table(const struct call *call, const char *path, struct fetched *ret, struct error *err)
{
    AUTO(catalog_free) struct catalog so_far = { 0 };
    if (objects_from_json(call, path, true, ret, err) < 0)
        return -EINVAL;
    EACH (struct centry, centry, &ret->objects) {
        if (check_put_mode(&so_far, KIND_COMPLEX, PUT_ADD, centry->name, err) < 0 ||
            catalog_check_put(&so_far, KIND_COMPLEX, centry, err) < 0)
            return -EINVAL;
        catalog_put(&so_far, KIND_COMPLEX, object_copy(&centry_type, centry));
    }
    return 0;
}

/* Each Grid Engine has built-in entries of its own. */
static bool may_lack(const struct session *session, const struct vec *file, const char *name)
{
    AUTO(strv_free) struct strv cells = file->count ? cells_of(file->items[0], CENTRY_COLUMNS) : (struct strv){ 0 };
    return manners_of(session)->is_foreign || cells.count > CENTRY_COLUMNS || streq(name, "m_topology_inuse");
}

/* A column that is only filled in for the dialect is no change. */
static bool is_unchanged(const struct session *session, const struct centry *before, const struct centry *centry)
{
    size_t count = manners_of(session)->complex_columns > CENTRY_COLUMNS ? MOST_COLUMNS : CENTRY_COLUMNS;
    AUTO(strv_free) struct strv old = cells_of(before, count), new = cells_of(centry, count);
    bool same = old.count == new.count;
    for (uint32_t i = 0; same && i < old.count; i++)
        same = streq(old.items[i], new.items[i]);
    return same;
}

/* The file of an older release lacks some built-in entries. As in Grid Engine, they stay, the rest counts, and qconf
 * fails. */
static int replace_table(const struct call *call, const char *path, struct error *err)
{
    AUTO(fetched_free) struct fetched old = { 0 }, shown = { 0 }, new = { .kind = KIND_COMPLEX };
    struct session *session = call->session;
    if ((file_is_json(call, path) ? read_json_table(call, path, &new, err) : read_table(path, &new, err)) < 0 ||
        fetch(session, KIND_COMPLEX, NULL, &old, err) < 0 ||
        (all_of_dialect(session) && fetch(session, KIND_COMPLEX, WITH_IMPLICIT, &shown, err) < 0))
        return -EINVAL;
    bool lacks_builtin = false, changed = false;
    EACH (struct centry, centry, &old.objects) {
        bool is_builtin = centry_is_builtin(centry->name);
        if (find(&new.objects, centry->name) || session->status ||
            (is_builtin && may_lack(session, &new.objects, centry->name)))
            continue;
        lacks_builtin |= is_builtin;
        changed = true;
        if (is_builtin)
            fprintf(stderr, "The built-in complex \"%s\" cannot be deleted\n", centry->name);
        else if (remove_object(call, centry->name, err) < 0)
            return -EIO;
    }
    EACH (struct centry, centry, &new.objects) {
        const struct centry *before = find(&old.objects, centry->name);
        const struct centry *listed = before ? before : find(&shown.objects, centry->name);
        if (session->status || (listed && is_unchanged(session, listed, centry)))
            continue;
        if (put(call, before ? PUT_MODIFY : PUT_ADD, centry, err) < 0)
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
    return replace_table(call, call->arguments[0], err);
}

int edit_complexes(const struct call *call, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    if (fetch_table(call->session, &text, err) < 0 || text_edit(&text, false, &path, err) < 0)
        return -ECANCELED;
    int rc = replace_table(call, path, err);
    text_edit_done(call->session, path, rc);
    return rc;
}
