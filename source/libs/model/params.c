#include "model/params.h"

#include "base/host_list.h"
#include "base/text.h"

#include <ctype.h>

#define MOST_TYPING_ERRORS 2

/* A semicolon separates too, but not within usage_patterns=gpu:nvidia*;power:power-* and its like. */
static void split_at_semicolons(const char *word, struct strv *ret)
{
    AUTO(strv_free) struct strv parts = { 0 };
    struct buf item = { 0 };
    strv_split(&parts, word, ";");
    EACH (char, part, &parts) {
        if (item.size && !(strchr(item.data, ':') && part[strcspn(part, ":=")] == ':'))
            strv_push_owned(ret, buf_take(&item));
        buf_separate(&item, ";");
        buf_puts(&item, part);
    }
    if (item.size)
        strv_push_owned(ret, buf_take(&item));
}

void params_split(const char *text, struct strv *ret)
{
    AUTO(freep) char *tight = without_blanks_at_equals(text);
    AUTO(strv_free) struct strv words = { 0 };
    host_list_words(&words, tight);
    EACH (char, word, &words)
        split_at_semicolons(word, ret);
    if (ret->count == 1 && strcaseeq(ret->items[0], "NONE"))
        strv_free(ret);
}

static const struct field *find(const struct object_type *type, const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (strcaseeq(type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}

/* Whether so many letters added, left out or replaced make one word of the other. */
static bool resembles(const char *a, const char *b, int errors)
{
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)errors;
    return errors > 0 &&
           (resembles(a + 1, b, errors - 1) || resembles(a, b + 1, errors - 1) || resembles(a + 1, b + 1, errors - 1));
}

static int check_unknown(const struct object_type *type, const char *item, const char *name, struct error *err)
{
    const char *at = name;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    if (*at || !isalpha((unsigned char)*name))
        return error_set(err, -EINVAL, "error: %s takes items of the form NAME=value, not \"%s\"", type->name, item);
    for (const struct field *field = type->fields; field < type->fields + type->count; field++)
        if (!(field->flags & FIELD_OBSOLETE) && resembles(name, field->name, MOST_TYPING_ERRORS))
            return error_set(err, -ENOENT, "error: \"%s\" in %s is not known; did you mean %s?", item, type->name,
                             field->name);
    return 0;
}

/* NULL if the item gives none. */
static const char *value_of(const struct field *field, const char *item)
{
    if (strchr(item, '='))
        return *pair_value(item) ? pair_value(item) : NULL;
    return field_accepts(field, "true") ? "true" : NULL;
}

static int set_item(const struct object_type *type, void *params, const char *item, struct error *err)
{
    AUTO(freep) char *name = pair_name(item);
    const struct field *field = find(type, name);
    if (!field)
        return check_unknown(type, item, name, err);
    const char *value = value_of(field, item);
    if (!value || field->flags & FIELD_OBSOLETE || field_parse(field, params, value, err) == 0)
        return 0;
    AUTO(freep) char *key = xasprintf("%s in %s", field->name, type->name);
    return field_explain(field, key, value, err);
}

int params_parse(const struct codec *codec, void *member, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    AUTO(freep) void *params = object_new(codec->type);
    params_split(text, &items);
    EACH (char, item, &items) {
        if (set_item(codec->type, params, item, err) < 0) {
            object_clear(codec->type, params);
            return -EINVAL;
        }
    }
    object_clear(codec->type, member);
    memcpy(member, params, codec->type->size);
    return 0;
}

void params_list_idle(const struct object_type *type, const char *text, struct strv *ret)
{
    AUTO(strv_free) struct strv items = { 0 };
    params_split(text, &items);
    EACH (char, item, &items) {
        AUTO(freep) char *name = pair_name(item);
        const struct field *field = find(type, name);
        const char *value = field ? value_of(field, item) : NULL;
        if (!value || (field->flags & FIELD_IDLE && !field_is_usual(field, value)))
            strv_push(ret, item);
    }
}
