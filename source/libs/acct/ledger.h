/* Appending to an accounting file so that each record gets there exactly once, across crashes and rotations too.
 * The caller keeps the text in its spool until ledger_sync() has succeeded. */
#pragma once

#include "base/list.h"

/* How far the writing has come. It tells a successor what a file got that has been rotated away since. */
struct ledger_mark {
    uint64_t inode, synced_size; /* of the file */
    uint64_t owed;               /* the bytes of the caller's text that are not written */
};

struct ledger {
    char *path;
    const char *header; /* of a new file; optional */
    struct buf unwritten;
    struct ledger_mark mark;
    int fd;     /* of the file that was last aimed at; -1 for none */
    bool dirty; /* written to since the last sync */
};

void ledger_init(struct ledger *ledger, const char *path, const char *header);
void ledger_free(struct ledger *ledger);
void ledger_queue(struct ledger *ledger, const char *text, size_t size);
/* Follows a rotation, and fixes the place of what is queued. A master that is frozen after this, and writes when it
 * wakes, puts the same bytes where its successor has put them. */
int ledger_aim(struct ledger *ledger, struct error *err);
/* These two come after ledger_aim(). What cannot be written now stays queued. */
int ledger_write(struct ledger *ledger, struct error *err);
/* Succeeds only if everything is written and on disk. */
int ledger_sync(struct ledger *ledger, struct error *err);

/* The text that a master did not know to be synced when it ended. */
struct ledger_doubt {
    struct buf text;
    uint64_t since_usec;
    size_t marked_size; /* of the text, when the mark was made; 0 if the host has been restarted since */
    struct ledger_mark mark;
    bool outdated; /* it is from a dump, so the files may have grown past it */
};

/* Queues the part of the text that neither the file nor a rotated one has got. */
int ledger_recover(struct ledger *ledger, const struct ledger_doubt *doubt, struct error *err);
/* The files beside this one whose names start with its own, and that may have been written since then. */
void ledger_list_rotated(const char *path, uint64_t since_usec, struct strv *out);
