#include "observers/upkeep.h"

#include "acct/index.h"
#include "daemon/worker.h"
#include "shares/snapshot.h"

struct indexed {
    char *path;
    struct stat seen; /* when the index was last brought up to date */
    uint64_t due_usec;
};

#define RETRY_USEC (600 * USEC_PER_SEC)
/* Each change by another program means reading the whole file again. That gets about a tenth of the time. */
#define REST_FACTOR 10

/* Each worker has its members to itself while it has a chore. */
static struct upkeep {
    struct worker *snapshots, *indexes;
    struct indexed files[2];
    char *snapshot_path;
    struct buf snapshot, written;
    bool snapshot_failing;
} upkeep;

static void update_index(struct indexed *file)
{
    struct stat now;
    struct error err;
    uint64_t start = monotonic_usec();
    if (start < file->due_usec || stat(file->path, &now) < 0 || now.st_size < (off_t)ACCT_INDEX_STEP_BYTES ||
        (now.st_ino == file->seen.st_ino && now.st_size == file->seen.st_size &&
         memcmp(&now.st_ctim, &file->seen.st_ctim, sizeof now.st_ctim) == 0))
        return;
    int rc = acct_index_update(file->path, 1, false, &err);
    file->due_usec = start + REST_FACTOR * (monotonic_usec() - start);
    if (rc == 0) {
        file->seen = now;
    } else if (rc != -EAGAIN) {
        log_warning("%s; qacct is slower until that is mended", err.text);
        file->due_usec = monotonic_usec() + RETRY_USEC;
    }
}

static void update_indexes(UNUSED void *chore)
{
    for (size_t i = 0; i < ARRAY_SIZE(upkeep.files); i++)
        update_index(&upkeep.files[i]);
}

static void write_snapshot(UNUSED void *chore)
{
    bool failing = file_replace(AT_FDCWD, upkeep.snapshot_path, 0644, upkeep.snapshot.data, upkeep.snapshot.size) < 0;
    if (failing && !upkeep.snapshot_failing)
        log_warning("cannot write %s: %s", upkeep.snapshot_path, strerror(errno));
    upkeep.snapshot_failing = failing;
    upkeep.written.size = 0;
    if (!failing)
        buf_append(&upkeep.written, upkeep.snapshot.data, upkeep.snapshot.size);
}

static void refresh_snapshot(const struct master *master)
{
    upkeep.snapshot.size = 0;
    snapshot_pack(core_catalog(master->core), &upkeep.snapshot);
    if (upkeep.snapshot.size != upkeep.written.size ||
        memcmp(upkeep.snapshot.data, upkeep.written.data, upkeep.written.size) != 0)
        worker_post(upkeep.snapshots, write_snapshot, NULL, NULL);
}

void upkeep_tick(struct master *master)
{
    if (!upkeep.indexes)
        upkeep = (struct upkeep){ .snapshots = worker_new(master->loop),
                                  .indexes = worker_new(master->loop),
                                  .files = { { cell_path(&master->cell, ACCOUNTING_FILE) },
                                             { cell_path(&master->cell, ACCOUNTING_JSON_FILE) } },
                                  .snapshot_path = cell_path(&master->cell, SNAPSHOT_FILE) };
    if (worker_backlog(upkeep.indexes) == 0)
        worker_post(upkeep.indexes, update_indexes, NULL, NULL);
    if (worker_backlog(upkeep.snapshots) == 0)
        refresh_snapshot(master);
}

void upkeep_finish(const struct master *master)
{
    worker_finish(upkeep.snapshots);
    refresh_snapshot(master);
    worker_finish(upkeep.snapshots);
}
