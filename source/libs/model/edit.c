#include "model/edit.h"

#include "base/number.h"
#include "base/text.h"
#include "model/names.h"
#include "model/queue.h"
#include "model/quota.h"

static const struct field edit_fields[] = {
    MEMBER(1, struct edit, kind, codec_u32),     MEMBER(2, struct edit, verb, codec_u32),
    MEMBER(3, struct edit, name, codec_string),  MEMBER(4, struct edit, attribute, codec_string),
    MEMBER(5, struct edit, value, codec_string),
};
const struct object_type edit_type = OBJECT_TYPE("edit", struct edit, edit_fields);

static int edit_list(const struct edit *edit, const struct field *field, struct strv *list, const struct strv *items,
                     struct error *err)
{
    EACH (char, item, items) {
        AUTO(freep) char *name = pair_name(item);
        if (edit->verb == EDIT_ADD && field->codec->pairs && pairs_get(list, name))
            return error_set(err, -EEXIST, "No modification because \"%s\" already exists in \"%s\" of \"%s\"", name,
                             field->name, edit->name);
        if (edit->verb != EDIT_DELETE)
            pairs_put(list, item);
        else if (!pairs_remove(list, name))
            return error_set(err, -ENOENT, "\"%s\" does not exist in \"%s\" of \"%s\"", name, field->name, edit->name);
    }
    return 0;
}

static int edit_field(const struct edit *edit, const struct object_type *type, void *object, const char *value,
                      struct error *err)
{
    const struct field *field = object_field(type, edit->attribute);
    bool is_list = field && !(field->flags & FIELD_OBSOLETE) && field->codec->storage == STORE_STRINGS;
    if (field == type->fields)
        return error_set(err, -EINVAL, "error: the name of an object cannot be changed");
    if (field && !is_list && edit->verb == EDIT_DELETE)
        return error_set(err, -EINVAL, "error: \"%s\" is not a list, so nothing can be deleted from it", field->name);
    if (!is_list || edit->verb == EDIT_REPLACE)
        return object_set(type, object, edit->attribute, value, err);

    void *given = xcalloc(1, type->size);
    int rc = 0;
    if (edit->verb == EDIT_DELETE && field->codec->pairs) /* the names are enough */
        strv_split(field_at(field, given), value, LIST_SEPARATORS);
    else
        rc = object_set(type, given, edit->attribute, value, err);
    if (rc == 0)
        rc = edit_list(edit, field, field_at(field, object), field_at(field, given), err);
    object_free(type, given);
    return rc;
}

static int edit_override(const struct edit *edit, struct queue *queue, const char *where, const char *value,
                         struct error *err)
{
    AUTO(queue_clear) struct queue values = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *target = host_label(where);
    const struct field *field = object_field(&queue_type, edit->attribute);
    const struct override *old = queue_find_override(queue, edit->attribute, target);
    if (field && edit->verb == EDIT_DELETE && field->codec->storage != STORE_STRINGS) {
        queue_drop_overrides(queue, edit->attribute, target);
        return 0;
    }
    if (old)
        queue_apply_override(&values, old);
    if (edit_field(edit, &queue_type, &values, value, err) < 0)
        return -EINVAL;
    field_format(field, &values, &text);
    return queue_put_override(queue, edit->attribute, target, buf_text(&text), err);
}

static int purge(const struct edit *edit, struct queue *queue, const char *where, struct error *err)
{
    AUTO(strv_free) struct strv attributes = { 0 };
    AUTO(freep) char *target = host_label(where);
    unsigned dropped = 0;
    strv_split(&attributes, edit->attribute, LIST_SEPARATORS);
    EACH (char, attribute, &attributes) {
        bool all = streq(attribute, "*");
        dropped += queue_drop_overrides(queue, all ? NULL : attribute, target);
        if (streq(attribute, "hostlist"))
            dropped += strv_remove(&queue->hosts, target);
    }
    return dropped ? 0
                   : error_set(err, -ENOENT, "WARNING: no attribute named \"%s\" found for \"%s\"", edit->attribute,
                               edit->name);
}

/* `target` is a rule's name or number. */
static int edit_limits(const struct edit *edit, struct quota_set *set, const char *target, struct error *err)
{
    AUTO(strv_free) struct strv limits = { 0 };
    uint32_t number = 0;
    parse_u32(text_or(target, ""), &number);
    strv_split(&limits, edit->value, LIST_SEPARATORS);
    for (uint32_t i = 0; target && i < set->rules.count; i++) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (quota_rule_parse(set->rules.items[i], &rule, err) < 0 || (number != i + 1 && !streq(rule.name, target)))
            continue;
        if (edit->verb == EDIT_REPLACE)
            strv_free(&rule.limits);
        if (edit_list(edit, &(struct field){ .name = "limit", .codec = &codec_pairs }, &rule.limits, &limits, err) < 0)
            return -EINVAL;
        free(set->rules.items[i]);
        set->rules.items[i] = quota_rule_format(&rule);
        return 0;
    }
    return error_set(err, -ENOENT, "error: \"%s\" does not name a rule, as in set/name or set/number", edit->name);
}

int edit_apply(const struct edit *edit, void *object, const char *target, struct error *err)
{
    if (!edit->attribute || (edit->verb != EDIT_PURGE && !edit->value))
        return error_set(err, -EINVAL, "error: an attribute and a value are needed");
    if (edit->kind == KIND_QUOTA && edit->verb != EDIT_PURGE && streq(edit->attribute, "limit"))
        return edit_limits(edit, object, target, err);
    if (edit->verb == EDIT_PURGE)
        return target && edit->kind == KIND_QUEUE
                   ? purge(edit, object, target, err)
                   : error_set(err, -EINVAL, "error: \"%s\" is neither a queue instance nor a queue domain",
                               edit->name);
    if (edit->kind != KIND_QUEUE)
        return edit_field(edit, kinds[edit->kind].type, object, edit->value, err);
    if (target)
        return edit_override(edit, object, target, edit->value, err);

    AUTO(freep) char *plain = NULL;
    AUTO(strv_free) struct strv pairs = { 0 };
    if (queue_split_overrides(edit->value, &plain, &pairs, err) < 0)
        return -EINVAL;
    if (edit->verb == EDIT_REPLACE && *plain)
        queue_drop_overrides(object, edit->attribute, NULL);
    if ((*plain || pairs.count == 0) && edit_field(edit, &queue_type, object, plain, err) < 0)
        return -EINVAL;
    EACH (char, pair, &pairs) {
        AUTO(freep) char *where = pair_name(pair);
        if (edit_override(edit, object, where, pair_value(pair), err) < 0)
            return -EINVAL;
    }
    return 0;
}

int edit_apply_lines(const struct edit *edit, void *object, const char *target, struct error *err)
{
    AUTO(freep) char *attributes = xstrdup(edit->attribute), *values = xstrdup(edit->value);
    char *more_attributes = attributes, *more_values = values;
    do {
        struct edit line = *edit;
        line.attribute = strsep(&more_attributes, "\n");
        line.value = more_attributes ? strsep(&more_values, "\n") : more_values;
        if (edit_apply(&line, object, target, err) < 0)
            return -EINVAL;
    } while (more_attributes);
    return 0;
}
