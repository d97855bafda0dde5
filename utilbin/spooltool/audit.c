#include "audit.h"

#include "model/kind.h"
#include "model/records.h"

#include <ctype.h>

#define UNREADABLE "which cannot be read"

static enum kind kind_of(const struct spool_key *key)
{
    uint64_t kind = spool_key_number(key, 1);
    return key->bytes[0] == TABLE_OBJECT && kind < KIND_COUNT ? (enum kind)kind : KIND_NONE;
}

/* The key may be damaged itself. */
static char *named(const char *noun, const struct spool_key *key, size_t from)
{
    struct buf text = { 0 };
    buf_printf(&text, "the %s \"", noun);
    for (const unsigned char *at = key->bytes + from; at < key->bytes + key->size; at++)
        buf_putc(&text, isprint(*at) ? (char)*at : '?');
    buf_putc(&text, '"');
    return buf_take(&text);
}

char *record_name(const struct spool_key *key)
{
    static const char *const nouns[UCHAR_MAX + 1] = {
        [TABLE_ACCOUNTING] = "accounting records that may be missing from the files",
        [TABLE_CONTENT] = "a request or an environment",
        [TABLE_COUNTERS] = "the counters",
        [TABLE_FINISHED] = "a job that has ended",
        [TABLE_TASK_ENDS] = "the outcomes of an array's tasks",
        [TABLE_PART] = "a running part of a parallel job",
        [TABLE_RECEIPT] = "the receipt of a submission",
        [TABLE_NAMED_KEY] = "an idempotency key",
        [TABLE_TOKEN] = "a token of sge_webd",
        [TABLE_TIMELINE] = "a minute of the chart of use",
        [TABLE_TOTALS] = "the totals",
        [TABLE_RUN] = "the run of a job",
        [TABLE_SCRIPT] = "a script",
    };
    unsigned table = key->bytes[0];
    if (kind_of(key))
        return named(kinds[kind_of(key)].noun, key, NUMBER_KEY_BYTES);
    if (table == TABLE_QUEUE_STATE || table == TABLE_USAGE)
        return named(table == TABLE_USAGE ? "past usage of" : "state of the queue", key, 1);
    if (table == TABLE_JOB || table == TABLE_ADVANCE)
        return xasprintf("%s %" PRIu64, table == TABLE_JOB ? "job" : "advance reservation", spool_key_number(key, 1));
    return nouns[table] ? xstrdup(nouns[table]) : xasprintf("a record of table %c", isprint(table) ? table : '?');
}

void audit_prepare(struct audit *audit, const struct spool_key *key)
{
    if (key->bytes[0] == TABLE_CONTENT || key->bytes[0] == TABLE_SCRIPT)
        map_put_bytes(&audit->parts, key->bytes, key->size, audit);
}

static bool has_part(const struct audit *audit, enum table table, const struct buf *digest)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_putc(&key, (char)table);
    buf_append(&key, digest->data, digest->size);
    return map_get_bytes(&audit->parts, key.data, key.size);
}

/* These two return why the record is of no use, or NULL. */
static const char *judge_job(struct audit *audit, uint64_t job, const void *data, size_t size)
{
    AUTO(job_record_clear) struct job_record record = { 0 };
    if (object_unpack(&job_record_type, &record, data, size, &(struct error){ 0 }) < 0)
        return UNREADABLE;
    if (!has_part(audit, TABLE_CONTENT, &record.spec) || !has_part(audit, TABLE_CONTENT, &record.environment))
        return "whose request or environment is gone";
    if (record.script.size && !has_part(audit, TABLE_SCRIPT, &record.script))
        strv_push_owned(&audit->faults, xasprintf("the script of job %" PRIu64 ", which cannot start", job));
    audit->jobs++;
    return NULL;
}

static const char *judge_object(const struct object_type *type, const void *data, size_t size, bool has_name)
{
    void *object = object_new(type);
    bool sound =
        object_unpack(type, object, data, size, &(struct error){ 0 }) == 0 && (!has_name || object_name(object));
    object_free(type, object);
    return sound ? NULL : UNREADABLE;
}

bool audit_record(struct audit *audit, const struct spool_key *key, const void *data, size_t size)
{
    unsigned table = key->bytes[0];
    const char *fault = table == TABLE_JOB           ? judge_job(audit, spool_key_number(key, 1), data, size)
                        : table == TABLE_QUEUE_STATE ? judge_object(&queue_state_type, data, size, false)
                        : kind_of(key)               ? judge_object(kinds[kind_of(key)].type, data, size, true)
                                                     : NULL;
    if (!fault) {
        audit->records++;
        return true;
    }
    AUTO(freep) char *name = record_name(key);
    strv_push_owned(&audit->faults, xasprintf("%s, %s", name, fault));
    audit->unusable++;
    return false;
}

void audit_free(struct audit *audit)
{
    map_free(&audit->parts);
    strv_free(&audit->faults);
}
