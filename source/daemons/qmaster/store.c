#include "store.h"

#include "acct/ledger.h"
#include "acct/record.h"
#include "base/file.h"
#include "daemon/worker.h"
#include "requests.h"

struct accounting {
    struct buf text[LEDGER_COUNT];
};

static const struct field accounting_fields[] = {
    MEMBER(1, struct accounting, text[LEDGER_CLASSIC], codec_bytes),
    MEMBER(2, struct accounting, text[LEDGER_JSON], codec_bytes),
    MEMBER(3, struct accounting, text[LEDGER_REPORTING], codec_bytes),
    MEMBER(4, struct accounting, text[LEDGER_SCHEDULE], codec_bytes),
};
static const struct object_type accounting_type = OBJECT_TYPE("accounting", struct accounting, accounting_fields);

struct reading {
    struct spool_key key;
    struct buf data;
    bool found;
    void (*done)(struct master *master, const struct spool_key *key, struct buf *data);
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
    bool has_accounting, sync_ledgers, confirm;
    bool composed; /* `changes` has the accounting too */
};

struct store {
    struct master *master;
    struct worker *worker;
    struct batch open;
    bool busy;
    struct epoch epoch;
    char *failure; /* of the sealed batch, which stays busy */

    /* The worker's, while busy. */
    struct batch sealed;
    struct spool *spool;
    struct ledger ledgers[LEDGER_COUNT];
    uint64_t first_unsynced, next_serial; /* the keys in TABLE_ACCOUNTING */
    bool ledgers_failing;
    struct error err;
    int rc;
};

struct spool_key number_key(enum table table, uint64_t number)
{
    struct spool_key key;
    spool_key_init(&key, table);
    spool_key_add_number(&key, number);
    return key;
}

struct recovery {
    struct store *store;
    struct accounting unsynced;
};

static int read_accounting(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct recovery *recovery = context;
    struct store *store = recovery->store;
    struct accounting record = { 0 };
    int rc = object_unpack(&accounting_type, &record, data, size, err);
    for (int i = 0; i < LEDGER_COUNT && rc == 0; i++)
        buf_append(&recovery->unsynced.text[i], record.text[i].data, record.text[i].size);
    object_clear(&accounting_type, &record);
    if (store->first_unsynced == store->next_serial)
        store->first_unsynced = spool_key_number(key, 1);
    store->next_serial = spool_key_number(key, 1) + 1;
    return rc;
}

int store_open(struct master *master, const struct epoch_claim *claim, bool create, struct error *err)
{
    struct store *store = master->store = xcalloc(1, sizeof *store);
    static const char *const files[LEDGER_COUNT][2] = { { ACCOUNTING_JSON_FILE },
                                                        { ACCOUNTING_FILE, ACCOUNTING_HEADER },
                                                        { "reporting", ACCOUNTING_HEADER },
                                                        { "schedule" } };
    store->master = master;
    store->worker = worker_new(master->loop);
    for (int i = 0; i < LEDGER_COUNT; i++) {
        AUTO(freep) char *path = cell_path(&master->cell, files[i][0]);
        ledger_init(&store->ledgers[i], path, files[i][1]);
    }
    if (epoch_enter(master->cell.database_dir, claim, &store->epoch, err) < 0 ||
        spool_open(store->epoch.directory, create, &store->spool, err) < 0)
        return -EIO;
    snapshots_sweep(master->cell.database_dir);

    struct recovery recovery = { .store = store };
    int rc = spool_scan(store->spool, TABLE_ACCOUNTING, read_accounting, &recovery, err);
    for (int i = 0; i < LEDGER_COUNT && rc == 0; i++)
        rc = ledger_recover(&store->ledgers[i], &recovery.unsynced.text[i], err);
    object_clear(&accounting_type, &recovery.unsynced);
    store_tick(master);
    return rc;
}

uint64_t store_epoch(const struct master *master)
{
    return master->store->epoch.number;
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

bool store_was_loaded(struct master *master)
{
    AUTO(buf_free) struct buf nothing = { 0 };
    struct spool_key key;
    spool_key_init(&key, SPOOL_TABLE_LOADED);
    if (spool_get(master->store->spool, &key, &nothing, &(struct error){ 0 }) < 0)
        return false;
    store_remove(master, &key);
    return true;
}

int handle_snapshot(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    if (!peer_is_manager(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be manager for this operation", peer->who.user);
    struct snapshot *snapshot = xcalloc(1, sizeof *snapshot);
    snapshot->path = snapshot_path(master->cell.database_dir, ((struct snapshot_request *)message)->id);
    peer_tether(peer, &snapshot->peer);
    vec_push(&master->store->open.snapshots, snapshot);
    store_confirm(master);
    return REQUEST_CONTINUES;
}

int store_scan(struct master *master, enum table table, spool_reader *reader, struct error *err)
{
    return spool_scan(master->store->spool, table, reader, master, err);
}

void store_put_bytes(struct master *master, const struct spool_key *key, const void *data, size_t size)
{
    spool_batch_put(&master->store->open.changes, key, data, size);
    master_wake(master);
}

void store_put(struct master *master, const struct spool_key *key, const struct object_type *type, const void *object)
{
    AUTO(buf_free) struct buf packed = { 0 };
    object_pack(type, object, &packed);
    store_put_bytes(master, key, packed.data, packed.size);
}

void store_remove(struct master *master, const struct spool_key *key)
{
    spool_batch_remove(&master->store->open.changes, key);
    master_wake(master);
}

void store_append(struct master *master, enum ledger_name ledger, const struct buf *lines)
{
    buf_append(&master->store->open.accounting.text[ledger], lines->data, lines->size);
    master->store->open.has_accounting = true;
    master_wake(master);
}

void store_read(struct master *master, const struct spool_key *key,
                void (*done)(struct master *, const struct spool_key *, struct buf *))
{
    struct reading *reading = xmalloc(sizeof *reading);
    *reading = (struct reading){ .key = *key, .done = done };
    vec_push(&master->store->open.readings, reading);
    master_wake(master);
}

static void note_ledger_state(struct store *store, bool failing, const struct error *err)
{
    if (failing && !store->ledgers_failing)
        log_error("%s; the records stay in the spool until it can be written", err->text);
    store->ledgers_failing = failing;
}

/* A master that is stopped between its look at the fence and its write goes on with that write one day. So the place
 * is fixed before the look: it then writes the bytes that its successor has recovered to the same place. */
static int aim_at_ledgers(struct store *store, struct error *err)
{
    for (const struct ledger *ledger = store->ledgers; ledger < store->ledgers + LEDGER_COUNT; ledger++)
        if (ledger->fd >= 0 && lseek(ledger->fd, 0, SEEK_END) >= 0 && fcntl(ledger->fd, F_SETFL, 0) < 0)
            return error_errno(err, "cannot prepare %s", ledger->path);
    return store_check_epoch(store->master, err);
}

/* What is safe in the files can leave the spool. */
static void retire_accounting(struct store *store, struct spool_batch *changes)
{
    struct error err;
    bool failing = false;
    if (aim_at_ledgers(store, &err) < 0)
        return; /* so will the commit fail, and say why */
    for (int i = 0; i < LEDGER_COUNT; i++)
        failing |= ledger_sync(&store->ledgers[i], &err) < 0;
    note_ledger_state(store, failing, &err);
    while (!failing && store->first_unsynced < store->next_serial) {
        struct spool_key key = number_key(TABLE_ACCOUNTING, store->first_unsynced++);
        spool_batch_remove(changes, &key);
    }
}

static void compose(struct store *store, struct batch *batch)
{
    if (batch->sync_ledgers && store->first_unsynced < store->next_serial)
        retire_accounting(store, &batch->changes);
    if (batch->has_accounting) {
        AUTO(buf_free) struct buf packed = { 0 };
        struct spool_key key = number_key(TABLE_ACCOUNTING, store->next_serial++);
        object_pack(&accounting_type, &batch->accounting, &packed);
        spool_batch_put(&batch->changes, &key, packed.data, packed.size);
    }
    batch->composed = true;
}

/* After a failure only recovery can tell what the files hold. A batch may be committed twice, to the same effect. */
static int write_changes(struct store *store, const struct spool_batch *changes, struct error *err)
{
    int rc = store->spool ? 0 : spool_open(store->epoch.directory, false, &store->spool, err);
    if (rc == 0 && (rc = spool_commit(store->spool, changes, err)) < 0)
        spool_close(TAKE(store->spool), &(struct error){ 0 });
    return aim_at_ledgers(store, err) < 0 ? -EIO : rc;
}

/* Accounting records that are in the files leave the spool first, or a restore would write them again. */
static void take_snapshot(struct store *store, struct snapshot *snapshot)
{
    AUTO(spool_batch_free) struct spool_batch changes = { 0 };
    uint64_t first_unsynced = store->first_unsynced;
    retire_accounting(store, &changes);
    snapshot->rc = write_changes(store, &changes, &snapshot->err);
    if (snapshot->rc < 0)
        store->first_unsynced = first_unsynced;
    else
        snapshot->rc = snapshot_take(&store->epoch, snapshot->path, &snapshot->err);
}

static void commit(void *chore)
{
    struct store *store = chore;
    struct batch *batch = &store->sealed;
    bool failing = false;
    struct error err;
    if (!batch->composed)
        compose(store, batch);
    if ((store->rc = write_changes(store, &batch->changes, &store->err)) < 0)
        return;
    for (int i = 0; i < LEDGER_COUNT; i++)
        if (batch->accounting.text[i].size)
            failing |= ledger_append(&store->ledgers[i], &batch->accounting.text[i], &err) < 0;
    if (batch->has_accounting)
        note_ledger_state(store, failing, &err);
    EACH (struct reading, reading, &batch->readings)
        reading->found = spool_get(store->spool, &reading->key, &reading->data, &err) == 0;
    EACH (struct snapshot, snapshot, &batch->snapshots)
        take_snapshot(store, snapshot);
}

static void answer_snapshot(struct snapshot *snapshot)
{
    struct peer *peer = peer_untether(&snapshot->peer);
    if (peer && snapshot->rc < 0)
        peer_note(peer, 1, "%s", snapshot->err.text);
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
    peers_release(store->master);
    EACH (struct reading, reading, &batch->readings) {
        reading->done(store->master, &reading->key, reading->found ? &reading->data : NULL);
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

void store_flush(struct master *master)
{
    struct store *store = master->store;
    bool ledgers_due = store->open.sync_ledgers && store->first_unsynced < store->next_serial;
    peers_seal(master);
    if (store->open.changes.changes.size == 0 && store->open.readings.count == 0 && !store->open.has_accounting &&
        !store->open.confirm && !ledgers_due) {
        store->open.sync_ledgers = false;
        peers_release(master);
        return;
    }
    store->sealed = store->open;
    store->open = (struct batch){ 0 };
    store->busy = true;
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
    return spool_close(TAKE(store->spool), err);
}
