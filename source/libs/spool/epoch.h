/* Which master may write the spool.
 *
 * A lock cannot fence a master that is only stopped: it keeps the lock, and may write again. So each change of hands
 * starts an epoch, with a copy of the database in a directory of its own: BASE/epoch.N, or BASE itself for epoch 0.
 * The successor first marks the `fence` file of every older epoch, and then copies. A master looks at its fence after
 * each sync and before it acknowledges, so all that it acknowledged is in the copy. */
#pragma once

#include "base/core.h"

struct epoch {
    uint64_t number;
    char *directory;
    int holder; /* a locked file with the host's name */
};

struct epoch_claim {
    const char *host;
    bool depose;       /* the holder, even if it has the lock... */
    uint64_t observed; /* ...provided that this is still the latest epoch */
    /* A directory with a database that is to replace the spool; optional. */
    const char *replacement;
};

int epoch_latest(const char *base, uint64_t *ret, struct error *err);
/* The directory of the latest database. The caller frees it. */
int epoch_find_database(const char *base, char **ret, struct error *err);
/* Goes on with the latest epoch if this host had it, and else starts the next. -EBUSY if another process has it. */
int epoch_enter(const char *base, const struct epoch_claim *claim, struct epoch *ret, struct error *err);
/* -ESTALE once there is a successor. Any thread may ask. */
int epoch_check(const struct epoch *epoch, struct error *err);
void epoch_leave(struct epoch *epoch);

/* A snapshot is a copy of the database in BASE/snapshot.ID, which is opened in place of the real one. */
char *snapshot_path(const char *base, uint64_t id);
/* For the holder, between two commits. The directory must exist. */
int snapshot_take(const struct epoch *epoch, const char *path, struct error *err);
/* For others. It fails with -EAGAIN if the files never stand still. */
int snapshot_take_unheld(const char *base, const char *path, struct error *err);
/* Removes those that were left behind. */
void snapshots_sweep(const char *base);
