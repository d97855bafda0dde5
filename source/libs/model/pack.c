/* The binary form of objects, for the wire and the spool. */
#include "model/object.h"

#include "base/text.h"

#include <msgpack.h>

static int write_to_buf(void *buf, const char *data, size_t size)
{
    buf_append(buf, data, size);
    return 0;
}

/* Always "bin", since users' text need not be UTF-8. */
static void pack_bytes(msgpack_packer *packer, const char *data, size_t size)
{
    msgpack_pack_bin(packer, size);
    msgpack_pack_bin_body(packer, data, size);
}

static void pack_string(msgpack_packer *packer, const char *text)
{
    if (text)
        pack_bytes(packer, text, strlen(text));
    else
        msgpack_pack_nil(packer);
}

static inline bool is_zero(enum storage storage, const void *member)
{
    switch (storage) {
    case STORE_BOOL:
        return !*(const bool *)member;
    case STORE_U32:
    case STORE_I32:
        return *(const uint32_t *)member == 0;
    case STORE_U64:
        return *(const uint64_t *)member == 0;
    case STORE_DOUBLE:
        return *(const double *)member == 0;
    case STORE_STRING:
        return !*(char *const *)member;
    case STORE_AMOUNT:
        return !((const struct amount *)member)->text;
    case STORE_STRINGS:
        return ((const struct strv *)member)->count == 0;
    case STORE_BYTES:
        return ((const struct buf *)member)->size == 0;
    case STORE_IDS:
        return ((const struct ids *)member)->count == 0;
    case STORE_OBJECTS:
        return ((const struct vec *)member)->count == 0;
    case STORE_POINTER:
        return !*(void *const *)member;
    default:
        return false;
    }
}

static void pack_member(msgpack_packer *packer, const struct codec *codec, const void *member)
{
    const struct ids *ids = member;
    switch (codec->storage) {
    case STORE_BOOL:
        (*(const bool *)member ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case STORE_U32:
        msgpack_pack_uint32(packer, *(const uint32_t *)member);
        break;
    case STORE_I32:
        msgpack_pack_int32(packer, *(const int32_t *)member);
        break;
    case STORE_U64:
        msgpack_pack_uint64(packer, *(const uint64_t *)member);
        break;
    case STORE_DOUBLE:
        msgpack_pack_double(packer, *(const double *)member);
        break;
    case STORE_STRING:
        pack_string(packer, *(char *const *)member);
        break;
    case STORE_AMOUNT:
        pack_string(packer, text_or(((const struct amount *)member)->text, "0"));
        break;
    case STORE_BYTES:
        pack_bytes(packer, ((const struct buf *)member)->data, ((const struct buf *)member)->size);
        break;
    case STORE_STRINGS:
        msgpack_pack_array(packer, ((const struct strv *)member)->count);
        EACH (char, text, (const struct strv *)member)
            pack_string(packer, text);
        break;
    case STORE_IDS:
        msgpack_pack_array(packer, ids->count);
        for (uint32_t i = 0; i < ids->count; i++)
            msgpack_pack_uint32(packer, ids->items[i]);
        break;
    case STORE_OBJECT:
        object_pack(codec->type, member, packer->data);
        break;
    case STORE_POINTER:
        object_pack(codec->type, *(void *const *)member, packer->data);
        break;
    case STORE_OBJECTS:
        msgpack_pack_array(packer, ((const struct vec *)member)->count);
        EACH (void, item, (const struct vec *)member)
            object_pack(codec->type, item, packer->data);
        break;
    }
}

static bool is_packed(const struct field *field, const void *object)
{
    return !(field->flags & FIELD_OBSOLETE) &&
           (field->initial || !is_zero(field->codec->storage, field_at(field, object)));
}

/* Unknown fields are kept as their count, followed by the packed tags and values. */
static struct buf *unknown_of(const struct object_type *type, const void *object)
{
    return type->unknown_offset ? (struct buf *)((char *)object + type->unknown_offset) : NULL;
}

/* Flattened, the packer writes without a call for each byte. */
__attribute__((flatten)) void object_pack(const struct object_type *type, const void *object, struct buf *out)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, write_to_buf);
    const struct buf *unknown = unknown_of(type, object);
    uint32_t count = 0;
    if (unknown && unknown->size)
        memcpy(&count, unknown->data, sizeof count);
    const struct field *packed[OBJECT_MOST_FIELDS];
    uint32_t known = 0;
    for (const struct field *field = type->fields; field < type->fields + type->count; field++)
        if (is_packed(field, object))
            packed[known++] = field;

    msgpack_pack_map(&packer, count + known);
    for (uint32_t i = 0; i < known; i++) {
        msgpack_pack_uint32(&packer, packed[i]->tag);
        pack_member(&packer, packed[i]->codec, field_at(packed[i], object));
    }
    if (unknown && unknown->size)
        buf_append(out, unknown->data + sizeof count, unknown->size - sizeof count);
}

static void keep_unknown(struct buf *unknown, const msgpack_object_kv *entry)
{
    msgpack_packer packer;
    uint32_t count = 0;
    if (unknown->size == 0)
        buf_append(unknown, &count, sizeof count);
    memcpy(&count, unknown->data, sizeof count);
    count++;
    memcpy(unknown->data, &count, sizeof count);
    msgpack_packer_init(&packer, unknown, write_to_buf);
    msgpack_pack_object(&packer, entry->key);
    msgpack_pack_object(&packer, entry->val);
}

static bool is_unsigned(const msgpack_object *value, uint64_t most)
{
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= most;
}

/* NULL unless the value is a text without NUL. */
static char *string_of(const msgpack_object *value)
{
    if (value->type != MSGPACK_OBJECT_BIN)
        return NULL;
    if (value->via.bin.size == 0)
        return xstrdup("");
    return memchr(value->via.bin.ptr, '\0', value->via.bin.size) ? NULL
                                                                 : xstrndup(value->via.bin.ptr, value->via.bin.size);
}

static bool unpack_map(const struct object_type *type, void *object, const msgpack_object *map);

static bool unpack_item(const struct codec *codec, void *member, const msgpack_object *item)
{
    if (codec->storage == STORE_IDS) {
        ids_push(member, (uint32_t)item->via.u64);
        return is_unsigned(item, UINT32_MAX);
    }
    if (codec->storage == STORE_STRINGS) {
        char *text = string_of(item);
        if (text)
            strv_push_owned(member, text);
        return text != NULL;
    }
    void *object = object_new(codec->type);
    vec_push(member, object);
    return unpack_map(codec->type, object, item);
}

/* The member is zero on entry. */
static bool unpack_member(const struct codec *codec, void *member, const msgpack_object *value)
{
    struct amount *amount = member;
    switch (codec->storage) {
    case STORE_BOOL:
        *(bool *)member = value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
        return value->type == MSGPACK_OBJECT_BOOLEAN;
    case STORE_U32:
        *(uint32_t *)member = (uint32_t)value->via.u64;
        return is_unsigned(value, UINT32_MAX);
    case STORE_I32:
        *(int32_t *)member = (int32_t)value->via.i64;
        return is_unsigned(value, INT32_MAX) ||
               (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && value->via.i64 >= INT32_MIN);
    case STORE_U64:
        *(uint64_t *)member = value->via.u64;
        return is_unsigned(value, UINT64_MAX);
    case STORE_DOUBLE:
        *(double *)member = value->via.f64;
        return value->type == MSGPACK_OBJECT_FLOAT64;
    case STORE_STRING:
        *(char **)member = string_of(value);
        return *(char **)member || value->type == MSGPACK_OBJECT_NIL;
    case STORE_AMOUNT:
        amount->text = string_of(value);
        return amount->text && codec->measure(amount->text, &amount->value);
    case STORE_BYTES:
        if (value->type == MSGPACK_OBJECT_BIN)
            buf_append(member, value->via.bin.ptr, value->via.bin.size);
        return value->type == MSGPACK_OBJECT_BIN;
    case STORE_OBJECT:
        object_init(codec->type, member);
        return unpack_map(codec->type, member, value);
    case STORE_POINTER:
        return unpack_map(codec->type, *(void **)member = object_new(codec->type), value);
    default:
        for (uint32_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
            if (!unpack_item(codec, member, &value->via.array.ptr[i]))
                return false;
        return value->type == MSGPACK_OBJECT_ARRAY;
    }
}

/* Fields mostly arrive in table order, so the search starts after the last one found. */
static const struct field *find_tag(const struct object_type *type, uint64_t tag, size_t *next)
{
    for (size_t tried = 0; tried < type->count; tried++) {
        const struct field *field = &type->fields[*next];
        *next = *next + 1 == type->count ? 0 : *next + 1;
        if (field->tag == tag && !(field->flags & FIELD_OBSOLETE))
            return field;
    }
    return NULL;
}

static bool unpack_map(const struct object_type *type, void *object, const msgpack_object *map)
{
    size_t next = 0;
    if (map->type != MSGPACK_OBJECT_MAP)
        return false;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (!is_unsigned(&entry->key, UINT32_MAX))
            return false;
        const struct field *field = find_tag(type, entry->key.via.u64, &next);
        if (field) {
            if (!is_zero(field->codec->storage, field_at(field, object)) || field->codec->storage > STORE_STRING)
                field_clear(field, object);
            if (!unpack_member(field->codec, field_at(field, object), &entry->val))
                return false;
        } else if (type->unknown_offset) {
            keep_unknown(unknown_of(type, object), entry);
        }
    }
    return true;
}

int object_unpack(const struct object_type *type, void *object, const void *data, size_t size, struct error *err)
{
    msgpack_zone zone;
    msgpack_object root;
    if (!msgpack_zone_init(&zone, 1000))
        return error_set(err, -ENOMEM, "out of memory");
    size_t used = 0;
    bool valid = size && msgpack_unpack(data, size, &used, &zone, &root) == MSGPACK_UNPACK_SUCCESS &&
                 unpack_map(type, object, &root);
    msgpack_zone_destroy(&zone);
    return valid ? 0 : error_set(err, -EBADMSG, "malformed %s", type->name);
}

void *object_copy(const struct object_type *type, const void *object)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct error err;
    void *copy = xcalloc(1, type->size);
    object_pack(type, object, &packed);
    if (object_unpack(type, copy, packed.data, packed.size, &err) < 0)
        abort(); /* we read what we write */
    return copy;
}

bool object_equal(const struct object_type *type, const void *a, const void *b)
{
    AUTO(buf_free) struct buf first = { 0 }, second = { 0 };
    object_pack(type, a, &first);
    object_pack(type, b, &second);
    return first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}
