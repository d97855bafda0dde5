#include "spool/spool.h"

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"

#include <db.h>
#include <sys/file.h>

#define CACHE_BYTES (2 * MIB)
#define LOG_FILE_BYTES (8 * MIB)
#define CHECKPOINT_MIB 8
#define REMOVAL UINT32_MAX

struct spool {
    DB_ENV *environment;
    DB *database;
    int lock;
};

struct change { /* followed by the key and the data */
    uint32_t key_size, data_size;
};

void spool_key_init(struct spool_key *key, unsigned table)
{
    key->bytes[0] = (unsigned char)table;
    key->size = 1;
}

void spool_key_add(struct spool_key *key, const void *data, size_t size)
{
    if (size > sizeof key->bytes - key->size)
        abort(); /* names are bounded well below this */
    memcpy(key->bytes + key->size, data, size);
    key->size += (uint32_t)size;
}

void spool_key_add_number(struct spool_key *key, uint64_t number)
{
    uint64_t sortable = htobe64(number);
    spool_key_add(key, &sortable, sizeof sortable);
}

uint64_t spool_key_number(const struct spool_key *key, size_t offset)
{
    uint64_t sortable = 0;
    if (offset + sizeof sortable <= key->size)
        memcpy(&sortable, key->bytes + offset, sizeof sortable);
    return be64toh(sortable);
}

static void add_change(struct spool_batch *batch, const struct spool_key *key, uint32_t data_size)
{
    struct change change = { key->size, data_size };
    buf_append(&batch->changes, &change, sizeof change);
    buf_append(&batch->changes, key->bytes, key->size);
}

void spool_batch_put(struct spool_batch *batch, const struct spool_key *key, const void *data, size_t size)
{
    add_change(batch, key, (uint32_t)size);
    buf_append(&batch->changes, data, size);
}

void spool_batch_remove(struct spool_batch *batch, const struct spool_key *key)
{
    add_change(batch, key, REMOVAL);
}

void spool_batch_free(struct spool_batch *batch)
{
    buf_free(&batch->changes);
}

static int failure(struct error *err, int code, const char *doing)
{
    return error_set(err, code == DB_NOTFOUND ? -ENOENT : -EIO, "cannot %s the spool: %s", doing, db_strerror(code));
}

static void log_database_message(UNUSED const DB_ENV *environment, UNUSED const char *prefix, const char *message)
{
    log_error("Berkeley DB: %s", message);
}

static int open_database(struct spool *spool, const char *directory, bool create)
{
    int code = db_env_create(&spool->environment, 0);
    if (code)
        return code;
    DB_ENV *environment = spool->environment;
    environment->set_errcall(environment, log_database_message);
    /* Zeroed log files make a sync several times cheaper: it changes no metadata. */
    if ((code = environment->log_set_config(environment, DB_LOG_ZERO | DB_LOG_AUTO_REMOVE, 1)) ||
        (code = environment->set_lg_max(environment, LOG_FILE_BYTES)) ||
        (code = environment->set_lg_bsize(environment, 256 * KIB)) ||
        (code = environment->set_cachesize(environment, 0, CACHE_BYTES, 1)) ||
        (code = environment->open(environment, directory,
                                  DB_CREATE | DB_PRIVATE | DB_RECOVER | DB_INIT_TXN | DB_INIT_LOG | DB_INIT_MPOOL,
                                  0600)) ||
        (code = db_create(&spool->database, environment, 0)))
        return code;
    return spool->database->open(spool->database, NULL, SPOOL_FILE, NULL, DB_BTREE,
                                 DB_AUTO_COMMIT | (create ? DB_CREATE : 0), 0600);
}

static int check_format(struct spool *spool, bool create, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    struct spool_key key;
    uint32_t format;
    spool_key_init(&key, SPOOL_TABLE_FORMAT);
    int rc = spool_get(spool, &key, &text, err);
    if (rc == -ENOENT && create) {
        AUTO(spool_batch_free) struct spool_batch batch = { 0 };
        buf_printf(&text, "%d", SPOOL_FORMAT);
        spool_batch_put(&batch, &key, text.data, text.size);
        return spool_commit(spool, &batch, err);
    }
    if (rc == 0 && (!parse_u32(buf_text(&text), &format) || format > SPOOL_FORMAT))
        return error_set(err, -EPROTO, "the spool has format %s, and this release reads up to %d", buf_text(&text),
                         SPOOL_FORMAT);
    return rc;
}

static int open_locked(struct spool *spool, const char *directory, bool create, struct error *err)
{
    AUTO(freep) char *lock_path = xasprintf("%s/lock", directory), *path = xasprintf("%s/" SPOOL_FILE, directory);
    if (create ? directory_make(directory, 0700) < 0 : access(path, F_OK) < 0)
        return error_errno(err, "no spool in %s", directory);
    spool->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (spool->lock < 0 || fcntl(spool->lock, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
        return error_errno(err, "cannot lock the spool in %s; does another sge_qmaster use it?", directory);
    int code = open_database(spool, directory, create);
    return code ? failure(err, code, "open") : check_format(spool, create, err);
}

int spool_open(const char *directory, bool create, struct spool **ret, struct error *err)
{
    struct spool *spool = xmalloc(sizeof *spool);
    *spool = (struct spool){ .lock = -1 };
    int rc = open_locked(spool, directory, create, err);
    if (rc < 0)
        spool_close(spool, &(struct error){ 0 });
    else
        *ret = spool;
    return rc;
}

int spool_close(struct spool *spool, struct error *err)
{
    int codes[3] = { 0 };
    if (spool->database) {
        codes[0] = spool->environment->txn_checkpoint(spool->environment, 0, 0, 0);
        codes[1] = spool->database->close(spool->database, 0);
    }
    if (spool->environment)
        codes[2] = spool->environment->close(spool->environment, 0);
    closep(&spool->lock);
    free(spool);
    for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
        if (codes[i])
            return failure(err, codes[i], "close");
    return 0;
}

static int apply(DB *database, DB_TXN *transaction, const struct buf *changes)
{
    for (size_t at = 0; at < changes->size;) {
        struct change change;
        memcpy(&change, changes->data + at, sizeof change);
        DBT key = { .data = changes->data + at + sizeof change, .size = change.key_size };
        DBT data = { .data = (char *)key.data + key.size, .size = change.data_size == REMOVAL ? 0 : change.data_size };
        int code = change.data_size == REMOVAL ? database->del(database, transaction, &key, 0)
                                               : database->put(database, transaction, &key, &data, 0);
        if (code && code != DB_NOTFOUND)
            return code;
        at += sizeof change + key.size + data.size;
    }
    return 0;
}

/* txn_checkpoint() could tell by itself whether one is due, but it reads the log for that. */
static int checkpoint_if_due(DB_ENV *environment)
{
    DB_LOG_STAT *written;
    int code = environment->log_stat(environment, &written, 0);
    if (code)
        return code;
    bool due = written->st_wc_mbytes >= CHECKPOINT_MIB;
    free(written);
    return due ? environment->txn_checkpoint(environment, 0, 0, 0) : 0;
}

int spool_commit(struct spool *spool, const struct spool_batch *batch, struct error *err)
{
    DB_TXN *transaction;
    if (batch->changes.size == 0)
        return 0;
    int code = spool->environment->txn_begin(spool->environment, NULL, &transaction, DB_TXN_SYNC);
    if (code)
        return failure(err, code, "write");
    if ((code = apply(spool->database, transaction, &batch->changes)))
        transaction->abort(transaction);
    else if ((code = transaction->commit(transaction, DB_TXN_SYNC)) == 0)
        code = checkpoint_if_due(spool->environment);
    return code ? failure(err, code, "write") : 0;
}

int spool_get(struct spool *spool, const struct spool_key *key, struct buf *out, struct error *err)
{
    DBT wanted = { .data = (void *)key->bytes, .size = key->size }, data = { .flags = DB_DBT_MALLOC };
    int code = spool->database->get(spool->database, NULL, &wanted, &data, 0);
    if (code)
        return failure(err, code, "read");
    buf_append(out, data.data, data.size);
    free(data.data);
    return 0;
}

/* A table of -1 stands for all. */
static int walk(struct spool *spool, int table, spool_reader *reader, void *context, struct error *err)
{
    struct spool_key key;
    DBC *cursor;
    spool_key_init(&key, (unsigned)MAX(table, 0));
    DBT found = { .data = key.bytes, .size = key.size, .ulen = sizeof key.bytes, .flags = DB_DBT_USERMEM },
        data = { 0 };
    int rc = 0, code = spool->database->cursor(spool->database, NULL, &cursor, 0);
    if (code)
        return failure(err, code, "read");
    for (code = cursor->get(cursor, &found, &data, DB_SET_RANGE);
         rc >= 0 && code == 0 && (table < 0 || key.bytes[0] == table);
         code = cursor->get(cursor, &found, &data, DB_NEXT)) {
        key.size = found.size;
        rc = reader(&key, data.data, data.size, context, err);
    }
    int closing = cursor->close(cursor);
    code = code && code != DB_NOTFOUND ? code : closing;
    return code ? failure(err, code, "read") : MIN(rc, 0);
}

int spool_visit(struct spool *spool, spool_reader *reader, void *context, struct error *err)
{
    return walk(spool, -1, reader, context, err);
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
    spool_key_init(&aside, SPOOL_TABLE_SET_ASIDE);
    spool_key_add(&aside, key->bytes, MIN(key->size, sizeof aside.bytes - 1));
    spool_batch_put(&scan->unreadable, &aside, data, size);
    spool_batch_remove(&scan->unreadable, key);
    return 0;
}

int spool_scan(struct spool *spool, unsigned table, spool_reader *reader, void *context, struct error *err)
{
    struct scan scan = { .reader = reader, .context = context };
    int rc = walk(spool, (int)table, read_or_set_aside, &scan, err);
    if (rc == 0)
        rc = spool_commit(spool, &scan.unreadable, err);
    spool_batch_free(&scan.unreadable);
    return rc;
}
