/* The life of an object, and the text form of one field. */
#include "model/object.h"

#include "base/text.h"

const struct codec codec_bool = { .storage = STORE_BOOL }, codec_u32 = { .storage = STORE_U32 },
                   codec_i32 = { .storage = STORE_I32 }, codec_u64 = { .storage = STORE_U64 },
                   codec_double = { .storage = STORE_DOUBLE }, codec_string = { .storage = STORE_STRING },
                   codec_strings = { .storage = STORE_STRINGS, .separator = "," },
                   codec_bytes = { .storage = STORE_BYTES }, codec_ids = { .storage = STORE_IDS },
                   codec_verbatim = { .storage = STORE_STRING, .keeps_none = true };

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
    case STORE_POINTER:
        object_free(field->codec->type, TAKE(*(void **)member));
        break;
    case STORE_BOOL:
        *(bool *)member = false;
        break;
    case STORE_U32:
    case STORE_I32:
        *(uint32_t *)member = 0;
        break;
    case STORE_U64:
    case STORE_DOUBLE:
        memset(member, 0, sizeof(uint64_t));
    }
}

/* Most texts and lists of a job are absent. */
static bool is_absent(enum storage storage, const void *member)
{
    return storage == STORE_STRING ? !*(char *const *)member
                                   : storage == STORE_STRINGS && !((const struct strv *)member)->items;
}

void object_clear(const struct object_type *type, void *object)
{
    for (const struct field *field = type->fields, *end = field + type->count; field < end; field++)
        if (!(field->flags & FIELD_OBSOLETE) && !is_absent(field->codec->storage, field_at(field, object)))
            field_clear(field, object);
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

bool field_accepts(const struct field *field, const char *text)
{
    if (field->flags & FIELD_OBSOLETE)
        return true;
    struct field alone = *field;
    AUTO(freep) void *member =
        xcalloc(1, field->codec->type ? field->codec->type->size : sizeof(struct strv) + sizeof(struct amount));
    alone.offset = 0;
    bool valid = field_parse(&alone, member, text, &(struct error){ 0 }) == 0;
    field_clear(&alone, member);
    return valid;
}

int object_set(const struct object_type *type, void *object, const char *key, const char *value, struct error *err)
{
    const struct field *field = object_field(type, key);
    if (!field)
        return error_set(err, -ENOENT, "error: unknown attribute name \"%s\"", key);
    if ((field->flags & FIELD_DEFAULT_ONLY) && !field_is_usual(field, value))
        return error_set(err, -ENOTSUP, "error: this release supports only \"%s\" for \"%s\", not \"%s\"",
                         text_or(field->usual, text_or(field->initial, "NONE")), key, value);
    if (field->flags & FIELD_OBSOLETE)
        return 0;
    if (!*value && !(field->flags & FIELD_MAY_BE_EMPTY))
        return error_set(err, -EINVAL, "error: no value given for \"%s\"", key);
    if (field_parse(field, object, value, err) == 0)
        return 0;
    if (text_after(err->text, "error: error parsing value")) { /* as in Grid Engine, more lines may follow this one */
        AUTO(freep) char *classic = xstrdup(err->text);
        field_explain(field, key, value, err);
        error_prefix(err, "%s\n", classic);
    }
    return -EINVAL;
}

bool field_is_shown(const struct field *field, const void *object)
{
    return !(field->flags & (FIELD_HIDDEN | FIELD_OBSOLETE)) &&
           !(field->flags & FIELD_FOREIGN && !*(char *const *)field_at(field, object));
}

void object_describe_flagged(const struct object_type *type, const void *object, unsigned flags, struct strv *out)
{
    for (const struct field *field = type->fields; field < type->fields + type->count; field++) {
        if ((field->flags & flags) != flags || !field_is_shown(field, object))
            continue;
        struct buf pair = { 0 };
        buf_printf(&pair, "%s=", field->name);
        field_format(field, object, &pair);
        strv_push_owned(out, buf_take(&pair));
    }
}

void object_describe(const struct object_type *type, const void *object, struct strv *out)
{
    object_describe_flagged(type, object, 0, out);
}
