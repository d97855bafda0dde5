/* Group commit. Changes collect in a batch while a thread syncs the batch before. Nothing is sent to any peer
 * until the changes that were made before it are on disk, and their accounting records in the files. */
#pragma once

#include "books.h"
#include "master.h"
#include "spool/epoch.h"

int store_open(struct master *master, const struct epoch_claim *claim, bool create, struct error *err);
uint64_t store_epoch(const struct master *master);
/* Ends the process if another master has taken over. Any thread may ask. */
int store_check_epoch(const struct master *master, struct error *err);
/* Holds back what is sent next until the epoch has been checked, even if nothing changes. */
void store_confirm(struct master *master);
/* Why the last commit failed, or NULL. It is tried again each second, and nothing is acknowledged meanwhile. */
const char *store_failure(const struct master *master);
/* These two are for before the first store_flush(). The first is for a table whose key is its letter alone. */
bool store_get_flag(struct master *master, enum table table, struct buf *out);
/* A record that the reader fails on is set aside. In the configuration, it is an error. */
int store_scan(struct master *master, enum table table, spool_reader *reader, struct error *err);
/* Commits what is left. */
int store_close(struct master *master, struct error *err);

void store_put(struct master *master, const struct spool_key *key, const struct object_type *type, const void *object);
void store_put_bytes(struct master *master, const struct spool_key *key, const void *data, size_t size);
void store_remove(struct master *master, const struct spool_key *key);
void store_append(struct master *master, enum ledger_name ledger, const struct buf *lines);
/* Calls back after the next commit, with the record, which the callback may take, or with NULL. */
void store_read(struct master *master, const struct spool_key *key,
                void (*done)(struct master *master, const struct spool_key *key, struct buf *data));

/* Whether a batch is being committed. If not, store_flush() starts on the next. */
bool store_is_busy(const struct master *master);
void store_flush(struct master *master);
/* Has the next commit sync the accounting files and make a checkpoint, if that is due. */
void store_tick(struct master *master);
