/* The life of an object, and the text form of one field. */
#include "model/object.h"

#include "base/number.h"
#include "base/text.h"

const struct codec codec_bool = { .storage = STORE_BOOL }, codec_u32 = { .storage = STORE_U32 },
                   codec_i32 = { .storage = STORE_I32 }, codec_u64 = { .storage = STORE_U64 },
                   codec_double = { .storage = STORE_DOUBLE }, codec_string = { .storage = STORE_STRING },
                   codec_strings = { .storage = STORE_STRINGS, .separator = "," },
                   codec_bytes = { .storage = STORE_BYTES }, codec_ids = { .storage = STORE_IDS };

void object_init(const struct object_type *type, void *object)
{
    for (const struct field *field = type->fields; field < type->fields + type->count; field++) {
        struct error err;
        if (field->initial && !(field->flags & FIELD_OBSOLETE) && field_parse(field, object, field->initial, &err) < 0)
            abort(); /* a wrong table; the unit tests make one of each */
    }
}

void *object_new(const struct object_type *type)
{
    void *object = xcalloc(1, type->size);
    object_init(type, object);
    return object;
}

void field_clear(const struct field *field, void *object)
{
    static const size_t scalar_sizes[] = { [STORE_BOOL] = sizeof(bool),
                                           [STORE_U32] = sizeof(uint32_t),
                                           [STORE_I32] = sizeof(int32_t),
                                           [STORE_U64] = sizeof(uint64_t),
                                           [STORE_DOUBLE] = sizeof(double) };
    void *member = field_at(field, object);
    switch (field->codec->storage) {
    case STORE_STRING:
        text_replace(member, NULL);
        break;
    case STORE_STRINGS:
        strv_free(member);
        break;
    case STORE_BYTES:
        buf_free(member);
        break;
    case STORE_IDS:
        ids_free(member);
        break;
    case STORE_AMOUNT:
        free(((struct amount *)member)->text);
        *(struct amount *)member = (struct amount){ 0 };
        break;
    case STORE_OBJECT:
        object_clear(field->codec->type, member);
        break;
    case STORE_OBJECTS:
        EACH (void, item, (struct vec *)member)
            object_free(field->codec->type, item);
        vec_free(member);
        break;
    default:
        memset(member, 0, scalar_sizes[field->codec->storage]);
    }
}

void object_clear(const struct object_type *type, void *object)
{
    for (size_t i = 0; i < type->count; i++)
        if (!(type->fields[i].flags & FIELD_OBSOLETE))
            field_clear(&type->fields[i], object);
    if (type->unknown_offset)
        buf_free((struct buf *)((char *)object + type->unknown_offset));
}

void object_free(const struct object_type *type, void *object)
{
    if (object)
        object_clear(type, object);
    free(object);
}

const struct field *object_field(const struct object_type *type, const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (streq(type->fields[i].name, name) && !(type->fields[i].flags & FIELD_HIDDEN))
            return &type->fields[i];
    return NULL;
}

static int parse_string(const struct codec *codec, char **member, const char *text, struct error *err)
{
    AUTO(freep) char *value = *text && !strcaseeq(text, "NONE") ? xstrdup(text) : NULL;
    if (!value && codec->words)
        return error_set(err, -EINVAL, "Invalid value \"%s\" as %s", text, codec->noun);
    if (value && codec->accept && codec->accept(codec, &value, err) < 0)
        return -EINVAL;
    free(*member);
    *member = TAKE(value);
    return 0;
}

static int parse_strings(const struct codec *codec, struct strv *member, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    if (!strcaseeq(text, "NONE"))
        (codec->pairs ? strv_split_outside_brackets : strv_split)(&items, text, LIST_SEPARATORS);
    for (uint32_t i = 0; i < items.count; i++)
        if (codec->accept && codec->accept(codec, &items.items[i], err) < 0)
            return -EINVAL;
    pairs_fold(&items);
    strv_move(member, &items);
    return 0;
}

static bool parse_amount(const struct codec *codec, struct amount *member, const char *text)
{
    double value;
    if (!codec->measure(text, &value) || value < 0)
        return false;
    text_replace(&member->text, text);
    member->value = value;
    return true;
}

static int parse_enumeration(const struct codec *codec, uint32_t *member, const char *text, struct error *err)
{
    const char *truth = streq(text, "1") ? "true" : streq(text, "0") ? "false" : text;
    for (uint32_t i = 0; codec->words[i]; i++) {
        if (strcaseeq(text, codec->words[i]) || strcaseeq(truth, codec->words[i])) {
            *member = i;
            return 0;
        }
    }
    return error_set(err, -EINVAL, "Invalid value \"%s\" as %s", text, codec->noun);
}

/* A list such as execd_params: NAME=value or a bare NAME for true, in any case. */
static int parse_params(const struct object_type *type, void *member, const char *text, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    AUTO(freep) void *params = object_new(type);
    if (!strcaseeq(text, "NONE"))
        strv_split(&items, text, ";" LIST_SEPARATORS);
    EACH (char, item, &items) {
        AUTO(freep) char *name = pair_name(item);
        const struct field *field = type->fields;
        while (field < type->fields + type->count && !strcaseeq(field->name, name))
            field++;
        int rc = field < type->fields + type->count
                     ? object_set(type, params, field->name, strchr(item, '=') ? pair_value(item) : "true", err)
                     : error_set(err, -ENOENT, "error: this release does not know \"%s\" in %s", name, type->name);
        if (rc < 0) {
            object_clear(type, params);
            return rc;
        }
    }
    object_clear(type, member);
    memcpy(member, params, type->size);
    return 0;
}

int field_parse(const struct field *field, void *object, const char *text, struct error *err)
{
    const struct codec *codec = field->codec;
    void *member = field_at(field, object);
    bool valid = false;
    switch (codec->storage) {
    case STORE_STRING:
        return parse_string(codec, member, text, err);
    case STORE_STRINGS:
        return parse_strings(codec, member, text, err);
    case STORE_OBJECT:
        return parse_params(codec->type, member, text, err);
    case STORE_U32:
        if (codec->words)
            return parse_enumeration(codec, member, text, err);
        valid = parse_u32(text, member);
        break;
    case STORE_BOOL:
        valid = parse_bool(text, member);
        break;
    case STORE_I32:
        valid = parse_i32(text, member);
        break;
    case STORE_DOUBLE:
        valid = parse_double(text, member);
        break;
    case STORE_AMOUNT:
        valid = parse_amount(codec, member, text);
        break;
    default:
        break;
    }
    return valid ? 0 : error_set(err, -EINVAL, "error: error parsing value \"%s\"", text);
}

static const char *enumeration_word(const struct codec *codec, uint32_t value)
{
    for (uint32_t i = 0; codec->words[i]; i++)
        if (i == value)
            return codec->words[i];
    return "?";
}

void field_format(const struct field *field, const void *object, struct buf *out)
{
    const struct codec *codec = field->codec;
    const void *member = field_at(field, object);
    switch (codec->storage) {
    case STORE_BOOL:
        buf_puts(out, *(const bool *)member ? "TRUE" : "FALSE");
        break;
    case STORE_U32:
        if (codec->words)
            buf_puts(out, enumeration_word(codec, *(const uint32_t *)member));
        else
            buf_printf(out, "%u", *(const uint32_t *)member);
        break;
    case STORE_I32:
        buf_printf(out, "%d", *(const int32_t *)member);
        break;
    case STORE_DOUBLE:
        buf_printf(out, "%f", *(const double *)member);
        break;
    case STORE_STRING:
        buf_puts(out, text_or(*(char *const *)member, streq(field->initial, "none") ? "none" : "NONE"));
        break;
    case STORE_AMOUNT:
        buf_puts(out, text_or(((const struct amount *)member)->text, "0"));
        break;
    case STORE_STRINGS:
        if (((const struct strv *)member)->count == 0)
            buf_puts(out, "NONE");
        strv_join(member, codec->separator, out);
        break;
    default:
        break;
    }
}

static bool has_default(const struct object_type *type, const struct field *field, const char *value)
{
    AUTO(buf_free) struct buf given_text = { 0 }, usual_text = { 0 };
    struct error ignored;
    void *given = xcalloc(1, type->size), *usual = xcalloc(1, type->size);
    bool same = field_parse(field, given, value, &ignored) == 0 &&
                (!field->initial || field_parse(field, usual, field->initial, &ignored) == 0);
    if (field->codec->storage == STORE_AMOUNT)
        same &= ((struct amount *)field_at(field, given))->value == ((struct amount *)field_at(field, usual))->value;
    field_format(field, given, &given_text);
    field_format(field, usual, &usual_text);
    same &= field->codec->storage == STORE_AMOUNT || streq(buf_text(&given_text), buf_text(&usual_text));
    object_free(type, given);
    object_free(type, usual);
    return same;
}

int object_set(const struct object_type *type, void *object, const char *key, const char *value, struct error *err)
{
    const struct field *field = object_field(type, key);
    if (!field)
        return error_set(err, -ENOENT, "error: unknown attribute name \"%s\"", key);
    if (field->flags & FIELD_OBSOLETE)
        return 0;
    if (!*value)
        return error_set(err, -EINVAL, "error: no value given for \"%s\"", key);
    if ((field->flags & FIELD_DEFAULT_ONLY) && !has_default(type, field, value))
        return error_set(err, -ENOTSUP, "error: this release supports only \"%s\" for \"%s\", not \"%s\"",
                         text_or(field->initial, "NONE"), key, value);
    return field_parse(field, object, value, err);
}

void object_describe(const struct object_type *type, const void *object, struct strv *out)
{
    for (const struct field *field = type->fields; field < type->fields + type->count; field++) {
        if (field->flags & (FIELD_HIDDEN | FIELD_OBSOLETE))
            continue;
        struct buf pair = { 0 };
        buf_printf(&pair, "%s=", field->name);
        field_format(field, object, &pair);
        strv_push_owned(out, buf_take(&pair));
    }
}
