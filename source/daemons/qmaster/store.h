/* Group commit. Changes collect in a batch while a thread syncs the batch before. Nothing is sent to any peer
 * until the changes that were made before it are on disk, and their accounting records in the files. */
#pragma once

#include "master.h"
#include "spool/epoch.h"
#include "spool/spool.h"

/* The spool's tables, with what follows the letter in a key. */
enum table {
    TABLE_ACCOUNTING = 'A',  /* a serial number: records that may be missing from the files */
    TABLE_CONTENT = 'C',     /* a digest: a packed request or environment */
    TABLE_ENDING = 'D',      /* a time, the job id and a task: for DRMAA sessions */
    TABLE_JOB = 'J',         /* the job id */
    TABLE_RECEIPT = 'K',     /* the job id */
    TABLE_LEFTOVER = 'L',    /* the id of a run or a part */
    TABLE_COUNTERS = 'N',    /* nothing */
    TABLE_OBJECT = 'O',      /* the kind and the name */
    TABLE_PART = 'P',        /* the part's id */
    TABLE_QUEUE_STATE = 'Q', /* queue@host */
    TABLE_RUN = 'R',         /* the run id */
    TABLE_SCRIPT = 'S',      /* a digest */
    TABLE_USAGE = 'U',       /* project/user */
    TABLE_ADVANCE = 'V',     /* the reservation's id */
    TABLE_OUTCOME = 'W',     /* the job id and an index */
    TABLE_VERDICT = 'X',     /* the number of a page */
};

/* The files that get each line exactly once. JSON comes first: qacct finds a record in the classic file, and then
 * looks there. */
enum ledger_name { LEDGER_JSON, LEDGER_CLASSIC, LEDGER_REPORTING, LEDGER_SCHEDULE, LEDGER_COUNT };

struct spool_key number_key(enum table table, uint64_t number);

int store_open(struct master *master, const struct epoch_claim *claim, bool create, struct error *err);
uint64_t store_epoch(const struct master *master);
/* Ends the process if another master has taken over. Any thread may ask. */
int store_check_epoch(const struct master *master, struct error *err);
/* Holds back what is sent next until the epoch has been checked, even if nothing changes. */
void store_confirm(struct master *master);
/* Why the last commit failed, or NULL. It is tried again each second, and nothing is acknowledged meanwhile. */
const char *store_failure(const struct master *master);
/* Whether the spool has just been made from a dump. Only before the first store_flush(). */
bool store_was_loaded(struct master *master);
/* Only before the first store_flush(). */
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
/* Has the next commit sync the accounting files, if they need it. */
void store_tick(struct master *master);
