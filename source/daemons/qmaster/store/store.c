#include "store/store.h"

#include "base/file.h"
#include "daemon/worker.h"

#define AMPLE_BATCH_BYTES (128 * KIB)
#define HANGS_USEC USEC_PER_SEC

struct reading {
    struct spool_key key;
    struct buf data;
    bool found;
};

struct snapshot {
    struct peer *peer;
    char *path;
    struct error err;
    int rc;
};

struct batch {
    struct spool_batch changes;
    struct accounting accounting;
    struct vec readings, snapshots;
    bool sync_ledgers, confirm;
    /* A commit that is tried again must not repeat these steps: the accounting goes into `changes`, and to the files.
     */
    enum { STAGE_SEALED, STAGE_COMPOSED, STAGE_QUEUED } stage;
};

struct store {
    struct master *master;
    struct worker *worker;
    struct batch open;
    bool busy;
    uint64_t sealed_usec;
    struct epoch epoch;
    char *failure; /* of the sealed batch, which stays busy */

    /* The worker's, while busy. */
    struct batch sealed;
    struct spool *spool;
    struct books books;
    struct error err;
    int rc;
};

bool store_get_flag(struct master *master, enum table table, struct buf *out)
{
    struct spool_key key;
    spool_key_init(&key, table);
    return spool_get(master->store->spool, &key, out, &(struct error){ 0 }) == 0;
}

int store_open(struct master *master, const struct epoch_claim *claim, bool create, struct error *err)
{
    struct store *store = master->store = xcalloc(1, sizeof *store);
    AUTO(buf_free) struct buf loaded = { 0 };
    store->master = master;
    store->worker = worker_new(master->loop);
    if (epoch_enter(master->cell.database_dir, claim, &store->epoch, err) < 0 ||
        spool_open(store->epoch.directory, create, &store->spool, err) < 0)
        return -EIO;
    snapshots_sweep(master->cell.database_dir);
    store_tick(master);
    return books_open(&store->books, &master->cell, store->spool, store_get_flag(master, TABLE_LOADED, &loaded), err);
}

uint64_t store_epoch(const struct master *master)
{
    return master->store->epoch.number;
}

uint64_t store_measure(const struct master *master)
{
    AUTO(closep) int directory = open(master->store->epoch.directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(strv_free) struct strv names = { 0 };
    uint64_t bytes = 0;
    struct stat status;
    directory_list(directory, ".", &names);
    EACH (char, name, &names)
        bytes += fstatat(directory, name, &status, 0) == 0 ? (uint64_t)status.st_size : 0;
    return bytes;
}

int store_check_epoch(const struct master *master, struct error *err)
{
    int rc = epoch_check(&master->store->epoch, err);
    if (rc == -ESTALE) {
        log_error("%s; stopping", err->text);
        _exit(1);
    }
    return rc;
}

void store_confirm(struct master *master)
{
    master->store->open.confirm = true;
    master_wake(master);
}

const char *store_failure(const struct master *master)
{
    return master->store->failure;
}

void store_snapshot(struct peer *peer, uint64_t id)
{
    struct master *master = peer->master;
    struct snapshot *snapshot = xcalloc(1, sizeof *snapshot);
    snapshot->path = snapshot_path(master->cell.database_dir, id);
    peer_tether(peer, &snapshot->peer);
    vec_push(&master->store->open.snapshots, snapshot);
    store_confirm(master);
}

static int scan(enum table table, spool_reader *reader, struct core *core, void *spool, struct error *err)
{
    if (table != TABLE_OBJECT && table != TABLE_QUEUE_STATE)
        return spool_scan(spool, table, reader, core, err);
    /* Without an access list, or the state of a disabled queue, jobs would run that must not. */
    if (spool_read(spool, table, reader, core, err) == 0)
        return 0;
    AUTO(freep) char *cause = xstrdup(err->text);
    return error_set(err, -EBADMSG, "the configuration in the spool is damaged: %s. " SPOOL_WAY_OUT, cause);
}

static int add_host_name(const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, void *names,
                         UNUSED struct error *err)
{
    size_t start = MIN(key->size, NUMBER_KEY_BYTES);
    AUTO(freep) char *name = xstrndup((const char *)key->bytes + start, key->size - start);
    host_names_add(names, (enum kind)MIN(spool_key_number(key, 1), KIND_COUNT), name);
    return 0;
}

/* The file of host names may be gone or out of date, and all that is loaded depends on them. */
static int settle_host_names(struct master *master, struct error *err)
{
    AUTO(host_names_free) struct host_names known = { 0 };
    AUTO(strv_free) struct strv clashes = { 0 };
    if (spool_read(master->store->spool, TABLE_OBJECT, add_host_name, &known, err) < 0 ||
        cell_read_aliases(&master->cell, &known, &clashes, err) < 0)
        return -EIO;
    EACH (char, pair, &clashes)
        log_warning("host_aliases joins the execution hosts %s; they stay apart until one is deleted", pair);
    return 0;
}

int store_load(struct master *master, struct error *err)
{
    if (settle_host_names(master, err) < 0)
        return -EIO;
    return core_load(master_enter(master), scan, master->store->spool, err);
}

void store_append(struct master *master, enum ledger_name ledger, const struct buf *lines)
{
    buf_append(&master->store->open.accounting.text[ledger], lines->data, lines->size);
    master->store->open.accounting.time_usec = now_usec();
    master_wake(master);
}

void store_read_script(const struct spool_key *key, void *context)
{
    struct master *master = context;
    struct reading *reading = xmalloc(sizeof *reading);
    *reading = (struct reading){ .key = *key };
    vec_push(&master->store->open.readings, reading);
    master_wake(master);
}

/* A master that is stopped between its look at the fence and its write goes on with that write one day. So the place
 * is fixed before the look: it then writes the bytes that its successor has recovered to the same place. */
static int aim_at_ledgers(struct store *store, struct error *err)
{
    books_aim(&store->books);
    return store_check_epoch(store->master, err);
}

static void retire_accounting(struct store *store, struct spool_batch *changes)
{
    if (!books_are_synced(&store->books) && aim_at_ledgers(store, &(struct error){ 0 }) == 0)
        books_sync(&store->books, changes); /* or else the commit fails too, and says why */
}

/* After a failure only recovery can tell what the files hold. A batch may be committed twice, to the same effect. */
static int write_changes(struct store *store, const struct spool_batch *changes, struct error *err)
{
    int rc = store->spool ? 0 : spool_open(store->epoch.directory, false, &store->spool, err);
    if (rc == 0 && (rc = spool_commit(store->spool, changes, err)) < 0)
        spool_close(TAKE(store->spool), &(struct error){ 0 });
    return rc;
}

/* Accounting records that are in the files leave the spool first, so that a restore need not look for them. */
static void take_snapshot(struct store *store, struct snapshot *snapshot)
{
    AUTO(spool_batch_free) struct spool_batch changes = { 0 };
    uint64_t first_unsynced = store->books.first_unsynced;
    retire_accounting(store, &changes);
    snapshot->rc = write_changes(store, &changes, &snapshot->err);
    if (snapshot->rc < 0)
        store->books.first_unsynced = first_unsynced;
    else if ((snapshot->rc = store_check_epoch(store->master, &snapshot->err)) == 0)
        snapshot->rc = snapshot_take(&store->epoch, snapshot->path, &snapshot->err);
}

static int commit_batch(struct store *store, struct batch *batch, struct error *err)
{
    bool has_accounting = batch->accounting.time_usec != 0;
    if (batch->stage == STAGE_SEALED) {
        if (batch->sync_ledgers)
            retire_accounting(store, &batch->changes);
        if (has_accounting)
            books_enter(&store->books, &batch->accounting, &batch->changes);
        batch->stage = STAGE_COMPOSED;
    }
    int rc = write_changes(store, &batch->changes, err);
    if (rc == 0 && batch->stage == STAGE_COMPOSED) {
        books_queue(&store->books, &batch->accounting);
        batch->stage = STAGE_QUEUED;
    }
    return (has_accounting ? aim_at_ledgers(store, err) : store_check_epoch(store->master, err)) < 0 ? -EIO : rc;
}

static void commit(void *chore)
{
    struct store *store = chore;
    struct batch *batch = &store->sealed;
    AUTO(spool_batch_free) struct spool_batch note = { 0 };
    struct error err;
    if ((store->rc = commit_batch(store, batch, &store->err)) < 0)
        return;
    if (batch->accounting.time_usec)
        books_write(&store->books, &note);
    if ((store->rc = write_changes(store, &note, &store->err)) < 0)
        return;
    EACH (struct reading, reading, &batch->readings) {
        int rc = spool_get(store->spool, &reading->key, &reading->data, &err);
        reading->found = rc == 0;
        if (rc < 0 && rc != -ENOENT)
            log_error("the spool may be damaged: %s; run \"spooltool check\"", err.text);
    }
    EACH (struct snapshot, snapshot, &batch->snapshots)
        take_snapshot(store, snapshot);
}

static void answer_snapshot(struct snapshot *snapshot)
{
    struct peer *peer = peer_untether(&snapshot->peer);
    if (peer && snapshot->rc < 0)
        peer_send_error(peer, &snapshot->err);
    if (peer)
        peer_finish(peer);
    else if (snapshot->rc == 0 && tree_remove(AT_FDCWD, snapshot->path) < 0)
        log_warning("cannot remove %s, which nobody waits for: %s", snapshot->path, strerror(errno));
    free(snapshot->path);
    free(snapshot);
}

static void committed(void *chore)
{
    struct store *store = chore;
    struct batch *batch = &store->sealed;
    if (store->rc < 0 && !store->failure)
        log_error("%s; nothing is acknowledged until it can be written", store->err.text);
    if (store->rc == 0 && store->failure)
        log_milestone("the spool can be written again");
    text_replace(&store->failure, store->rc < 0 ? store->err.text : NULL);
    if (store->failure)
        return;
    store->busy = false;
    histogram_add(&store->master->statistics.commits, latency_bounds,
                  usec_to_seconds(monotonic_usec() - store->sealed_usec));
    peers_release(store->master);
    EACH (struct reading, reading, &batch->readings) {
        core_script_read(master_enter(store->master), &reading->key, reading->found ? &reading->data : NULL);
        buf_free(&reading->data);
        free(reading);
    }
    EACH (struct snapshot, snapshot, &batch->snapshots)
        answer_snapshot(snapshot);
    vec_free(&batch->readings);
    vec_free(&batch->snapshots);
    spool_batch_free(&batch->changes);
    object_clear(&accounting_type, &batch->accounting);
    master_wake(store->master);
}

bool store_is_busy(const struct master *master)
{
    return master->store->busy;
}

bool store_is_behind(const struct master *master)
{
    const struct store *store = master->store;
    return store->busy && monotonic_usec() - store->sealed_usec < HANGS_USEC &&
           store->open.changes.changes.size + store->open.accounting.text[LEDGER_JSON].size > AMPLE_BATCH_BYTES;
}

const struct buf *store_unwritten_json(const struct master *master)
{
    const struct store *store = master->store;
    bool lags = store->busy || store->books.ledgers[LEDGER_JSON].unwritten.size ||
                store->books.ledgers[LEDGER_CLASSIC].unwritten.size;
    return lags ? NULL : &store->open.accounting.text[LEDGER_JSON];
}

void store_flush(struct master *master)
{
    struct store *store = master->store;
    bool upkeep_due = store->open.sync_ledgers &&
                      (!books_are_synced(&store->books) || (store->spool && spool_checkpoint_is_due(store->spool)));
    peers_seal(master);
    core_take_records(master->core, &store->open.changes);
    if (store->open.changes.changes.size == 0 && store->open.readings.count == 0 && !store->open.accounting.time_usec &&
        !store->open.confirm && !upkeep_due) {
        store->open.sync_ledgers = false;
        peers_release(master);
        return;
    }

    store->sealed = store->open;
    store->open = (struct batch){ 0 };
    store->busy = true;
    store->sealed_usec = monotonic_usec();
    worker_post(store->worker, commit, committed, store);
}

void store_tick(struct master *master)
{
    struct store *store = master->store;
    if (store->failure && worker_backlog(store->worker) == 0)
        worker_post(store->worker, commit, committed, store);
    store->open.sync_ledgers = true;
    master_wake(master);
}

int store_close(struct master *master, struct error *err)
{
    struct store *store = master->store;
    for (int round = 0; round < 2; round++) { /* the second retires the accounting of the first */
        store_tick(master);
        worker_finish(store->worker);
        store_confirm(master);
        if (!store->failure)
            store_flush(master);
        worker_finish(store->worker);
    }
    if (store->failure)
        return error_set(err, -EIO, "%s; stopping, with nothing lost that was acknowledged", store->failure);
    return store->spool ? spool_close(TAKE(store->spool), err) : 0;
}
