#include "audit.h"

#include "model/kind.h"
#include "model/records.h"

#include <ctype.h>

struct need {
    uint64_t job;
    const char *noun;
    size_t size;
    unsigned char key[]; /* of the part */
};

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
        [TABLE_PART] = "a running part of a parallel job",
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

static void note_need(struct audit *audit, uint64_t job, const char *noun, enum table table, const struct buf *digest)
{
    if (digest->size == 0)
        return;
    struct need *need = xmalloc(sizeof *need + 1 + digest->size);
    *need = (struct need){ job, noun, 1 + digest->size };
    need->key[0] = (unsigned char)table;
    memcpy(need->key + 1, digest->data, digest->size);
    vec_push(&audit->needs, need);
}

static bool audit_job(struct audit *audit, uint64_t job, const void *data, size_t size)
{
    AUTO(job_record_clear) struct job_record record = { 0 };
    if (object_unpack(&job_record_type, &record, data, size, &(struct error){ 0 }) < 0)
        return false;
    audit->jobs++;
    note_need(audit, job, "request", TABLE_CONTENT, &record.spec);
    note_need(audit, job, "environment", TABLE_CONTENT, &record.environment);
    note_need(audit, job, "script", TABLE_SCRIPT, &record.script);
    return true;
}

static bool unpacks(const struct object_type *type, const void *data, size_t size, bool has_name)
{
    void *object = object_new(type);
    bool sound =
        object_unpack(type, object, data, size, &(struct error){ 0 }) == 0 && (!has_name || object_name(object));
    object_free(type, object);
    return sound;
}

bool audit_record(struct audit *audit, const struct spool_key *key, const void *data, size_t size)
{
    unsigned table = key->bytes[0];
    audit->records++;
    if (table == TABLE_CONTENT || table == TABLE_SCRIPT)
        map_put_bytes(&audit->parts, key->bytes, key->size, audit);
    if (table == TABLE_JOB           ? audit_job(audit, spool_key_number(key, 1), data, size)
        : table == TABLE_QUEUE_STATE ? unpacks(&queue_state_type, data, size, false)
                                     : !kind_of(key) || unpacks(kinds[kind_of(key)].type, data, size, true))
        return true;
    AUTO(freep) char *name = record_name(key);
    strv_push_owned(&audit->faults, xasprintf("%s, which cannot be read", name));
    return false;
}

void audit_finish(struct audit *audit)
{
    EACH (struct need, need, &audit->needs)
        if (!map_get_bytes(&audit->parts, need->key, need->size))
            strv_push_owned(&audit->faults, xasprintf("the %s of job %" PRIu64, need->noun, need->job));
}

void audit_free(struct audit *audit)
{
    EACH (struct need, need, &audit->needs)
        free(need);
    vec_free(&audit->needs);
    map_free(&audit->parts);
    strv_free(&audit->faults);
}
