#include "core/receipts.h"

#include "core/output.h"

/* Twice as long as qsub goes on trying. After a restart the time starts anew. */
#define KEEP_SECONDS (2 * SUBMIT_RETRY_USEC / USEC_PER_SEC)
#define RECEIPTS_A_BUCKET 4

/* A flood leaves a million of these, so they have a leaner table than struct map. */
struct receipt {
    STAILQ_ENTRY(receipt) link;
    struct receipt *next_in_bucket;
    uint64_t key[2];
    uint32_t expiry_seconds, job;
};
_Static_assert(sizeof((struct receipt *)0)->key == SUBMIT_KEY_BYTES, "a key is two words");

static struct receipt **bucket_of(const struct core *core, const uint64_t key[2])
{
    uint64_t odd = core->seed | 1, mixed = (key[0] ^ core->seed) * odd;
    mixed = ((mixed >> 32 | mixed << 32) ^ key[1]) * odd;
    return &core->receipt_buckets[(mixed >> 32) % core->receipt_bucket_count];
}

static void index_receipt(struct core *core, struct receipt *receipt)
{
    struct receipt **bucket = bucket_of(core, receipt->key);
    receipt->next_in_bucket = *bucket;
    *bucket = receipt;
}

static void remember(struct core *core, const void *key, uint32_t job)
{
    struct receipt *receipt;
    if (core->receipt_count++ >= RECEIPTS_A_BUCKET * core->receipt_bucket_count) {
        core->receipt_bucket_count = MAX(256, 4 * core->receipt_bucket_count);
        free(core->receipt_buckets);
        core->receipt_buckets = xcalloc(core->receipt_bucket_count, sizeof(void *));
        STAILQ_FOREACH(receipt, &core->receipts, link)
        index_receipt(core, receipt);
    }
    receipt = xmalloc(sizeof *receipt);
    *receipt =
        (struct receipt){ .expiry_seconds = (uint32_t)(core->uptime_usec / USEC_PER_SEC + KEEP_SECONDS), .job = job };
    memcpy(receipt->key, key, SUBMIT_KEY_BYTES);
    STAILQ_INSERT_TAIL(&core->receipts, receipt, link);
    index_receipt(core, receipt);
}

void receipt_add(struct core *core, const struct buf *key, uint32_t job)
{
    if (key->size != SUBMIT_KEY_BYTES)
        return;
    struct spool_key place = number_key(TABLE_RECEIPT, job);
    spool_batch_put(&core->records, &place, key->data, key->size);
    remember(core, key->data, job);
}

uint32_t core_job_of_key(const struct core *core, const struct buf *key)
{
    uint64_t words[2];
    if (key->size != SUBMIT_KEY_BYTES || core->receipt_count == 0)
        return 0;
    memcpy(words, key->data, sizeof words);
    for (const struct receipt *receipt = *bucket_of(core, words); receipt; receipt = receipt->next_in_bucket)
        if (memcmp(receipt->key, words, sizeof words) == 0)
            return receipt->job;
    return 0;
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
    struct receipt **place = bucket_of(core, oldest->key);
    while (*place != oldest)
        place = &(*place)->next_in_bucket;
    *place = oldest->next_in_bucket;
    record_drop(core, TABLE_RECEIPT, oldest->job);
    STAILQ_REMOVE_HEAD(&core->receipts, link);
    core->receipt_count--;
    free(oldest);
    return true;
}

void receipts_free(struct core *core)
{
    for (struct receipt *receipt = STAILQ_FIRST(&core->receipts), *next; receipt; receipt = next) {
        next = STAILQ_NEXT(receipt, link);
        free(receipt);
    }
    free(core->receipt_buckets);
}
