/* Group commit. Changes collect in a batch while a thread syncs the batch before. Nothing is sent to any peer
 * until the changes that were made before it are on disk, and their accounting records in the files. */
#pragma once

#include "net/peer.h"
#include "spool/epoch.h"
#include "store/books.h"

int store_open(struct master *master, const struct epoch_claim *claim, bool create, struct error *err);
uint64_t store_epoch(const struct master *master);
/* The bytes of the database and its logs. Any thread may ask. */
uint64_t store_measure(const struct master *master);
/* Ends the process if another master has taken over. Any thread may ask. */
int store_check_epoch(const struct master *master, struct error *err);
/* Holds back what is sent next until the epoch has been checked, even if nothing changes. */
void store_confirm(struct master *master);
/* Why the last commit failed, or NULL. It is tried again each second, and nothing is acknowledged meanwhile. */
const char *store_failure(const struct master *master);
/* These two are for before the first store_flush(). The first is for a table whose key is its letter alone. */
bool store_get_flag(struct master *master, enum table table, struct buf *out);
/* Loads the core. A record that it cannot read is set aside. In the configuration, it is an error. */
int store_load(struct master *master, struct error *err);
/* Commits what is left. */
int store_close(struct master *master, struct error *err);

void store_append(struct master *master, enum ledger_name ledger, const struct buf *lines);
/* For struct core_output. It is read after the next commit. */
void store_read_script(const struct spool_key *key, void *context);
/* Has the next commit copy the spool, and then finishes the peer's request. */
void store_snapshot(struct peer *peer, uint64_t id);

/* Whether a batch is being committed. If not, store_flush() starts on the next. */
bool store_is_busy(const struct master *master);
/* Whether so much awaits the next commit that those who can wait should. Not once the disk seems to hang. */
bool store_is_behind(const struct master *master);
void store_flush(struct master *master);
/* The lines of JSON that wait for the next commit; NULL unless the files have all the others. */
const struct buf *store_unwritten_json(const struct master *master);
/* Has the next commit sync the accounting files and make a checkpoint, if that is due. */
void store_tick(struct master *master);
