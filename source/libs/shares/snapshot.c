#include "shares/snapshot.h"

#include "base/file.h"
#include "base/text.h"
#include "model/implicit.h"
#include "model/sharetree.h"

#define SNAPSHOT_MOST_BYTES (256 * MIB)

const struct snapshot_part snapshot_parts[SNAPSHOT_PART_COUNT] = {
    { KIND_SHARE_TREE, SHARE_TREE_NAME },
    { KIND_SCHED_CONFIG, SCHED_CONFIG_NAME },
    { KIND_CONFIG, GLOBAL },
    { KIND_PROJECT },
    { KIND_HOSTGROUP },
    { KIND_COMPLEX },
};

struct entry {
    uint32_t kind;
    struct buf data;
};
static const struct field entry_fields[] = {
    MEMBER(1, struct entry, kind, codec_u32),
    MEMBER(2, struct entry, data, codec_bytes),
};
static const struct object_type entry_type = OBJECT_TYPE("entry", struct entry, entry_fields);
static const struct codec codec_entries = { .storage = STORE_OBJECTS, .type = &entry_type };

struct snapshot {
    struct vec entries;
};
static const struct field snapshot_fields[] = { MEMBER(1, struct snapshot, entries, codec_entries) };
static const struct object_type snapshot_type = OBJECT_TYPE("snapshot", struct snapshot, snapshot_fields);

void snapshot_pack(const struct catalog *catalog, struct buf *out)
{
    struct snapshot snapshot = { 0 };
    for (const struct snapshot_part *part = snapshot_parts; part < snapshot_parts + SNAPSHOT_PART_COUNT; part++) {
        MAP_EACH (const void, object, &catalog->objects[part->kind]) {
            if ((part->only && !streq(part->only, object_name(object))) || object_is_implicit(part->kind, object))
                continue;
            struct entry *entry = object_new(&entry_type);
            entry->kind = part->kind;
            object_pack(kinds[part->kind].type, object, &entry->data);
            vec_push(&snapshot.entries, entry);
        }
    }
    object_pack(&snapshot_type, &snapshot, out);
    object_clear(&snapshot_type, &snapshot);
}

int catalog_put_packed(struct catalog *catalog, enum kind kind, const struct buf *data, struct error *err)
{
    void *object = object_new(kinds[kind].type);
    int rc = object_unpack(kinds[kind].type, object, data->data, data->size, err);
    if (rc == 0 && !object_name(object))
        rc = error_set(err, -EBADMSG, "an object has no name");
    if (rc == 0)
        catalog_put(catalog, kind, object);
    else
        object_free(kinds[kind].type, object);
    return rc;
}

int snapshot_read(const char *path, struct catalog *catalog, struct error *err)
{
    AUTO(buf_free) struct buf file = { 0 };
    struct snapshot snapshot = { 0 };
    if (file_read(AT_FDCWD, path, SNAPSHOT_MOST_BYTES, &file) < 0)
        return error_errno(err, "%s", path);
    int rc = object_unpack(&snapshot_type, &snapshot, file.data, file.size, err);
    EACH (const struct entry, entry, &snapshot.entries)
        for (size_t i = 0; i < SNAPSHOT_PART_COUNT && rc == 0; i++)
            if (entry->kind == snapshot_parts[i].kind)
                rc = catalog_put_packed(catalog, snapshot_parts[i].kind, &entry->data, err);
    object_clear(&snapshot_type, &snapshot);
    if (rc < 0)
        error_prefix(err, "%s: ", path);
    return rc;
}
