#include "model/edit.h"

#include "base/map.h"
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

const char *edit_kind_word(enum kind kind)
{
    static const char *const words[KIND_COUNT] = {
        [KIND_QUEUE] = "queue",         [KIND_HOST] = "exechost",
        [KIND_HOSTGROUP] = "hostgroup", [KIND_PE] = "pe",
        [KIND_CHECKPOINT] = "ckpt",     [KIND_QUOTA] = "resource_quota",
        [KIND_PROJECT] = "project",     [KIND_USER] = "user",
        [KIND_USERSET] = "userset",     [KIND_CALENDAR] = "calendar",
        [KIND_BUDGET] = "budget",
    };
    return words[kind];
}

char *edit_subject(const struct edit *edit, const char **ret_target)
{
    const char *given = text_or(edit->name, "");
    size_t length = strcspn(given, edit->kind == KIND_QUEUE ? "@" : edit->kind == KIND_QUOTA ? "/" : "");
    *ret_target = given[length] ? given + length + 1 : NULL;
    return kinds[edit->kind].named_by_host ? host_label(given) : xstrndup(given, length);
}

/* One line of an edit, on its way. */
struct step {
    const struct edit *edit;
    struct edit_report *report;
};

/* Finds entries by name, so that a long edit of a long list takes linear time. */
struct list_editor {
    struct strv *list; /* with NULL for what has been deleted */
    struct map places; /* of the names that the edit has; each value is an int64_t, -1 if the list lacks the name */
};

static int64_t *place_of(const struct list_editor *editor, const char *item)
{
    return map_get_bytes(&editor->places, item, strcspn(item, "="));
}

static void list_editor_open(struct list_editor *editor, const struct strv *items)
{
    EACH (char, item, items) {
        int64_t *place = xmalloc(sizeof *place);
        *place = -1;
        free(map_put_bytes(&editor->places, item, strcspn(item, "="), place));
    }
    for (uint32_t i = editor->list->count; i-- > 0;) {
        int64_t *place = place_of(editor, editor->list->items[i]);
        if (place)
            *place = i;
    }
}

/* NULL deletes. */
static void list_editor_put(struct list_editor *editor, int64_t *place, const char *item)
{
    if (*place < 0) {
        *place = editor->list->count;
        strv_push(editor->list, item);
        return;
    }
    text_replace(&editor->list->items[*place], item);
    if (!item)
        *place = -1;
}

static void list_editor_close(struct list_editor *editor)
{
    struct strv *list = editor->list;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        char *item = TAKE(list->items[i]);
        if (item)
            list->items[kept++] = item;
    }
    list->count = kept;
    MAP_EACH (int64_t, place, &editor->places)
        free(place);
    map_free(&editor->places);
}

/* Adding what is there, or deleting what is not, is no failure: scripts that run twice rely on it. */
static void edit_list(const struct step *step, const struct field *field, struct strv *list, const struct strv *items)
{
    const struct edit *edit = step->edit;
    struct strv *remarks = &step->report->remarks;
    AUTO(freep) char *holder = edit->kind == KIND_QUEUE
                                   ? xstrndup(text_or(edit->name, ""), strcspn(text_or(edit->name, ""), "@"))
                                   : xstrdup(text_or(edit_kind_word(edit->kind), ""));
    AUTO(freep) char *place = xasprintf("\"%s\" of \"%s\"", field->name, holder);
    AUTO(list_editor_close) struct list_editor editor = { list };
    bool was_empty = list->count == 0;
    list_editor_open(&editor, items);
    if (edit->verb == EDIT_MODIFY && was_empty && items->count)
        strv_push_owned(remarks, xasprintf("%s is empty - Adding new element(s).", place));
    EACH (char, item, items) {
        AUTO(freep) char *name = pair_name(item);
        bool present = *place_of(&editor, item) >= 0;
        bool is_flag = field->codec && field->codec->words; /* Grid Engine sets those without a remark */
        if (edit->verb == EDIT_ADD && present && !is_flag) {
            strv_push_owned(remarks, xasprintf("No modification because \"%s\" already exists in %s", name, place));
            continue;
        }
        if (edit->verb == EDIT_DELETE && !present) {
            strv_push_owned(remarks, xasprintf("\"%s\" does not exist in %s", name, place));
            continue;
        }
        if (edit->verb == EDIT_MODIFY && !present && !was_empty)
            strv_push_owned(remarks, xasprintf("Unable to find \"%s\" in %s - Adding new element.", name, place));
        list_editor_put(&editor, place_of(&editor, item), edit->verb == EDIT_DELETE ? NULL : item);
        step->report->has_effect = true;
    }
    step->report->has_effect |= items->count == 0;
}

static int edit_field(const struct step *step, const struct object_type *type, void *object, const char *value,
                      struct error *err)
{
    const struct edit *edit = step->edit;
    const struct field *field = object_field(type, edit->attribute);
    bool is_list = field && !(field->flags & FIELD_OBSOLETE) && field->codec->storage == STORE_STRINGS;
    if (field == type->fields)
        return error_set(err, -EINVAL, "error: the name of an object cannot be changed");
    if (field && !is_list && edit->verb == EDIT_DELETE)
        return error_set(err, -EINVAL, "error: \"%s\" is not a list, so nothing can be deleted from it", field->name);
    bool replaces = !is_list || edit->verb == EDIT_REPLACE || (edit->verb == EDIT_MODIFY && field->codec->words);
    step->report->has_effect |= replaces;
    if (edit->kind == KIND_QUOTA && streq(edit->attribute, "description")) {
        quota_set_describe(object, value);
        return 0;
    }
    if (replaces)
        return object_set(type, object, edit->attribute, value, err);

    if (edit->verb == EDIT_MODIFY && strcaseeq(value, "NONE"))
        return error_set(err, -EINVAL,
                         "\"NONE\" is not a valid list attribute value for -mattr.  Try using -rattr instead.");

    void *given = xcalloc(1, type->size);
    int rc = 0;
    if (edit->verb == EDIT_DELETE && field->codec->pairs && !strcaseeq(value, "NONE")) /* the names are enough */
        strv_split(field_at(field, given), value, LIST_SEPARATORS);
    else
        rc = object_set(type, given, edit->attribute, value, err);
    if (rc == 0)
        edit_list(step, field, field_at(field, object), field_at(field, given));
    object_free(type, given);
    return rc;
}

static int edit_override(const struct step *step, struct queue *queue, const char *where, const char *value,
                         struct error *err)
{
    const struct edit *edit = step->edit;
    AUTO(queue_clear) struct queue values = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *target = host_label(where);
    const struct field *field = object_field(&queue_type, edit->attribute);
    const struct override *old = queue_find_override(queue, edit->attribute, target);
    if (field && edit->verb == EDIT_DELETE && (!old || field->codec->storage != STORE_STRINGS)) {
        queue_drop_overrides(queue, edit->attribute, target);
        step->report->has_effect = true;
        return 0;
    }
    if (old)
        queue_apply_override(&values, old);
    if (edit_field(step, &queue_type, &values, value, err) < 0)
        return -EINVAL;
    field_format(field, &values, &text);
    return queue_put_override(queue, edit->attribute, target, buf_text(&text), err);
}

static int purge(const struct step *step, struct queue *queue, const char *where)
{
    const struct edit *edit = step->edit;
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
    if (dropped || streq(edit->attribute, "*"))
        step->report->has_effect = true;
    else
        strv_push_owned(&step->report->remarks,
                        xasprintf("Attribute name (\"%s\") and/or value (\"%s\") not found", edit->attribute, target));
    return 0;
}

/* `target` is a rule's name or number. */
static int edit_limits(const struct step *step, struct quota_set *set, const char *target, struct error *err)
{
    const struct edit *edit = step->edit;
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
        edit_list(step, &(struct field){ .name = "limit" }, &rule.limits, &limits);
        free(set->rules.items[i]);
        set->rules.items[i] = quota_rule_format(&rule);
        return 0;
    }
    return error_set(err, -ENOENT, "error: \"%s\" does not name a rule, as in set/name or set/number", edit->name);
}

static int apply(const struct step *step, void *object, const char *target, struct error *err)
{
    const struct edit *edit = step->edit;
    if (!edit->attribute || (edit->verb != EDIT_PURGE && !edit->value))
        return error_set(err, -EINVAL, "error: an attribute and a value are needed");
    if (edit->kind == KIND_QUOTA && edit->verb != EDIT_PURGE && streq(edit->attribute, "limit"))
        return edit_limits(step, object, target, err);
    if (edit->verb == EDIT_PURGE)
        return target && edit->kind == KIND_QUEUE
                   ? purge(step, object, target)
                   : error_set(err, -EINVAL, "error: \"%s\" is neither a queue instance nor a queue domain",
                               edit->name);
    if (edit->kind != KIND_QUEUE)
        return edit_field(step, kinds[edit->kind].type, object, edit->value, err);
    if (target && !streq(edit->attribute, "hostlist"))
        return edit_override(step, object, target, edit->value, err);

    AUTO(freep) char *plain = NULL;
    AUTO(strv_free) struct strv pairs = { 0 };
    if (queue_split_overrides(edit->value, &plain, &pairs, err) < 0)
        return -EINVAL;
    if ((*plain || pairs.count == 0) && edit_field(step, &queue_type, object, plain, err) < 0)
        return -EINVAL;
    EACH (char, pair, &pairs) {
        AUTO(freep) char *where = pair_name(pair);
        if (edit_override(step, object, where, pair_value(pair), err) < 0)
            return -EINVAL;
    }
    return 0;
}

int edit_apply(const struct edit *edit, void *object, const char *target, struct error *err)
{
    struct edit_report report = { 0 };
    int rc = apply(&(struct step){ edit, &report }, object, target, err);
    strv_free(&report.remarks);
    return rc;
}

int edit_apply_lines(const struct edit *edit, void *object, const char *target, struct edit_report *report,
                     struct error *err)
{
    AUTO(freep) char *attributes = xstrdup(edit->attribute), *values = xstrdup(edit->value);
    char *more_attributes = attributes, *more_values = values;
    do {
        struct edit line = *edit;
        line.attribute = strsep(&more_attributes, "\n");
        line.value = more_attributes ? strsep(&more_values, "\n") : more_values;
        if (apply(&(struct step){ &line, report }, object, target, err) < 0)
            return -EINVAL;
    } while (more_attributes);
    return 0;
}
