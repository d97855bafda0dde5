#include "receipt.h"

#include "store.h"

/* Twice as long as qsub goes on trying. After a restart the time starts anew. */
#define KEEP_USEC (2 * SUBMIT_RETRY_USEC)

struct receipt {
    TAILQ_ENTRY(receipt) link;
    unsigned char key[SUBMIT_KEY_BYTES];
    uint64_t expiry_usec;
    uint32_t job;
};

static void remember(struct master *master, const void *key, uint32_t job)
{
    struct receipt *receipt = xmalloc(sizeof *receipt);
    *receipt = (struct receipt){ .expiry_usec = monotonic_usec() + KEEP_USEC, .job = job };
    memcpy(receipt->key, key, SUBMIT_KEY_BYTES);
    TAILQ_INSERT_TAIL(&master->receipts, receipt, link);
}

void receipt_add(struct master *master, const struct buf *key, uint32_t job)
{
    if (key->size != SUBMIT_KEY_BYTES)
        return;
    struct spool_key place = number_key(TABLE_RECEIPT, job);
    store_put_bytes(master, &place, key->data, key->size);
    remember(master, key->data, job);
}

/* Retries are rare, so they search, and no submission pays for an index. */
uint32_t receipt_find(const struct master *master, const struct buf *key)
{
    const struct receipt *receipt;
    TAILQ_FOREACH (receipt, &master->receipts, link)
        if (key->size == SUBMIT_KEY_BYTES && memcmp(receipt->key, key->data, SUBMIT_KEY_BYTES) == 0)
            return receipt->job;
    return 0;
}

static int read_receipt(const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    if (size != SUBMIT_KEY_BYTES)
        return error_set(err, -EBADMSG, "malformed submission key");
    remember(master, data, (uint32_t)spool_key_number(key, 1));
    return 0;
}

int receipts_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_RECEIPT, read_receipt, err);
}

void receipts_expire(struct master *master)
{
    uint64_t now = monotonic_usec();
    for (struct receipt *oldest; (oldest = TAILQ_FIRST(&master->receipts)) && oldest->expiry_usec <= now;) {
        struct spool_key place = number_key(TABLE_RECEIPT, oldest->job);
        store_remove(master, &place);
        TAILQ_REMOVE(&master->receipts, oldest, link);
        free(oldest);
    }
}
