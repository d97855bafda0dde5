#include "store/books.h"

#include "acct/record.h"
#include "base/file.h"
#include "base/log.h"
#include "model/codecs.h"
#include "spool/compression.h"

/* Tag 4 is retired. */
MESSAGE(accounting, MEMBER(1, struct accounting, text[LEDGER_CLASSIC], codec_bytes),
        MEMBER(2, struct accounting, text[LEDGER_JSON], codec_bytes),
        MEMBER(3, struct accounting, text[LEDGER_REPORTING], codec_bytes),
        MEMBER(5, struct accounting, time_usec, codec_u64), MEMBER(6, struct accounting, compressed, codec_bytes))

/* The record of TABLE_WRITTEN. What was written and not synced is only sure to be there until the host restarts. */
struct note {
    uint64_t next_serial;
    char boot_id[40];
    struct ledger_mark marks[4]; /* the stored size; the last is unused */
};

struct recovery {
    struct books *books;
    struct note note;
    struct ledger_doubt doubts[LEDGER_COUNT];
};

static int read_note(UNUSED const struct spool_key *key, const void *data, size_t size, void *note,
                     UNUSED struct error *err)
{
    if (size == sizeof(struct note))
        memcpy(note, data, size);
    return 0;
}

static int unpack_accounting(const void *data, size_t size, struct accounting *ret, struct error *err)
{
    AUTO(buf_free) struct buf packed = { 0 };
    int rc = object_unpack(&accounting_type, ret, data, size, err);
    if (rc < 0 || ret->compressed.size == 0 || (rc = record_uncompress(&ret->compressed, &packed, err)) < 0)
        return rc;
    accounting_clear(ret);
    return object_unpack(&accounting_type, ret, packed.data, packed.size, err);
}

static int read_accounting(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct recovery *recovery = context;
    struct books *books = recovery->books;
    AUTO(accounting_clear) struct accounting record = { 0 };
    uint64_t serial = spool_key_number(key, 1);
    bool is_first = books_are_synced(books),
         noted = serial < recovery->note.next_serial &&
                 memcmp(recovery->note.boot_id, books->boot_id, sizeof books->boot_id) == 0;
    if (is_first)
        books->first_unsynced = serial;
    books->next_serial = serial + 1;
    if (unpack_accounting(data, size, &record, err) < 0)
        return -EBADMSG;
    for (int i = 0; i < LEDGER_COUNT; i++) {
        struct ledger_doubt *doubt = &recovery->doubts[i];
        buf_append(&doubt->text, record.text[i].data, record.text[i].size);
        doubt->since_usec = is_first ? record.time_usec : doubt->since_usec;
        doubt->marked_size = noted ? doubt->text.size : doubt->marked_size;
    }
    return 0;
}

int books_open(struct books *books, const struct cell *cell, struct spool *spool, bool from_dump, struct error *err)
{
    static const char *const files[LEDGER_COUNT][2] = { { ACCOUNTING_JSON_FILE },
                                                        { ACCOUNTING_FILE, ACCOUNTING_HEADER },
                                                        { "reporting", ACCOUNTING_HEADER } };
    AUTO(buf_free) struct buf boot = { 0 };
    struct recovery recovery = { books };
    if (boot_id_read(&boot, err) < 0)
        return -EIO;
    snprintf(books->boot_id, sizeof books->boot_id, "%s", buf_text(&boot));
    int rc = spool_read(spool, TABLE_WRITTEN, read_note, &recovery.note, err);
    if (rc == 0)
        rc = spool_scan(spool, TABLE_ACCOUNTING, read_accounting, &recovery, err);
    if (books_are_synced(books)) /* the note must never be taken to speak of later records */
        books->first_unsynced = books->next_serial = recovery.note.next_serial;
    for (int i = 0; i < LEDGER_COUNT; i++) {
        AUTO(freep) char *path = cell_path(cell, files[i][0]);
        struct ledger_doubt *doubt = &recovery.doubts[i];
        doubt->mark = recovery.note.marks[i];
        doubt->outdated = from_dump;
        ledger_init(&books->ledgers[i], path, files[i][1]);
        if (rc == 0)
            rc = ledger_recover(&books->ledgers[i], doubt, err);
        buf_free(&doubt->text);
    }
    return rc;
}

/* The database writes each byte five times before it is gone, and gives a record over 1 kB whole pages of its own. */
void books_enter(struct books *books, const struct accounting *accounting, struct spool_batch *changes)
{
    AUTO(buf_free) struct buf plain = { 0 }, packed = { 0 };
    AUTO(accounting_clear) struct accounting stored = { 0 };
    struct spool_key key = number_key(TABLE_ACCOUNTING, books->next_serial++);
    object_pack(&accounting_type, accounting, &plain);
    record_compress(&plain, &stored.compressed);
    object_pack(&accounting_type, &stored, &packed);
    spool_batch_put(changes, &key, packed.data, packed.size);
}

void books_queue(struct books *books, const struct accounting *accounting)
{
    for (int i = 0; i < LEDGER_COUNT; i++)
        ledger_queue(&books->ledgers[i], accounting->text[i].data, accounting->text[i].size);
}

static bool succeeded(struct books *books, int rc, const struct error *err)
{
    if (rc < 0 && !books->failing)
        log_error("%s; the records stay in the spool until it can be written", err->text);
    books->failing |= rc < 0;
    return rc == 0;
}

void books_aim(struct books *books)
{
    struct error err;
    for (int i = 0; i < LEDGER_COUNT; i++)
        books->unreachable[i] = !succeeded(books, ledger_aim(&books->ledgers[i], &err), &err);
}

void books_write(struct books *books, struct spool_batch *ret_note)
{
    struct note note = { books->next_serial };
    struct spool_key key;
    struct error err;
    memcpy(note.boot_id, books->boot_id, sizeof note.boot_id);
    for (int i = 0; i < LEDGER_COUNT; i++) {
        if (!books->unreachable[i])
            succeeded(books, ledger_write(&books->ledgers[i], &err), &err);
        note.marks[i] = books->ledgers[i].mark;
    }
    spool_key_init(&key, TABLE_WRITTEN);
    spool_batch_put(ret_note, &key, &note, sizeof note);
    ret_note->unsynced = true;
}

void books_sync(struct books *books, struct spool_batch *changes)
{
    struct error err;
    bool all = true;
    for (int i = 0; i < LEDGER_COUNT; i++)
        all &= !books->unreachable[i] && succeeded(books, ledger_sync(&books->ledgers[i], &err), &err);
    books->failing = !all;
    while (all && !books_are_synced(books)) {
        struct spool_key key = number_key(TABLE_ACCOUNTING, books->first_unsynced++);
        spool_batch_remove(changes, &key);
    }
}
