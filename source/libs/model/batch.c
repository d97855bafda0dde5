#include "model/batch.h"

#define REMOVAL UINT32_MAX

struct change { /* followed by the key and the data */
    uint32_t key_size, data_size;
};

void spool_key_init(struct spool_key *key, unsigned table)
{
    key->bytes[0] = (unsigned char)table;
    key->size = 1;
}

void spool_key_add(struct spool_key *key, const void *data, size_t size)
{
    if (size > sizeof key->bytes - key->size)
        abort(); /* names are bounded well below this */
    memcpy(key->bytes + key->size, data, size);
    key->size += (uint32_t)size;
}

void spool_key_add_number(struct spool_key *key, uint64_t number)
{
    uint64_t sortable = htobe64(number);
    spool_key_add(key, &sortable, sizeof sortable);
}

struct spool_key number_key(enum table table, uint64_t number)
{
    struct spool_key key;
    spool_key_init(&key, table);
    spool_key_add_number(&key, number);
    return key;
}

uint64_t spool_key_number(const struct spool_key *key, size_t offset)
{
    uint64_t sortable = 0;
    if (offset + sizeof sortable <= key->size)
        memcpy(&sortable, key->bytes + offset, sizeof sortable);
    return be64toh(sortable);
}

static void add_change(struct spool_batch *batch, const struct spool_key *key, uint32_t data_size)
{
    struct change change = { key->size, data_size };
    buf_append(&batch->changes, &change, sizeof change);
    buf_append(&batch->changes, key->bytes, key->size);
}

void spool_batch_put(struct spool_batch *batch, const struct spool_key *key, const void *data, size_t size)
{
    add_change(batch, key, (uint32_t)size);
    buf_append(&batch->changes, data, size);
}

void spool_batch_remove(struct spool_batch *batch, const struct spool_key *key)
{
    add_change(batch, key, REMOVAL);
}

void spool_batch_free(struct spool_batch *batch)
{
    buf_free(&batch->changes);
}

int spool_batch_each(const struct spool_batch *batch, spool_reader *reader, void *context, struct error *err)
{
    for (const char *at = buf_text(&batch->changes), *end = at + batch->changes.size; at < end;) {
        struct change change;
        struct spool_key key;
        memcpy(&change, at, sizeof change);
        memcpy(key.bytes, at + sizeof change, key.size = change.key_size);
        const char *data = at + sizeof change + key.size;
        size_t size = change.data_size == REMOVAL ? 0 : change.data_size;
        int rc = reader(&key, change.data_size == REMOVAL ? NULL : data, size, context, err);
        if (rc < 0)
            return rc;
        at = data + size;
    }
    return 0;
}
