#include "spool/salvage.h"

#include "base/file.h"
#include "base/log.h"
#include "spool/database.h"

#include <sys/wait.h>

#define RECOVERY_SECONDS 300

/* A page of Berkeley DB's B-tree, version 9, with checksums. */
enum { PAGE_LEAF = 5, PAGE_OVERFLOW = 7 };
enum { ITEM_BYTES = 1, ITEM_OVERFLOW = 3, ITEM_DELETED = 0x80 };
enum {
    AT_LOG_FILE = 0,
    AT_LOG_OFFSET = 4,
    AT_PREVIOUS = 12,
    AT_NEXT = 16,
    AT_ITEMS = 20,
    AT_USED = 22,
    AT_TYPE = 25,
    AT_BODY = 32
};
enum { ITEM_AT_TYPE = 2, ITEM_AT_BYTES = 3, ITEM_AT_PAGE = 4, ITEM_AT_SIZE = 8, OVERFLOW_ITEM_BYTES = 12 };

struct page {
    unsigned char bytes[SPOOL_PAGE_BYTES];
};

struct pages {
    int fd;
    uint64_t count;
};

static uint32_t u16_at(const struct page *page, size_t offset)
{
    uint16_t number;
    memcpy(&number, page->bytes + offset, sizeof number);
    return number;
}

static uint32_t u32_at(const struct page *page, size_t offset)
{
    uint32_t number;
    memcpy(&number, page->bytes + offset, sizeof number);
    return number;
}

static bool read_page(const struct pages *pages, uint64_t number, unsigned type, struct page *ret)
{
    *ret = (struct page){ 0 };
    return pread(pages->fd, ret, sizeof *ret, (off_t)(number * sizeof *ret)) > 0 && ret->bytes[AT_TYPE] == type;
}

/* As far as the chain goes; the checksum tells whether that is all. */
static void read_overflow(const struct pages *pages, uint32_t number, size_t size, struct buf *out)
{
    struct page page;
    for (uint64_t passed = 0; out->size < size && passed < pages->count; passed++, number = u32_at(&page, AT_NEXT)) {
        if (!read_page(pages, number, PAGE_OVERFLOW, &page))
            return;
        buf_append(out, page.bytes + AT_BODY, MIN(u16_at(&page, AT_USED), sizeof page - AT_BODY));
    }
}

/* Returns false for an item that is deleted. One that makes no sense comes out empty. */
static bool read_item(const struct pages *pages, const struct page *page, size_t index, struct buf *out)
{
    size_t at = u16_at(page, AT_BODY + index * sizeof(uint16_t));
    buf_resize(out, 0);
    if (at + ITEM_AT_BYTES > sizeof *page)
        return true;
    unsigned type = page->bytes[at + ITEM_AT_TYPE];
    if (type == ITEM_BYTES && at + ITEM_AT_BYTES + u16_at(page, at) <= sizeof *page)
        buf_append(out, page->bytes + at + ITEM_AT_BYTES, u16_at(page, at));
    if (type == ITEM_OVERFLOW && at + OVERFLOW_ITEM_BYTES <= sizeof *page)
        read_overflow(pages, u32_at(page, at + ITEM_AT_PAGE), u32_at(page, at + ITEM_AT_SIZE), out);
    return type != (ITEM_BYTES | ITEM_DELETED) && type != (ITEM_OVERFLOW | ITEM_DELETED);
}

/* After a crash the pages are of different ages, and two may hold one key. */
static void keep(struct salvage *salvage, const struct spool_key *key, const struct buf *value, uint64_t age)
{
    const struct salvaged *other = map_get_bytes(&salvage->records, key->bytes, key->size);
    bool sound = checksum_fits(key, value->data, value->size);
    if (other && (other->sound != sound ? other->sound : other->age > age))
        return;
    size_t size = sound ? value->size - CHECKSUM_BYTES : 0;
    struct salvaged *record = xmalloc(sizeof *record + key->size + size);
    *record = (struct salvaged){ age, sound, key->size, (uint32_t)size };
    memcpy(record->bytes, key->bytes, key->size);
    if (size)
        memcpy(record->bytes + key->size, value->data + CHECKSUM_BYTES, size);
    free(map_put_bytes(&salvage->records, key->bytes, key->size, record));
}

static int compare_keys(const void *a, const void *b)
{
    const struct spool_key *left = *(void *const *)a, *right = *(void *const *)b;
    int order = memcmp(left->bytes, right->bytes, MIN(left->size, right->size));
    return order ? order : (int)left->size - (int)right->size;
}

static void note_gap(const struct pages *pages, uint32_t neighbour, const struct spool_key *key, struct vec *out)
{
    struct page page;
    if (neighbour && key->size && !read_page(pages, neighbour, PAGE_LEAF, &page))
        vec_push(out, memcpy(xmalloc(sizeof *key), key, sizeof *key));
}

static void read_leaf(const struct pages *pages, const struct page *page, struct salvage *salvage)
{
    AUTO(buf_free) struct buf name = { 0 }, value = { 0 };
    size_t items = MIN(u16_at(page, AT_ITEMS), (sizeof *page - AT_BODY) / sizeof(uint16_t));
    struct spool_key key = { 0 };
    for (size_t i = 0; i + 1 < items; i += 2) {
        if (!read_item(pages, page, i, &name) || !read_item(pages, page, i + 1, &value) || name.size == 0 ||
            name.size > sizeof key.bytes)
            continue;
        bool is_first = key.size == 0;
        key.size = 0;
        spool_key_add(&key, name.data, name.size);
        if (is_first)
            note_gap(pages, u32_at(page, AT_PREVIOUS), &key, &salvage->gap_ends);
        if (*name.data == TABLE_TOTALS)
            salvage->has_totals |= totals_read(&key, value.data, value.size, &salvage->committed);
        else if (*name.data != TABLE_FORMAT)
            keep(salvage, &key, &value, (uint64_t)u32_at(page, AT_LOG_FILE) << 32 | u32_at(page, AT_LOG_OFFSET));
    }
    note_gap(pages, u32_at(page, AT_NEXT), &key, &salvage->gap_starts);
}

struct spool_key salvaged_key(const struct salvaged *record)
{
    struct spool_key key = { 0 };
    spool_key_add(&key, record->bytes, record->key_size);
    return key;
}

void salvage_each_gap(const struct salvage *salvage, gap_reader *reader, void *context)
{
    const struct vec *starts = &salvage->gap_starts, *ends = &salvage->gap_ends;
    for (uint32_t i = 0, k = 0; i < starts->count || k < ends->count;) {
        bool has_start =
            i < starts->count && (k == ends->count || compare_keys(starts->items + i, ends->items + k) < 0);
        const struct spool_key *start = has_start ? starts->items[i++] : NULL;
        reader(start, k < ends->count ? ends->items[k++] : NULL, context);
    }
}

static void sort_keys(struct vec *keys)
{
    if (keys->count)
        qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
}

int salvage_read(const char *directory, struct salvage *ret, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" SPOOL_FILE, directory);
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf value = { 0 };
    struct stat status;
    struct page page;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot read %s", path);
    struct pages pages = { fd, ((uint64_t)status.st_size + sizeof page - 1) / sizeof page };
    for (uint64_t number = 1; number < pages.count; number++)
        if (read_page(&pages, number, PAGE_LEAF, &page))
            read_leaf(&pages, &page, ret);
    sort_keys(&ret->gap_starts);
    sort_keys(&ret->gap_ends);
    MAP_EACH (struct salvaged, record, &ret->records) {
        struct spool_key key = salvaged_key(record);
        checksum_prepend(&key, record->bytes + key.size, record->data_size, &value);
        if (record->sound)
            totals_count(&ret->found, value.data, 1);
        else
            ret->damaged++;
    }
    return 0;
}

/* Berkeley DB is not made for damaged files, so it gets a process of its own. */
int salvage_recover(const char *directory, struct salvage *ret, struct error *err)
{
    pid_t child = fork();
    if (child == 0) {
        struct database database = { 0 };
        alarm(RECOVERY_SECONDS);
        log_open("/dev/null", "");
        database_open(directory, &database, err);
        _exit(database_close(&database, err) < 0);
    }
    if (child < 0 || waitpid(child, NULL, 0) < 0)
        return error_errno(err, "cannot start a process");
    return salvage_read(directory, ret, err);
}

bool salvage_adds_up(const struct salvage *salvage)
{
    return salvage->has_totals && salvage->found.records == salvage->committed.records &&
           salvage->found.sum == salvage->committed.sum;
}

void salvage_free(struct salvage *salvage)
{
    MAP_EACH (struct salvaged, record, &salvage->records)
        free(record);
    map_free(&salvage->records);
    EACH (struct spool_key, key, &salvage->gap_starts)
        free(key);
    EACH (struct spool_key, key, &salvage->gap_ends)
        free(key);
    vec_free(&salvage->gap_starts);
    vec_free(&salvage->gap_ends);
    *salvage = (struct salvage){ 0 };
}
