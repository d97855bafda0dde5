#include "json_values.h"

#include "base/number.h"
#include "model/params.h"

#include <ctype.h>

/* What qconf -fmt json shows for that text, or NULL. */
static json_t *shown_for(const struct object_type *type, const struct field *field, const char *text)
{
    AUTO(buf_free) struct buf out = { 0 };
    if (!field || field->flags & FIELD_OBSOLETE || !text)
        return NULL;
    void *scratch = xcalloc(1, type->size);
    struct json_writer json = { .out = &out };
    json_open(&json, NULL, '{');
    if (field_parse(field, scratch, text, &(struct error){ 0 }) == 0)
        json_put_field(&json, field, scratch);
    json_close(&json, '}');
    object_free(type, scratch);
    json_auto_t *whole = json_loads(buf_text(&out), JSON_DECODE_INT_AS_REAL, NULL);
    return json_incref(json_object_get(whole, field->name));
}

static void put_number(const struct field *field, double number, struct buf *out)
{
    const struct codec *codec = field ? field->codec : NULL;
    bool is_size = codec && (codec->measure == parse_size || field->refers == KIND_COMPLEX);
    uint64_t whole = number > 0 && number < 0x1p53 && number == (double)(uint64_t)number ? (uint64_t)number : 0;
    if (whole && codec && codec->measure == parse_duration)
        buf_printf(out, "%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, whole / 3600, whole / 60 % 60, whole % 60);
    else if (whole && is_size && whole % MIB == 0)
        buf_printf(out, whole / MIB % KIB ? "%" PRIu64 "M" : "%" PRIu64 "G",
                   whole / MIB / (whole / MIB % KIB ? 1 : KIB));
    else
        buf_printf(out, "%.15g", number);
}

static bool put_scalar(const struct field *field, const json_t *value, bool in_pair, struct buf *out)
{
    const struct codec *codec = field ? field->codec : NULL;
    if (json_is_string(value))
        buf_puts(out, json_string_value(value));
    else if (json_is_number(value))
        put_number(field, json_number_value(value), out);
    else if (json_is_boolean(value))
        buf_puts(out, json_is_true(value) ? "true" : "false");
    else if (codec && (in_pair ? codec->pairs : codec->storage == STORE_AMOUNT))
        buf_puts(out, "INFINITY");
    else
        buf_puts(out, field && streq(field->initial, "none") ? "none" : "NONE");
    return !json_is_array(value) && !json_is_object(value);
}

static bool put_pair(const struct field *field, const char *name, const json_t *value, struct buf *out)
{
    bool is_bare = !value || streq(json_string_value(value), "");
    buf_separate(out, ",");
    buf_printf(out, "%s%s", text_or(name, ""), is_bare ? "" : "=");
    return name && (is_bare || put_scalar(field, value, true, out));
}

/* Pairs are an object; or, as Open Cluster Scheduler has them, a list of objects with a name and a value. */
static bool put_list(const struct field *field, json_t *list, struct buf *out)
{
    const char *name;
    json_t *item;
    size_t index;
    bool valid = true;
    json_object_foreach (list, name, item)
        valid &= put_pair(field, name, item, out);
    json_array_foreach (list, index, item) {
        if (json_is_object(item)) {
            valid &=
                put_pair(field, json_string_value(json_object_get(item, "name")), json_object_get(item, "value"), out);
        } else {
            buf_separate(out, ",");
            valid &= put_scalar(NULL, item, false, out);
        }
    }
    return valid;
}

static const char *member_named_like(json_t *object, const char *item)
{
    AUTO(freep) char *wanted = pair_name(item);
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        if (strcaseeq(name, wanted))
            return name;
    return NULL;
}

static bool put_params(const struct object_type *type, json_t *given, json_t *before, const char *former,
                       struct buf *out)
{
    AUTO(strv_free) struct strv items = { 0 };
    const char *name;
    json_t *value;
    bool valid = true;
    params_split(former, &items);
    EACH (char, item, &items) {
        name = member_named_like(before, item);
        if (name ? json_equal(json_object_get(before, name), json_object_get(given, name))
                 : !member_named_like(given, item)) {
            buf_separate(out, ",");
            buf_puts(out, item);
        }
    }
    json_object_foreach (given, name, value) {
        const struct field *field = object_field(type, name);
        if (json_equal(json_object_get(before, name), value))
            continue;
        buf_separate(out, ",");
        buf_printf(out, "%s=", name);
        valid &= put_scalar(field, value, false, out);
    }
    return valid;
}

int json_value_text(const struct object_type *type, const char *key, json_t *value, const char *former, struct buf *out,
                    struct error *err)
{
    const struct field *field = object_field(type, key);
    const struct object_type *params = field && field->codec && json_is_object(value) ? field->codec->type : NULL;
    AUTO(buf_free) struct buf text = { 0 };
    former = text_or(former, field && field->initial ? field->initial : params ? "none" : NULL);
    json_auto_t *before = shown_for(type, field, former);
    bool valid = true, is_list = json_is_array(value) || json_is_object(value);
    if (json_equal(before, value))
        buf_puts(&text, former);
    else if (params)
        valid = put_params(params, value, before, former, &text);
    else
        valid = is_list ? put_list(field, value, &text) : put_scalar(field, value, false, &text);
    for (const char *at = buf_text(&text); *at; at++)
        valid &= *at == '\t' || !iscntrl((unsigned char)*at);
    if (!valid)
        return error_set(err, -EINVAL, "error: the value of \"%s\" is neither one line nor a plain list", key);
    buf_puts(out, is_list && !text.size ? "NONE" : buf_text(&text));
    return 0;
}
