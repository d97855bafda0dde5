/* The spool: records in Berkeley DB, changed in transactions that are synced before they return.
 * One process opens it, and one thread at a time uses it. */
#pragma once

#include "base/buf.h"

#define SPOOL_FORMAT 1
#define SPOOL_MOST_KEY_BYTES 1024
#define SPOOL_FILE "sge.db"

/* The tables that are not qmaster's own. */
#define SPOOL_TABLE_FORMAT '#'
#define SPOOL_TABLE_SET_ASIDE '!'
#define SPOOL_TABLE_LOADED '@' /* has one record if the spool came from a dump, until qmaster has seen that */

/* A key is the letter of a table, then numbers and names. Keys sort by their bytes. */
struct spool_key {
    uint32_t size;
    unsigned char bytes[SPOOL_MOST_KEY_BYTES];
};

void spool_key_init(struct spool_key *key, unsigned table);
void spool_key_add(struct spool_key *key, const void *data, size_t size);
void spool_key_add_number(struct spool_key *key, uint64_t number);
/* The number that starts at that offset, or 0. */
uint64_t spool_key_number(const struct spool_key *key, size_t offset);

/* Changes that are to happen together. A zeroed batch is empty. */
struct spool_batch {
    struct buf changes;
};

void spool_batch_put(struct spool_batch *batch, const struct spool_key *key, const void *data, size_t size);
void spool_batch_remove(struct spool_batch *batch, const struct spool_key *key);
void spool_batch_free(struct spool_batch *batch);

struct spool;

/* Recovers from a crash. Without `create`, a missing spool is an error, never a fresh start. */
int spool_open(const char *directory, bool create, struct spool **ret, struct error *err);
int spool_close(struct spool *spool, struct error *err);
/* After a failure the batch may or may not be there. Reopen the spool, and commit it again. */
int spool_commit(struct spool *spool, const struct spool_batch *batch, struct error *err);
/* Appends the record to *out; -ENOENT if there is none. */
int spool_get(struct spool *spool, const struct spool_key *key, struct buf *out, struct error *err);

typedef int spool_reader(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err);
/* Calls the reader for each record of a table, in order. A record that it fails on is logged, and moved to the table
 * '!'. */
int spool_scan(struct spool *spool, unsigned table, spool_reader *reader, void *context, struct error *err);
/* Calls the reader for every record, and stops at its first failure. */
int spool_visit(struct spool *spool, spool_reader *reader, void *context, struct error *err);
