/* The accounting files. Their records go into the spool with the change that they tell of, and leave it once the
 * files are synced. After books_open(), all of this belongs to the thread that commits. */
#pragma once

#include "acct/ledger.h"
#include "model/object.h"
#include "spool/spool.h"
#include "wire/cell.h"

/* The files that get each line exactly once. JSON comes first: qacct finds a record in the classic file, and then
 * looks there. */
enum ledger_name { LEDGER_JSON, LEDGER_CLASSIC, LEDGER_REPORTING, LEDGER_COUNT };

/* What one commit adds to the files. */
struct accounting {
    struct buf text[LEDGER_COUNT];
    uint64_t time_usec;    /* 0 if there is nothing */
    struct buf compressed; /* only in the spool: a whole packed record, in the place of the other members */
};
DECLARE_OBJECT(accounting)

struct books {
    struct ledger ledgers[LEDGER_COUNT];
    uint64_t first_unsynced, next_serial; /* the keys in TABLE_ACCOUNTING */
    char boot_id[40];
    bool unreachable[LEDGER_COUNT], failing;
};

/* Queues what the files lack after a crash. */
int books_open(struct books *books, const struct cell *cell, struct spool *spool, bool from_dump, struct error *err);
static inline bool books_are_synced(const struct books *books)
{
    return books->first_unsynced == books->next_serial;
}
void books_enter(struct books *books, const struct accounting *accounting, struct spool_batch *changes);
/* Once that is committed. */
void books_queue(struct books *books, const struct accounting *accounting);
/* Comes before the look at the fence, and the next two after it. */
void books_aim(struct books *books);
/* *ret_note is to be committed at once. */
void books_write(struct books *books, struct spool_batch *ret_note);
/* What is safe in the files can leave the spool. */
void books_sync(struct books *books, struct spool_batch *changes);
