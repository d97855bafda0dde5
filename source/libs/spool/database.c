#include "spool/database.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/checksum.h"

#define CACHE_BYTES (1792 * KIB)
#define LOG_FILE_BYTES (8 * MIB)

/* Where Berkeley DB keeps a page's type, the number of the last page, and the length of a log's first record. */
enum { PAGE_AT_TYPE = 25, FIRST_PAGE_AT_LAST = 32, LOG_AT_LENGTH = 4 };
enum { PAGE_OF_HASH_TABLE = 13, LOG_HEAD_BYTES = 28 };

/* Berkeley DB gives up with one code for a full disk as for damage, and tells the cause only by an event. */
static _Thread_local int cause_of_panic;

static void note_event(UNUSED DB_ENV *environment, uint32_t event, void *info)
{
    if (event == DB_EVENT_PANIC && !cause_of_panic)
        cause_of_panic = *(int *)info;
}

int database_failure(struct error *err, int code, const char *doing)
{
    static const int of_system[] = { EACCES, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC, EPERM, EROFS, ESTALE };
    if (code == DB_RUNRECOVERY && cause_of_panic > 0)
        code = cause_of_panic;
    int rc = code == DB_NOTFOUND ? -ENOENT : -EBADMSG;
    for (size_t i = 0; i < ARRAY_SIZE(of_system); i++)
        if (code == of_system[i])
            rc = -EIO;
    return error_set(err, rc, "cannot %s the spool: %s", doing,
                     code == DB_RUNRECOVERY || code == EINVAL ? "a page of " SPOOL_FILE
                                                                " or a record of the log is not as it was written"
                                                              : db_strerror(code));
}

static void log_message(UNUSED const DB_ENV *environment, UNUSED const char *prefix, const char *message)
{
    log_error("Berkeley DB: %s", message);
}

static int open_environment(const char *directory, uint32_t flags, DB_ENV **ret)
{
    int code = db_env_create(ret, 0);
    if (code)
        return code;
    DB_ENV *environment = *ret;
    environment->set_errcall(environment, log_message);
    environment->set_event_notify(environment, note_event);
    cause_of_panic = 0;
    /* Zeroed log files make a sync several times cheaper: it changes no metadata. */
    if ((code = environment->log_set_config(environment, DB_LOG_ZERO | DB_LOG_AUTO_REMOVE, 1)) ||
        (code = environment->set_lg_max(environment, LOG_FILE_BYTES)) ||
        (code = environment->set_lg_bsize(environment, 256 * KIB)) ||
        (code = environment->set_cachesize(environment, 0, CACHE_BYTES, 1)))
        return code;
    return environment->open(environment, directory, DB_CREATE | DB_PRIVATE | flags, 0600);
}

int database_list_logs(const char *directory, struct strv *out)
{
    AUTO(strv_free) struct strv names = { 0 };
    int rc = directory_list(AT_FDCWD, directory, &names);
    EACH (char, name, &names)
        if (text_after(name, "log."))
            strv_push(out, name);
    return rc;
}

/* Berkeley DB believes this length before it has compared a checksum. */
static int check_log_head(const char *directory, const char *name, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/%s", directory, name);
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    uint32_t length = 0;
    if (fd < 0 || pread(fd, &length, sizeof length, LOG_AT_LENGTH) < 0)
        return error_errno(err, "cannot read %s", path);
    return length && length != LOG_HEAD_BYTES ? error_set(err, -EBADMSG, "%s does not begin as a log does", name) : 0;
}

static int check_log_end(const char *directory, const struct progress *progress, struct error *err)
{
    AUTO(freep) DB_LOG_STAT *end = NULL;
    DB_ENV *environment = NULL;
    int code = open_environment(directory, DB_INIT_LOG, &environment);
    if (code == 0)
        code = environment->log_stat(environment, &end, 0);
    if (environment)
        environment->close(environment, 0);
    if (code)
        return database_failure(err, code, "read the log of");
    if (end->st_cur_file < progress->log_file ||
        (end->st_cur_file == progress->log_file && end->st_cur_offset < progress->log_offset))
        return error_set(err, -EBADMSG, "log.%010u is sound up to byte %u, and commits reached byte %u of log.%010u",
                         end->st_cur_file, end->st_cur_offset, progress->log_offset, progress->log_file);
    return 0;
}

int database_check_log(const char *directory, const struct progress *progress, struct error *err)
{
    AUTO(strv_free) struct strv logs = { 0 };
    if (database_list_logs(directory, &logs) < 0)
        return error_errno(err, "cannot read %s", directory);
    if (logs.count == 0 && progress->log_file)
        return error_set(err, -EBADMSG, "its log, log.%010u, is missing", progress->log_file);
    int rc = 0;
    EACH (char, name, &logs)
        if (rc == 0)
            rc = check_log_head(directory, name, err);
    return rc == 0 && progress->log_file ? check_log_end(directory, progress, err) : rc;
}

int database_checkpoint(struct database *database, struct error *err)
{
    int code = database->environment->txn_checkpoint(database->environment, 0, 0, 0);
    return code ? database_failure(err, code, "write") : 0;
}

/* Fetching a page compares its checksum; this covers the free pages too. A page of zeroes passes that, and comes back
 * as one of a hash table. A search that meets it never ends. */
static int check_pages(DB *tree, struct error *err)
{
    DB_MPOOLFILE *file = tree->get_mpf(tree);
    for (db_pgno_t number = 0, last = 0; number <= last; number++) {
        char *page;
        int code = file->get(file, &number, NULL, 0, &page);
        if (code) {
            int rc = database_failure(err, code, "read");
            return rc == -EIO ? rc
                              : error_set(err, -EBADMSG,
                                          "page %u of " SPOOL_FILE " is missing, or has a wrong checksum", number);
        }
        bool blank = page[PAGE_AT_TYPE] == PAGE_OF_HASH_TABLE;
        if (number == 0)
            memcpy(&last, page + FIRST_PAGE_AT_LAST, sizeof last);
        if (file->put(file, page, DB_PRIORITY_UNCHANGED, 0) || blank)
            return error_set(err, -EBADMSG, "page %u of " SPOOL_FILE " is blank", number);
    }
    return 0;
}

int database_open(const char *directory, struct database *ret, struct error *err)
{
    int code = open_environment(directory, DB_RECOVER | DB_INIT_TXN | DB_INIT_LOG | DB_INIT_MPOOL, &ret->environment);
    if (code == 0 && (code = db_create(&ret->tree, ret->environment, 0)) == 0)
        code = ret->tree->open(ret->tree, NULL, SPOOL_FILE, NULL, DB_BTREE, DB_AUTO_COMMIT, 0600);
    return code ? database_failure(err, code, "open") : check_pages(ret->tree, err);
}

int database_close(struct database *database, struct error *err)
{
    int codes[2] = { 0 };
    if (database->tree)
        codes[0] = database->tree->close(database->tree, 0);
    if (database->environment)
        codes[1] = database->environment->close(database->environment, 0);
    *database = (struct database){ 0 };
    for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
        if (codes[i])
            return database_failure(err, codes[i], "close");
    return 0;
}

int database_walk(struct database *database, int table, spool_reader *reader, void *context, struct error *err)
{
    struct spool_key key;
    DBC *cursor;
    spool_key_init(&key, (unsigned)MAX(table, 0));
    DBT found = { .data = key.bytes, .size = key.size, .ulen = sizeof key.bytes, .flags = DB_DBT_USERMEM },
        data = { 0 };
    int rc = 0, code = database->tree->cursor(database->tree, NULL, &cursor, 0);
    if (code)
        return database_failure(err, code, "read");
    for (code = cursor->get(cursor, &found, &data, DB_SET_RANGE);
         rc >= 0 && code == 0 && (table < 0 || key.bytes[0] == table);
         code = cursor->get(cursor, &found, &data, DB_NEXT)) {
        key.size = found.size;
        rc = reader(&key, data.data, data.size, context, err);
    }
    int closing = cursor->close(cursor);
    code = code && code != DB_NOTFOUND ? code : closing;
    return code ? database_failure(err, code, "read") : MIN(rc, 0);
}

struct building {
    DB *tree;
    struct totals totals;
    struct buf value;
};

static int put_value(struct building *building, const struct spool_key *key, struct error *err)
{
    DBT name = { .data = (void *)key->bytes, .size = key->size },
        value = { .data = building->value.data, .size = (uint32_t)building->value.size };
    int code = building->tree->put(building->tree, NULL, &name, &value, 0);
    return code ? database_failure(err, code, "write") : 0;
}

static int copy_with_checksum(const struct spool_key *key, const void *data, size_t size, void *context,
                              struct error *err)
{
    struct building *building = context;
    if (key->bytes[0] == TABLE_FORMAT)
        return 0;
    checksum_prepend(key, data, size, &building->value);
    totals_count(&building->totals, building->value.data, 1);
    return put_value(building, key, err);
}

static int fill(struct building *building, struct database *old, struct error *err)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_FORMAT);
    buf_printf(&building->value, "%d", SPOOL_FORMAT);
    int rc = put_value(building, &key, err);
    if (rc < 0 || (old && (rc = database_walk(old, -1, copy_with_checksum, building, err)) < 0))
        return rc;
    spool_key_init(&key, TABLE_TOTALS);
    checksum_prepend(&key, &building->totals, sizeof building->totals, &building->value);
    return put_value(building, &key, err);
}

/* It is made outside the environment, so no log knows of it. Checksums of pages keep Berkeley DB from following a
 * damaged pointer. */
int database_build(const char *directory, struct database *old, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" SPOOL_NEW_FILE, directory);
    struct building building = { 0 };
    int code = db_create(&building.tree, NULL, 0);
    if (code)
        return database_failure(err, code, "make");
    DB *tree = building.tree;
    tree->set_errcall(tree, log_message);
    if ((code = tree->set_pagesize(tree, SPOOL_PAGE_BYTES)) == 0 && (code = tree->set_flags(tree, DB_CHKSUM)) == 0)
        code = tree->open(tree, NULL, path, NULL, DB_BTREE, DB_CREATE | DB_TRUNCATE, 0600);
    int rc = code ? database_failure(err, code, "make") : fill(&building, old, err);
    if ((code = tree->close(tree, 0)) && rc == 0)
        rc = database_failure(err, code, "write");
    if (rc < 0)
        unlink(path); /* only to free the space */
    buf_free(&building.value);
    return rc;
}
