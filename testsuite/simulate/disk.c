#include "disk.h"

struct record {
    uint32_t key_size, size;
    unsigned char bytes[]; /* the key, then the data */
};

static struct map disk;

static int write_record(const struct spool_key *key, const void *data, size_t size, UNUSED void *context,
                        UNUSED struct error *err)
{
    free(map_remove_bytes(&disk, key->bytes, key->size));
    if (!data)
        return 0;
    struct record *record = xmalloc(sizeof *record + key->size + size);
    *record = (struct record){ key->size, (uint32_t)size };
    memcpy(mempcpy(record->bytes, key->bytes, key->size), data, size);
    map_put_bytes(&disk, key->bytes, key->size, record);
    return 0;
}

void disk_write(const struct spool_batch *batch)
{
    spool_batch_each(batch, write_record, NULL, &(struct error){ 0 });
}

bool disk_read(const struct spool_key *key, struct buf *ret)
{
    struct record *record = map_get_bytes(&disk, key->bytes, key->size);
    if (record)
        *ret = (struct buf){ (char *)record->bytes + key->size, record->size };
    return record;
}

static int compare_records(const void *a, const void *b)
{
    const struct record *x = *(struct record *const *)a, *y = *(struct record *const *)b;
    int order = memcmp(x->bytes, y->bytes, MIN(x->key_size, y->key_size));
    return order ? order : (int)x->key_size - (int)y->key_size;
}

static int scan(enum table table, spool_reader *reader, struct core *core, void *sorted, struct error *err)
{
    struct spool_key key;
    EACH (struct record, record, (struct vec *)sorted) {
        if (record->bytes[0] != table)
            continue;
        memcpy(key.bytes, record->bytes, key.size = record->key_size);
        EXPECT(reader(&key, record->bytes + key.size, record->size, core, err) == 0, "a record cannot be loaded: %s",
               err->text);
    }
    return 0;
}

struct core *disk_load(const char *master, struct core_output output)
{
    struct core *core = core_new(master, output, sim.seed);
    AUTO(vec_free) struct vec sorted = { 0 };
    MAP_EACH (struct record, record, &disk)
        vec_push(&sorted, record);
    vec_sort(&sorted, compare_records);
    core_set_time(core, sim.now_usec, sim.uptime_usec);
    core_load(core, scan, &sorted, &(struct error){ 0 });
    return core;
}

void disk_check_and_clear(void)
{
    MAP_EACH (struct record, record, &disk) {
        EXPECT(!strchr("EFGJLMPRSTZ", record->bytes[0]), "a record of table %c is left when all jobs have gone",
               record->bytes[0]);
        free(record);
    }
    map_free(&disk);
}
