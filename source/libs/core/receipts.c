#include "core/receipts.h"

#include "core/named_keys.h"
#include "core/output.h"

/* Twice as long as qsub goes on trying. After a restart the time starts anew. */
#define KEEP_SECONDS (2 * SUBMIT_RETRY_USEC / USEC_PER_SEC)

struct receipt {
    STAILQ_ENTRY(receipt) link;
    struct keyset_node node;
    unsigned char key[SUBMIT_KEY_BYTES];
    uint32_t expiry_seconds, job;
};
_Static_assert(SUBMIT_KEY_BYTES == KEYSET_KEY_BYTES, "the whole key counts");

static void remember(struct core *core, const void *key, uint32_t job)
{
    struct receipt *receipt = xmalloc(sizeof *receipt);
    *receipt =
        (struct receipt){ .expiry_seconds = (uint32_t)(core->uptime_usec / USEC_PER_SEC + KEEP_SECONDS), .job = job };
    memcpy(receipt->key, key, SUBMIT_KEY_BYTES);
    STAILQ_INSERT_TAIL(&core->receipts, receipt, link);
    keyset_add(&core->receipt_keys, &receipt->node);
}

void receipt_add(struct core *core, const struct buf *key, uint32_t job)
{
    if (key->size == NAMED_KEY_BYTES)
        named_key_add(core, key, job);
    if (key->size != SUBMIT_KEY_BYTES)
        return;
    struct spool_key place = number_key(TABLE_RECEIPT, job);
    spool_batch_put(&core->records, &place, key->data, key->size);
    remember(core, key->data, job);
}

uint32_t core_job_of_key(const struct core *core, const struct buf *key)
{
    struct keyset_node *node = key->size == SUBMIT_KEY_BYTES ? keyset_find(&core->receipt_keys, key->data, NULL) : NULL;
    return node ? CONTAINER_OF(node, struct receipt, node)->job : named_key_job(core, key);
}

int receipt_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    if (size != SUBMIT_KEY_BYTES)
        return error_set(err, -EBADMSG, "malformed submission key");
    remember(core, data, (uint32_t)spool_key_number(key, 1));
    return 0;
}

bool receipts_work(struct core *core)
{
    struct receipt *oldest = STAILQ_FIRST(&core->receipts);
    if (!oldest || oldest->expiry_seconds > core->uptime_usec / USEC_PER_SEC)
        return false;
    keyset_remove(&core->receipt_keys, &oldest->node);
    record_drop(core, TABLE_RECEIPT, oldest->job);
    STAILQ_REMOVE_HEAD(&core->receipts, link);
    free(oldest);
    return true;
}

void receipts_free(struct core *core)
{
    for (struct receipt *receipt = STAILQ_FIRST(&core->receipts), *next; receipt; receipt = next) {
        next = STAILQ_NEXT(receipt, link);
        free(receipt);
    }
    keyset_free(&core->receipt_keys);
}
