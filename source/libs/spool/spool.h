/* The spool: records in Berkeley DB, changed in transactions that are synced before they return.
 * One process opens it, and one thread at a time uses it. */
#pragma once

#include "base/list.h"
#include "model/batch.h"

#define SPOOL_FORMAT 2
#define SPOOL_FILE "sge.db"
/* A database has this name until it is whole, so a directory with SPOOL_FILE has a usable one. */
#define SPOOL_NEW_FILE SPOOL_FILE ".part"
#define SPOOL_WAY_OUT \
    "To go on, save what is sound with \"spooltool salvage\", or restore a backup with \"inst_sge -rst\"; see " \
    "spooltool(8)"
#define SPOOL_MISSING \
    "no spool in %s: " SPOOL_FILE " is missing. If the spool is damaged, restore a backup with \"inst_sge -rst\""

struct spool;

/* Recovers from a crash, migrates an earlier format, and checks every record. Damage is -EBADMSG.
 * Without `create`, a missing spool is an error, never a fresh start. */
int spool_open(const char *directory, bool create, struct spool **ret, struct error *err);
int spool_close(struct spool *spool, struct error *err);
/* After a failure the batch may or may not be there. Reopen the spool, and commit it again. */
int spool_commit(struct spool *spool, const struct spool_batch *batch, struct error *err);
/* Whether a commit, also an empty one, would now write what only the log has into SPOOL_FILE. */
bool spool_checkpoint_is_due(const struct spool *spool);
/* Appends the record to *out; -ENOENT if there is none. */
int spool_get(struct spool *spool, const struct spool_key *key, struct buf *out, struct error *err);

/* Calls the reader for each record of a table, in order, and stops at its first failure. */
int spool_read(struct spool *spool, enum table table, spool_reader *reader, void *context, struct error *err);
/* The same, but a record that it fails on is logged, and moved to TABLE_SET_ASIDE. */
int spool_scan(struct spool *spool, enum table table, spool_reader *reader, void *context, struct error *err);
/* Like spool_read(), for every table but those of the format and the totals. */
int spool_visit(struct spool *spool, spool_reader *reader, void *context, struct error *err);
