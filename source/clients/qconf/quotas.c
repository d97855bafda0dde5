/* Resource quota sets: a file holds any number, each in braces. */
#include "dialects.h"
#include "model/keyfile.h"
#include "model/quota.h"
#include "qconf.h"

void quota_set_format(const void *object, struct buf *out)
{
    const struct quota_set *set = object;
    buf_printf(out, "{\n   name         %s\n", set->name);
    buf_printf(out, set->description && !set->is_unquoted ? "   description  \"%s\"\n" : "   description  %s\n",
               text_or(set->description, "NONE"));
    buf_printf(out, "   enabled      %s\n", set->enabled ? "TRUE" : "FALSE");
    EACH (char, rule, &set->rules)
        buf_printf(out, "   limit        %s\n", rule);
    buf_puts(out, "}\n");
}

static int read_line(struct keyline *line, struct quota_set **open, struct vec *sets, struct error *err)
{
    AUTO(quota_rule_free) struct quota_rule rule = { 0 };
    size_t length = strlen(line->value);
    if (streq(line->key, *open ? "}" : "{") && length == 0) {
        *open = *open ? NULL : object_new(&quota_set_type);
        if (*open)
            vec_push(sets, *open);
        return 0;
    }
    if (!*open)
        return error_set(err, -EINVAL,
                         "error: a resource quota set starts with a line of its own with {, not with \"%s\"",
                         line->key);
    if (streq(line->key, "limit")) {
        if (quota_rule_parse(line->value, &rule, err) < 0)
            return -EINVAL;
        strv_push_owned(&(*open)->rules, quota_rule_format(&rule));
        return 0;
    }
    if (!streq(line->key, "description") || length == 0)
        return object_set_line(KIND_QUOTA, *open, line, err);
    quota_set_describe(*open, line->value);
    return 0;
}

int quota_sets_read(const char *path, struct fetched *ret, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    struct quota_set *open = NULL;
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    EACH (struct keyline, line, &lines) {
        if (read_line(line, &open, &ret->objects, err) < 0) {
            advise("%s:%u: in the line of \"%s\":", path, line->number, line->key);
            return -EINVAL;
        }
    }
    return open ? error_set(err, -EINVAL, "error: \"%s\" ends before the } of \"%s\"", path, open->name) : 0;
}

static bool has_set(const struct vec *sets, const char *name)
{
    EACH (void, set, sets)
        if (streq(object_name(set), name))
            return true;
    return false;
}

/* A change without names replaces all sets. Every set is checked before any is sent. */
static int load(const struct call *call, const char *path, const struct strv *names, struct error *err)
{
    AUTO(fetched_free) struct fetched old = { 0 }, new = { .kind = KIND_QUOTA };
    struct session *session = call->session;
    bool adding = call->option->variant == PUT_ADD;
    if ((file_is_json(call, path) ? objects_from_json(call, path, false, &new, err)
                                  : quota_sets_read(path, &new, err)) < 0 ||
        fetch(session, KIND_QUOTA, NULL, &old, err) < 0)
        return -EINVAL;
    if (new.objects.count == 0)
        return error_set(err, -EINVAL, "error: \"%s\" is empty", path);
    EACH (char, name, adding ? &(struct strv){ 0 } : names)
        if (!has_set(&new.objects, name))
            return error_set(err, -ENOENT, "resource quota set \"%s\" is not in %s", name, path);
    EACH (void, set, &new.objects) {
        if (adding && !manners_of(session)->upserts && has_set(&old.objects, object_name(set)))
            return error_set(err, -EEXIST, "resource quota set \"%s\" already exists", object_name(set));
        if (put(call, PUT_CHECK, set, err) < 0 || session->status)
            return session->status ? 0 : -EIO;
    }
    EACH (void, set, &new.objects)
        if ((adding || names->count == 0 || strv_contains(names, object_name(set))) &&
            put(call, has_set(&old.objects, object_name(set)) ? PUT_MODIFY : PUT_ADD, set, err) < 0)
            return -EIO;
    EACH (void, set, &old.objects)
        if (!adding && names->count == 0 && !has_set(&new.objects, object_name(set)) &&
            remove_object(call, object_name(set), err) < 0)
            return -EIO;
    return 0;
}

int load_quotas(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 1);
    return load(call, call->arguments[0], &names, err);
}

static int fetch_sets(const struct call *call, const struct strv *names, struct fetched *ret, struct error *err)
{
    EACH (char, name, names)
        if (fetch(call->session, KIND_QUOTA, name, ret, err) < 0)
            return -EIO;
    if (names->count == 0 && fetch(call->session, KIND_QUOTA, NULL, ret, err) < 0)
        return -EIO;
    return ret->objects.count || (call->json && !names->count) ? 0
                                                               : error_set(err, -ENOENT, "No resource quota set found");
}

int show_quotas(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    AUTO(fetched_free) struct fetched found = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    if (fetch_sets(call, &names, &found, err) < 0)
        return -ENOENT;
    EACH (void, set, &found.objects) {
        if (call->json)
            object_to_json(call, set, NULL);
        else
            quota_set_format(set, &out);
    }
    status_flush(&out, true);
    return 0;
}

int edit_quotas(const struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv names = call_names(call, 0);
    AUTO(fetched_free) struct fetched found = { .kind = KIND_QUOTA };
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    bool adding = call->option->variant == PUT_ADD;
    if (!adding && fetch_sets(call, &names, &found, err) < 0)
        return -ENOENT;
    for (uint32_t i = 0; adding && i < MAX(names.count, 1); i++)
        quota_set_format(&(struct quota_set){ names.count ? names.items[i] : "template",
                                              .rules = { (char *[]){ "to slots=0", NULL }, 1 } },
                         &text);
    EACH (void, set, &found.objects)
        quota_set_format(set, &text);
    if (text_edit(&text, adding, &path, err) < 0)
        return -ECANCELED;
    int rc = load(call, path, &names, err);
    text_edit_done(call->session, path, rc);
    return rc;
}
