/* The keys of the spool's records, and changes to them. */
#pragma once

#include "base/buf.h"
#include "model/tables.h"

#define SPOOL_MOST_KEY_BYTES 1024
#define NUMBER_KEY_BYTES (1 + sizeof(uint64_t))

/* A key is the letter of a table, then numbers and names. Keys sort by their bytes. */
struct spool_key {
    uint32_t size;
    unsigned char bytes[SPOOL_MOST_KEY_BYTES];
};

void spool_key_init(struct spool_key *key, unsigned table);
void spool_key_add(struct spool_key *key, const void *data, size_t size);
void spool_key_add_number(struct spool_key *key, uint64_t number);
struct spool_key number_key(enum table table, uint64_t number);
/* The number that starts at that offset, or 0. */
uint64_t spool_key_number(const struct spool_key *key, size_t offset);

/* Changes that are to happen together. A zeroed batch is empty. */
struct spool_batch {
    struct buf changes;
    uint32_t last_job; /* the highest job number that has been given out, if that is new */
    bool unsynced;     /* it may be lost with the power, and is not waited for */
};

void spool_batch_put(struct spool_batch *batch, const struct spool_key *key, const void *data, size_t size);
void spool_batch_remove(struct spool_batch *batch, const struct spool_key *key);
void spool_batch_free(struct spool_batch *batch);

typedef int spool_reader(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err);
/* The data of a removal is NULL. It stops at the reader's first failure. */
int spool_batch_each(const struct spool_batch *batch, spool_reader *reader, void *context, struct error *err);
