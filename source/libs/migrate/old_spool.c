#include "migrate/old_spool.h"

#include "model/records.h"
#include "spool/dump.h"

static int keep_record(const struct spool_key *key, const void *data, size_t size, void *context,
                       UNUSED struct error *err)
{
    struct old_spool *spool = context;
    unsigned table = key->bytes[0];
    if ((table == TABLE_JOB || table == TABLE_CONTENT || table == TABLE_SCRIPT) &&
        !map_get_bytes(&spool->records, key->bytes, key->size)) {
        struct buf *record = xcalloc(1, sizeof *record);
        buf_append(record, data, size);
        map_put_bytes(&spool->records, key->bytes, key->size, record);
    }
    return 0;
}

static int keep_batch(const struct spool_batch *batch, void *spool, struct error *err)
{
    return spool_batch_each(batch, keep_record, spool, err);
}

int old_spool_read(struct old_spool *spool, const char *path, struct error *err)
{
    AUTO(fclosep) FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(err, "cannot read \"%s\"", path);
    if (dump_read(file, keep_batch, spool, err) == 0)
        return 0;
    error_prefix(err, "%s: ", path);
    return -EBADMSG;
}

void old_spool_free(struct old_spool *spool)
{
    MAP_EACH (struct buf, record, &spool->records) {
        buf_free(record);
        free(record);
    }
    map_free(&spool->records);
}

static const struct buf *part_of(const struct old_spool *spool, enum table table, const struct buf *digest)
{
    struct spool_key key;
    spool_key_init(&key, table);
    spool_key_add(&key, buf_text(digest), MIN(digest->size, SPOOL_MOST_KEY_BYTES / 2));
    return map_get_bytes(&spool->records, key.bytes, key.size);
}

int old_spool_job(const struct old_spool *spool, uint32_t id, struct job_spec *ret, struct buf *ret_script,
                  struct error *err)
{
    AUTO(job_record_clear) struct job_record job = { 0 };
    struct spool_key key = number_key(TABLE_JOB, id);
    const struct buf *record = map_get_bytes(&spool->records, key.bytes, key.size);
    if (record && object_unpack(&job_record_type, &job, record->data, record->size, err) < 0)
        return -EBADMSG;
    const struct buf *rest = part_of(spool, TABLE_CONTENT, &job.spec),
                     *script = part_of(spool, TABLE_SCRIPT, &job.script),
                     *environment = part_of(spool, TABLE_CONTENT, &job.environment);
    if (!rest || !environment)
        return error_set(err, -ENOENT, "the dump of the spool lacks it");
    if (script)
        buf_append(ret_script, script->data, script->size);
    return job_spec_unpack_parts(ret, rest->data, rest->size, environment->data, environment->size, err);
}
