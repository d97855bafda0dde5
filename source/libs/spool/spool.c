#include "spool/spool.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "spool/checksum.h"
#include "spool/database.h"

#define CHECKPOINT_MIB 8
#define BURST_USEC USEC_PER_SEC
#define CHECKPOINT_USEC (10 * USEC_PER_SEC) /* bounds what a salvage loses with the log */

struct spool {
    struct database database;
    int lock, progress_file; /* the second is open once all is checked */
    struct totals totals;
    uint64_t highest[UCHAR_MAX + 1]; /* of each table: no key begins with a higher number, so none is looked for */
    uint64_t checkpoint_usec;        /* when the next is due, on the monotonic clock; 0 if nothing has changed */
};

static int get_stored(struct spool *spool, const struct spool_key *key, DBT *ret, struct error *err)
{
    DB *tree = spool->database.tree;
    int code = tree->get(tree, NULL, &(DBT){ .data = (void *)key->bytes, .size = key->size }, ret, 0);
    return code ? database_failure(err, code, "read") : 0;
}

static int compare_checksum(const struct spool_key *key, const void *value, size_t size, struct error *err)
{
    return checksum_fits(key, value, size)
               ? 0
               : error_set(err, -EBADMSG, "a record of the spool's table %c has a wrong checksum", key->bytes[0]);
}

int spool_get(struct spool *spool, const struct spool_key *key, struct buf *out, struct error *err)
{
    DBT value = { .flags = DB_DBT_MALLOC };
    int rc = get_stored(spool, key, &value, err);
    if (rc == 0 && (rc = compare_checksum(key, value.data, value.size, err)) == 0)
        buf_append(out, (char *)value.data + CHECKSUM_BYTES, value.size - CHECKSUM_BYTES);
    free(value.data);
    return rc;
}

struct reading {
    spool_reader *reader; /* optional */
    void *context;
    struct totals found;
};

static int read_checked(const struct spool_key *key, const void *value, size_t size, void *context, struct error *err)
{
    struct reading *reading = context;
    if (key->bytes[0] == TABLE_FORMAT || key->bytes[0] == TABLE_TOTALS)
        return 0;
    if (compare_checksum(key, value, size, err) < 0)
        return -EBADMSG;
    totals_count(&reading->found, value, 1);
    return reading->reader ? reading->reader(key, (const char *)value + CHECKSUM_BYTES, size - CHECKSUM_BYTES,
                                             reading->context, err)
                           : 0;
}

int spool_read(struct spool *spool, enum table table, spool_reader *reader, void *context, struct error *err)
{
    return database_walk(&spool->database, (int)table, read_checked, &(struct reading){ reader, context }, err);
}

int spool_visit(struct spool *spool, spool_reader *reader, void *context, struct error *err)
{
    return database_walk(&spool->database, -1, read_checked, &(struct reading){ reader, context }, err);
}

static int read_format(struct spool *spool, uint32_t *ret, struct error *err)
{
    char text[16] = "";
    struct spool_key key;
    spool_key_init(&key, TABLE_FORMAT);
    int rc = get_stored(spool, &key, &(DBT){ .data = text, .ulen = sizeof text - 1, .flags = DB_DBT_USERMEM }, err);
    if (rc == -ENOENT || (rc == 0 && (!parse_u32(text, ret) || *ret == 0)))
        return error_set(err, -EBADMSG, SPOOL_FILE " does not say what format it has");
    if (rc == 0 && *ret > SPOOL_FORMAT)
        return error_set(err, -EPROTO, "the spool has format %u, and this release reads up to %d", *ret, SPOOL_FORMAT);
    return rc;
}

static int note_highest(const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, void *context,
                        UNUSED struct error *err)
{
    uint64_t *highest = &((struct spool *)context)->highest[key->bytes[0]];
    *highest = MAX(*highest, spool_key_number(key, 1));
    return 0;
}

static int verify(struct spool *spool, const struct progress *progress, struct error *err)
{
    AUTO(buf_free) struct buf stored = { 0 };
    struct reading reading = { note_highest, spool };
    struct spool_key key;
    spool_key_init(&key, TABLE_TOTALS);
    int rc = spool_get(spool, &key, &stored, err);
    if (rc == -ENOENT || (rc == 0 && stored.size != sizeof spool->totals))
        return error_set(err, -EBADMSG, SPOOL_FILE " has lost its totals");
    if (rc < 0 || (rc = database_walk(&spool->database, -1, read_checked, &reading, err)) < 0)
        return rc;
    memcpy(&spool->totals, buf_text(&stored), sizeof spool->totals);
    if (spool->totals.commit < progress->commit)
        return error_set(err, -EBADMSG, "it ends with commit %" PRIu64 ", and commits had come to %" PRIu64,
                         spool->totals.commit, progress->commit);
    if (reading.found.records != spool->totals.records || reading.found.sum != spool->totals.sum)
        return error_set(err, -EBADMSG,
                         "the %" PRIu64 " records in " SPOOL_FILE " are not the %" PRIu64 " that were committed",
                         reading.found.records, spool->totals.records);
    return 0;
}

/* A new spool, or the open one of format 1 with checksums. The rename is the one step that counts. */
static int make_database(struct spool *spool, const char *directory, struct error *err)
{
    AUTO(closep) int parent = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), progress = -1;
    int rc = database_build(directory, spool->database.tree ? &spool->database : NULL, err);
    if (rc < 0 || (rc = database_close(&spool->database, err)) < 0)
        return rc;
    if ((progress = progress_open(directory, err)) < 0 || progress_write(progress, (struct progress){ 0 }, err) < 0)
        return -EIO;
    if (fsync(progress) < 0 || fsync(parent) < 0 || renameat(parent, SPOOL_NEW_FILE, parent, SPOOL_FILE) < 0 ||
        fsync(parent) < 0)
        return error_errno(err, "cannot write in %s", directory);
    return 0;
}

static int open_checked(struct spool *spool, const char *directory, bool exists, struct error *err)
{
    struct progress progress;
    struct error about_progress;
    uint32_t format = 0;
    int rc = 0, known = progress_read(directory, &progress, &about_progress);
    if (progress.commit && !exists)
        return error_set(err, -EBADMSG, SPOOL_FILE " is missing");
    if ((!exists && (rc = make_database(spool, directory, err)) < 0) ||
        (rc = database_check_log(directory, &progress, err)) < 0 ||
        (rc = database_open(directory, &spool->database, err)) < 0 || (rc = read_format(spool, &format, err)) < 0)
        return rc;
    if (format == 1 && progress.commit == 0) {
        if ((rc = make_database(spool, directory, err)) < 0 ||
            (rc = database_open(directory, &spool->database, err)) < 0)
            return rc;
        if (log_is_open())
            log_milestone("the spool has been migrated from format 1 to format %d", SPOOL_FORMAT);
    } else if (exists && known < 0) {
        *err = about_progress;
        return known == -ENOENT ? -EBADMSG : known;
    }
    if ((rc = verify(spool, &progress, err)) < 0)
        return rc;
    return (spool->progress_file = progress_open(directory, err)) < 0 ? -EIO : 0;
}

static int open_locked(struct spool *spool, const char *directory, bool create, struct error *err)
{
    AUTO(freep) char *lock_path = xasprintf("%s/lock", directory), *path = xasprintf("%s/" SPOOL_FILE, directory);
    if (create ? directory_make(directory, 0700) < 0 : access(path, F_OK) < 0)
        return errno == ENOENT ? error_set(err, -ENOENT, SPOOL_MISSING, directory)
                               : error_errno(err, "cannot use %s", directory);
    spool->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (spool->lock < 0 || fcntl(spool->lock, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
        return error_errno(err, "cannot lock the spool in %s; does another sge_qmaster use it?", directory);
    int rc = open_checked(spool, directory, access(path, F_OK) == 0 || errno != ENOENT, err);
    if (rc == -EBADMSG) {
        AUTO(freep) char *cause = xstrdup(err->text);
        error_format(err, 1, "the spool is damaged: %s. " SPOOL_WAY_OUT, cause);
    }
    return rc;
}

int spool_open(const char *directory, bool create, struct spool **ret, struct error *err)
{
    struct spool *spool = xmalloc(sizeof *spool);
    *spool = (struct spool){ .lock = -1, .progress_file = -1 };
    int rc = open_locked(spool, directory, create, err);
    if (rc < 0)
        spool_close(spool, &(struct error){ 0 });
    else
        *ret = spool;
    return rc;
}

static int checkpoint(struct spool *spool, struct error *err)
{
    int rc = database_checkpoint(&spool->database, err);
    spool->checkpoint_usec = rc < 0 ? monotonic_usec() + CHECKPOINT_USEC : 0;
    return fdatasync(spool->progress_file) < 0 ? error_errno(err, "cannot sync the spool's file " PROGRESS_FILE) : rc;
}

int spool_close(struct spool *spool, struct error *err)
{
    int rc = spool->progress_file >= 0 ? checkpoint(spool, err) : 0;
    if (database_close(&spool->database, rc < 0 ? &(struct error){ 0 } : err) < 0)
        rc = -EIO;
    closep(&spool->progress_file);
    closep(&spool->lock);
    free(spool);
    return rc;
}

struct transaction {
    struct spool *spool;
    DBC *cursor;
    struct totals totals;
    struct buf value;
};

/* `where` is DB_CURRENT if the cursor is at the key. */
static int put_with_checksum(struct transaction *transaction, const struct spool_key *key, const void *data,
                             size_t size, uint32_t where)
{
    checksum_prepend(key, data, size, &transaction->value);
    DBT name = { .data = (void *)key->bytes, .size = key->size },
        value = { .data = transaction->value.data, .size = (uint32_t)transaction->value.size };
    return transaction->cursor->put(transaction->cursor, &name, &value, where);
}

static int apply(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct transaction *transaction = context;
    DBC *cursor = transaction->cursor;
    char checksum[CHECKSUM_BYTES];
    DBT name = { .data = (void *)key->bytes, .size = key->size }, old = {
        .data = checksum, .ulen = CHECKSUM_BYTES, .dlen = CHECKSUM_BYTES, .flags = DB_DBT_USERMEM | DB_DBT_PARTIAL
    };
    bool is_new = spool_key_number(key, 1) > transaction->spool->highest[key->bytes[0]];
    int code = is_new ? DB_NOTFOUND : cursor->get(cursor, &name, &old, DB_SET);
    note_highest(key, data, size, transaction->spool, err);
    if (code == 0)
        totals_count(&transaction->totals, checksum, -1);
    if (code == 0 && !data)
        code = cursor->del(cursor, 0);
    if ((code == 0 || code == DB_NOTFOUND) && data &&
        (code = put_with_checksum(transaction, key, data, size, code ? DB_KEYFIRST : DB_CURRENT)) == 0)
        totals_count(&transaction->totals, transaction->value.data, 1);
    return code && code != DB_NOTFOUND ? database_failure(err, code, "write") : 0;
}

static int apply_all(struct transaction *transaction, DB_TXN *id, const struct spool_batch *batch, struct error *err)
{
    DB *tree = transaction->spool->database.tree;
    struct spool_key key;
    spool_key_init(&key, TABLE_TOTALS);
    int code = tree->cursor(tree, id, &transaction->cursor, 0);
    if (code)
        return database_failure(err, code, "write");
    int rc = spool_batch_each(batch, apply, transaction, err);
    if (rc == 0)
        code = put_with_checksum(transaction, &key, &transaction->totals, sizeof transaction->totals, DB_KEYFIRST);
    int closing = transaction->cursor->close(transaction->cursor);
    buf_free(&transaction->value);
    return rc == 0 && (code || closing) ? database_failure(err, code ? code : closing, "write") : rc;
}

static int transact(struct spool *spool, const struct spool_batch *batch, struct error *err)
{
    DB_ENV *environment = spool->database.environment;
    DB_TXN *id;
    struct transaction transaction = { spool, .totals = spool->totals };
    transaction.totals.commit += !batch->unsynced;
    transaction.totals.last_job = batch->last_job ? batch->last_job : spool->totals.last_job;
    int code = environment->txn_begin(environment, NULL, &id, 0);
    if (code)
        return database_failure(err, code, "write");
    int rc = apply_all(&transaction, id, batch, err);
    if (rc < 0)
        id->abort(id);
    else if ((code = id->commit(id, batch->unsynced ? DB_TXN_WRITE_NOSYNC : DB_TXN_SYNC)) == 0)
        spool->totals = transaction.totals;
    return code ? database_failure(err, code, "write") : rc;
}

bool spool_checkpoint_is_due(const struct spool *spool)
{
    return spool->checkpoint_usec && spool->checkpoint_usec <= monotonic_usec();
}

/* txn_checkpoint() could tell by itself whether the log is long enough, but it reads the log for that. */
static int note_progress(struct spool *spool, struct error *err)
{
    AUTO(freep) DB_LOG_STAT *log = NULL;
    int code = spool->database.environment->log_stat(spool->database.environment, &log, 0);
    if (code)
        return database_failure(err, code, "write");
    struct progress progress = { spool->totals.commit, now_usec(), log->st_cur_file, log->st_cur_offset,
                                 (uint32_t)spool->totals.last_job };
    if (progress_write(spool->progress_file, progress, err) < 0)
        return -EIO;
    if (log->st_wc_mbytes >= CHECKPOINT_MIB) /* a burst, such as the filling of a cluster, may end first */
        spool->checkpoint_usec = MIN(spool->checkpoint_usec, monotonic_usec() + BURST_USEC);
    return log->st_wc_mbytes >= 2 * CHECKPOINT_MIB ? checkpoint(spool, err) : 0;
}

int spool_commit(struct spool *spool, const struct spool_batch *batch, struct error *err)
{
    if (batch->changes.size) {
        if (!spool->checkpoint_usec)
            spool->checkpoint_usec = monotonic_usec() + CHECKPOINT_USEC;
        if (transact(spool, batch, err) < 0 || (!batch->unsynced && note_progress(spool, err) < 0))
            return -EIO;
    }
    if (!batch->unsynced && spool_checkpoint_is_due(spool))
        checkpoint(spool, &(struct error){ 0 }); /* on a full disk, commits go on while the log has room */
    return 0;
}

struct scan {
    spool_reader *reader;
    void *context;
    struct spool_batch unreadable;
};

static int read_or_set_aside(const struct spool_key *key, const void *data, size_t size, void *context,
                             struct error *err)
{
    struct scan *scan = context;
    struct spool_key aside;
    if (scan->reader(key, data, size, scan->context, err) >= 0)
        return 0;
    log_error("a record of the spool's table %c is set aside: %s", key->bytes[0], err->text);
    spool_key_init(&aside, TABLE_SET_ASIDE);
    spool_key_add(&aside, key->bytes, MIN(key->size, sizeof aside.bytes - 1));
    spool_batch_put(&scan->unreadable, &aside, data, size);
    spool_batch_remove(&scan->unreadable, key);
    return 0;
}

int spool_scan(struct spool *spool, enum table table, spool_reader *reader, void *context, struct error *err)
{
    struct scan scan = { .reader = reader, .context = context };
    int rc = spool_read(spool, table, read_or_set_aside, &scan, err);
    if (rc == 0)
        rc = spool_commit(spool, &scan.unreadable, err);
    spool_batch_free(&scan.unreadable);
    return rc;
}
