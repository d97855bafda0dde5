/* Appending to an accounting file so that each record gets there exactly once, across crashes too.
 * The caller keeps the text in its spool until ledger_sync() has succeeded. */
#pragma once

#include "base/buf.h"

struct ledger {
    char *path;
    const char *header; /* of a new file; optional */
    struct buf unwritten;
    int fd;     /* of the file that was last written to; -1 for none */
    bool dirty; /* written to since the last sync */
};

void ledger_init(struct ledger *ledger, const char *path, const char *header);
void ledger_free(struct ledger *ledger);
/* After a restart: of the text that was not known to be synced, queues the part that the file lacks. */
int ledger_recover(struct ledger *ledger, const struct buf *unsynced, struct error *err);
/* Follows a rotation. What cannot be written now is kept for the next call. */
int ledger_append(struct ledger *ledger, const struct buf *text, struct error *err);
/* Succeeds only if everything is written and on disk. */
int ledger_sync(struct ledger *ledger, struct error *err);
