/* qconf -dry: each change is tried on a copy of the catalog, with qmaster's own checks. */
#include "client/dialect/dialect.h"
#include "model/edit.h"
#include "model/implicit.h"
#include "model/tidy.h"
#include "model/warnings.h"
#include "qconf.h"

void announce_dry(const char *verb, const char *name)
{
    printf("[dry-run] would %s \"%s\"\n", verb, name);
}

int check_put_mode(const struct catalog *catalog, enum kind kind, enum put_mode mode, const char *name,
                   struct error *err)
{
    const void *old = catalog_find(catalog, kind, name);
    bool exists = old && !(mode == PUT_ADD && object_is_implicit(kind, old));
    if (kind == KIND_SHARE_TREE || (mode == PUT_ADD ? !exists : exists || kind == KIND_CONFIG || mode == PUT_CHECK))
        return 0;
    return error_set(err, -EINVAL, exists ? "%s \"%s\" already exists" : "denied: %s \"%s\" does not exist",
                     kinds[kind].noun, text_or(name, "NONE"));
}

static void show_warnings(enum kind kind, const void *old, const void *object)
{
    AUTO(reasons_free) struct vec warnings = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    object_warnings(kind, old, object, &warnings);
    dialect_word_all(&warnings, &lines);
    EACH (char, line, &lines)
        fprintf(stderr, "%s\n", line);
}

static int try_object(struct catalog *catalog, enum kind kind, enum put_mode mode, void *object, struct error *err)
{
    const char *name = object_name(object);
    const void *old = catalog_find(catalog, kind, name);
    object_tidy(catalog, kind, object);
    if (catalog_check_put(catalog, kind, object, err) < 0 || check_put_mode(catalog, kind, mode, name, err) < 0)
        return -EINVAL;
    if (mode == PUT_CHECK)
        return 0;
    show_warnings(kind, old, object);
    announce_dry(old ? "modify" : "add", name);
    catalog_put(catalog, kind, object_copy(kinds[kind].type, object));
    return 0;
}

static int try_put(struct catalog *catalog, const struct object_request *request, struct error *err)
{
    AUTO(fetched_free) struct fetched own = { .kind = request->kind };
    const struct object_type *type = kinds[request->kind].type;
    vec_push(&own.objects, object_new(type));
    if (object_unpack(type, own.objects.items[0], request->data.data, request->data.size, err) < 0)
        return -EIO;
    return try_object(catalog, request->kind, request->mode, own.objects.items[0], err);
}

static int try_removal(struct catalog *catalog, const struct object_request *request, struct error *err)
{
    if (catalog_check_remove(catalog, request->kind, request->name, err) < 0)
        return -EINVAL;
    announce_dry("delete", request->name);
    catalog_remove(catalog, request->kind, request->name);
    return 0;
}

static int try_edit(struct catalog *catalog, const struct edit *edit, struct error *err)
{
    AUTO(fetched_free) struct fetched own = { .kind = edit->kind };
    struct edit_report report = { 0 };
    const char *target;
    AUTO(freep) char *name = edit_subject(edit, &target);
    const void *old = catalog_find(catalog, edit->kind, name);
    if (!old)
        return check_put_mode(catalog, edit->kind, PUT_MODIFY, name, err);
    vec_push(&own.objects, object_copy(kinds[edit->kind].type, old));
    int rc = edit_apply_lines(edit, own.objects.items[0], target, &report, err);
    EACH (char, remark, &report.remarks)
        puts(remark);
    strv_free(&report.remarks);
    if (rc < 0)
        return -EINVAL;
    return report.has_effect ? try_object(catalog, edit->kind, PUT_MODIFY, own.objects.items[0], err) : 0;
}

int rehearse(const struct call *call, unsigned type, const void *request, struct error *err)
{
    struct catalog *catalog = &call->settings->rehearsed;
    if (type == MSG_ADMIN || type == MSG_SHUTDOWN) {
        printf("[dry-run] would send %s", call->option->name);
        for (size_t i = 0; i < call->count; i++)
            printf(" %s", call->arguments[i]);
        putchar('\n');
        return 0;
    }
    if (!catalog_sched_config(catalog) && fetch_catalog(call, catalog, err) < 0)
        return -EIO;
    return type == MSG_OBJECT_PUT      ? try_put(catalog, request, err)
           : type == MSG_OBJECT_REMOVE ? try_removal(catalog, request, err)
                                       : try_edit(catalog, request, err);
}
