#include "core/named_keys.h"

#include "core/output.h"

#define KEEP_USEC (86400 * USEC_PER_SEC)
#define MOST_KEYS 1000000

struct named_key {
    STAILQ_ENTRY(named_key) link;
    struct keyset_node node;
    unsigned char key[NAMED_KEY_BYTES];
    uint64_t usec;
    uint32_t job;
};

static struct spool_key place_of(const struct named_key *entry)
{
    struct spool_key place = number_key(TABLE_NAMED_KEY, entry->usec);
    spool_key_add_number(&place, entry->job);
    return place;
}

static struct named_key *remember(struct core *core, const void *key, uint64_t usec, uint32_t job)
{
    struct named_key *entry = xmalloc(sizeof *entry);
    *entry = (struct named_key){ .usec = usec, .job = job };
    memcpy(entry->key, key, NAMED_KEY_BYTES);
    STAILQ_INSERT_TAIL(&core->named_keys, entry, link);
    keyset_add(&core->named_key_set, &entry->node);
    return entry;
}

void named_key_add(struct core *core, const struct buf *key, uint32_t job)
{
    struct spool_key place = place_of(remember(core, key->data, core->now_usec, job));
    spool_batch_put(&core->records, &place, key->data, key->size);
}

static const struct named_key *find(const struct core *core, const struct buf *key)
{
    struct keyset_node *node = key->size == NAMED_KEY_BYTES ? keyset_find(&core->named_key_set, key->data, NULL) : NULL;
    return node ? CONTAINER_OF(node, struct named_key, node) : NULL;
}

uint32_t named_key_job(const struct core *core, const struct buf *key)
{
    return find(core, key) ? find(core, key)->job : 0;
}

bool named_key_is_reused(const struct core *core, const struct buf *key)
{
    const struct named_key *entry = find(core, key);
    return entry && memcmp(entry->key, key->data, NAMED_KEY_BYTES) != 0;
}

int named_key_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    if (size != NAMED_KEY_BYTES)
        return error_set(err, -EBADMSG, "malformed idempotency key");
    remember(core, data, spool_key_number(key, 1), (uint32_t)spool_key_number(key, NUMBER_KEY_BYTES));
    return 0;
}

bool named_keys_work(struct core *core)
{
    struct named_key *oldest = STAILQ_FIRST(&core->named_keys);
    if (!oldest || (oldest->usec + KEEP_USEC > core->now_usec && core->named_key_set.count <= MOST_KEYS))
        return false;
    struct spool_key place = place_of(oldest);
    record_remove(core, &place);
    keyset_remove(&core->named_key_set, &oldest->node);
    STAILQ_REMOVE_HEAD(&core->named_keys, link);
    free(oldest);
    return true;
}

void named_keys_free(struct core *core)
{
    for (struct named_key *entry = STAILQ_FIRST(&core->named_keys), *next; entry; entry = next) {
        next = STAILQ_NEXT(entry, link);
        free(entry);
    }
    keyset_free(&core->named_key_set);
}
