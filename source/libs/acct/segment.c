/* A segment is its head, a zone for each block, and sorted entries of a job number and a block. These bytes are cut
 * into pages that each end with a checksum, so damage is found without reading the whole. Numbers are in the
 * machine's order; another kind of machine sees a wrong signature, and makes the index again. */
#include "acct/segment.h"

#include <zlib.h>

#define SIGNATURE UINT64_C(0x3130584449544341) /* ACTIDX01; raise it when what counts as a record changes */
#define PAGE_PAYLOAD (SEGMENT_PAGE_BYTES - sizeof(uint32_t))
#define END_CHECK_BYTES 512

struct segment_name {
    char text[32];
};

static struct segment_name name_of(uint32_t first, uint32_t blocks)
{
    struct segment_name name;
    snprintf(name.text, sizeof name.text, "%u+%u", first, blocks);
    return name;
}

static uint64_t nanoseconds(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static uint32_t page_checksum(const char *page, uint64_t number)
{
    return (uint32_t)crc32((uint32_t)number + 1, (const Bytef *)page, PAGE_PAYLOAD);
}

static int describe_file(const struct acct_input *input, uint32_t first, uint32_t blocks, struct segment_head *ret)
{
    const struct statx *facts = &input->facts;
    Bytef end[END_CHECK_BYTES];
    if (pread(input->fd, end, sizeof end, (off_t)((uint64_t)(first + blocks) * ACCT_BLOCK_BYTES - sizeof end)) !=
        sizeof end)
        return -EIO;
    *ret = (struct segment_head){ .signature = SIGNATURE,
                                  .first = first,
                                  .blocks = blocks,
                                  .inode = facts->stx_ino,
                                  .born_nsec = facts->stx_mask & STATX_BTIME ? nanoseconds(facts->stx_btime) : 0,
                                  .size = facts->stx_size,
                                  .modified_nsec = nanoseconds(facts->stx_mtime),
                                  .end_checksum = (uint32_t)crc32(0, end, sizeof end) };
    return 0;
}

static bool read_at(struct segment *segment, uint64_t offset, void *out, size_t size)
{
    while (size) {
        uint64_t number = offset / PAGE_PAYLOAD;
        size_t within = offset % PAGE_PAYLOAD, part = MIN(size, PAGE_PAYLOAD - within);
        if (segment->cached_page != number + 1) {
            uint32_t checksum;
            segment->cached_page = 0;
            if (pread(segment->fd, segment->page, SEGMENT_PAGE_BYTES, (off_t)(number * SEGMENT_PAGE_BYTES)) !=
                SEGMENT_PAGE_BYTES)
                return false;
            memcpy(&checksum, segment->page + PAGE_PAYLOAD, sizeof checksum);
            if (checksum != page_checksum(segment->page, number))
                return false;
            segment->cached_page = number + 1;
        }
        out = mempcpy(out, segment->page + within, part);
        offset += part;
        size -= part;
    }
    return true;
}

int segment_open(struct segment *ret, int directory, const struct acct_input *input, uint32_t first, uint32_t blocks)
{
    const struct segment_head *then = &ret->head;
    struct segment_head now;
    ret->cached_page = 0;
    ret->fd = openat(directory, name_of(first, blocks).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (ret->fd < 0)
        return -ENOENT;
    if (!read_at(ret, 0, &ret->head, sizeof ret->head) || then->signature != SIGNATURE || then->first != first ||
        then->blocks != blocks)
        return -EBADMSG;
    if (describe_file(input, first, blocks, &now) < 0)
        return -EIO;
    /* Since then the file may only have grown. Not every file system, or every client of one, knows its birth. */
    bool same = now.inode == then->inode && (now.born_nsec == then->born_nsec || !now.born_nsec || !then->born_nsec) &&
                now.end_checksum == then->end_checksum &&
                (now.size > then->size || (now.size == then->size && now.modified_nsec == then->modified_nsec));
    return same ? 0 : -ESTALE;
}

void segment_close(struct segment *segment)
{
    closep(&segment->fd);
    segment->fd = -1;
}

void segment_remove(int directory, uint32_t first, uint32_t blocks)
{
    unlinkat(directory, name_of(first, blocks).text, 0); /* one that stays only takes room */
}

static bool may_overlap(uint32_t least, uint32_t most, bool has_zero, uint32_t least_wanted, uint32_t most_wanted)
{
    return most >= least_wanted && (!most_wanted || least <= most_wanted || (has_zero && !least_wanted));
}

static bool zone_may_match(const struct zone *zone, const struct acct_bounds *bounds)
{
    bool has_zero = zone->has_zero && bounds->of_fields;
    return may_overlap(zone->least_start, zone->most_start, has_zero, bounds->least_start, bounds->most_start) &&
           may_overlap(zone->least_end, zone->most_end, has_zero, bounds->least_end, bounds->most_end);
}

static bool choose_block(struct segment *segment, const struct acct_bounds *bounds, uint32_t block, struct ids *chosen)
{
    struct zone zone;
    if (block >= segment->head.blocks ||
        !read_at(segment, sizeof segment->head + block * sizeof zone, &zone, sizeof zone))
        return false;
    if (zone_may_match(&zone, bounds))
        ids_push(chosen, segment->head.first + block);
    return true;
}

static bool read_entry(struct segment *segment, uint64_t index, uint64_t *ret)
{
    return read_at(segment, sizeof segment->head + segment->head.blocks * sizeof(struct zone) + index * sizeof *ret,
                   ret, sizeof *ret);
}

static bool choose_by_job(struct segment *segment, const struct acct_bounds *bounds, struct ids *chosen)
{
    uint64_t low = 0, high = segment->head.entries, entry;
    if (bounds->job < segment->head.least_job || bounds->job > segment->head.most_job)
        return true;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (!read_entry(segment, middle, &entry))
            return false;
        if (entry >> 32 < bounds->job)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < segment->head.entries; low++) {
        if (!read_entry(segment, low, &entry))
            return false;
        if (entry >> 32 != bounds->job)
            break;
        if (!choose_block(segment, bounds, (uint32_t)entry, chosen))
            return false;
    }
    return true;
}

int segment_choose(struct segment *segment, const struct acct_bounds *bounds, struct ids *chosen)
{
    uint32_t before = chosen->count;
    bool sound = true;
    if (!zone_may_match(&segment->head.zone, bounds))
        return 0;
    if (bounds->has_job)
        sound = choose_by_job(segment, bounds, chosen);
    for (uint32_t block = 0; !bounds->has_job && sound && block < segment->head.blocks; block++)
        sound = choose_block(segment, bounds, block, chosen);
    if (!sound)
        chosen->count = before;
    return sound ? 0 : -EBADMSG;
}

/* One thread reads a block, so these need no lock. */
struct block {
    struct zone zone;
    struct ids jobs;
    char gap[64]; /* keeps the neighbour out of this cache line */
};

static void widen(uint32_t *least, uint32_t *most, uint32_t time)
{
    if (time) {
        *least = *least ? MIN(*least, time) : time;
        *most = MAX(*most, time);
    }
}

static bool note_record(const struct acct_line *line, UNUSED struct acct_worker *worker, void *blocks)
{
    struct block *block = (struct block *)blocks + acct_piece_of(line);
    struct zone *zone = &block->zone;
    widen(&zone->least_start, &zone->most_start, acct_from(line));
    widen(&zone->least_end, &zone->most_end, acct_until(line));
    widen(&zone->least_end, &zone->most_end, line->end);
    zone->has_zero |= !line->start || !line->end;
    if (block->jobs.count == 0 || block->jobs.items[block->jobs.count - 1] != line->job)
        ids_push(&block->jobs, line->job);
    return false;
}

static int compare_entries(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Completes the head, and empties the blocks' lists of jobs. */
static uint64_t *list_entries(struct segment_head *head, struct block *blocks)
{
    size_t count = 0;
    for (uint32_t i = 0; i < head->blocks; i++)
        count += blocks[i].jobs.count;
    uint64_t *entries = xreallocarray(NULL, count + 1, sizeof *entries), *next = entries;
    for (uint32_t i = 0; i < head->blocks; i++) {
        const struct zone *zone = &blocks[i].zone;
        widen(&head->zone.least_start, &head->zone.most_start, zone->least_start);
        widen(&head->zone.least_start, &head->zone.most_start, zone->most_start);
        widen(&head->zone.least_end, &head->zone.most_end, zone->least_end);
        widen(&head->zone.least_end, &head->zone.most_end, zone->most_end);
        head->zone.has_zero |= zone->has_zero;
        for (uint32_t j = 0; j < blocks[i].jobs.count; j++)
            *next++ = (uint64_t)blocks[i].jobs.items[j] << 32 | i;
        ids_free(&blocks[i].jobs);
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++)
        if (head->entries == 0 || entries[i] != entries[head->entries - 1])
            entries[head->entries++] = entries[i];
    head->least_job = count ? (uint32_t)(entries[0] >> 32) : 0;
    head->most_job = count ? (uint32_t)(entries[head->entries - 1] >> 32) : 0;
    return entries;
}

struct pager {
    FILE *file;
    uint64_t number;
    size_t filled;
    char page[SEGMENT_PAGE_BYTES];
};

/* The file's error flag tells whether all was written. */
static void page_out(struct pager *pager, const void *data, size_t size)
{
    while (size) {
        size_t part = MIN(size, PAGE_PAYLOAD - pager->filled);
        memcpy(pager->page + pager->filled, data, part);
        data = (const char *)data + part;
        size -= part;
        if ((pager->filled += part) == PAGE_PAYLOAD) {
            uint32_t checksum = page_checksum(pager->page, pager->number++);
            memcpy(pager->page + PAGE_PAYLOAD, &checksum, sizeof checksum);
            fwrite(pager->page, SEGMENT_PAGE_BYTES, 1, pager->file);
            pager->filled = 0;
        }
    }
}

/* Closes the descriptor. */
static int write_pages(int fd, const struct segment_head *head, const struct block *blocks, const uint64_t *entries)
{
    static const char zeros[PAGE_PAYLOAD];
    struct pager pager = { .file = fdopen(fd, "w") };
    if (!pager.file) {
        close(fd);
        return -1;
    }
    page_out(&pager, head, sizeof *head);
    for (uint32_t i = 0; i < head->blocks; i++)
        page_out(&pager, &blocks[i].zone, sizeof blocks[i].zone);
    page_out(&pager, entries, head->entries * sizeof *entries);
    page_out(&pager, zeros, PAGE_PAYLOAD - pager.filled);
    bool failed = ferror(pager.file);
    return fclose(pager.file) != 0 || failed ? -1 : 0;
}

static int publish(int directory, const struct acct_input *input, const struct segment_head *head,
                   const struct block *blocks, const uint64_t *entries, struct error *err)
{
    uint64_t unique;
    random_fill(&unique, sizeof unique);
    AUTO(freep) char *temporary = xasprintf("new-%016" PRIx64, unique);
    int fd = openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), rc = 0;
    /* Whoever may read the file may read its index, whatever our umask. */
    if (fd >= 0 && (fchown(fd, (uid_t)-1, input->facts.stx_gid) == 0 || input->facts.stx_mode & S_IROTH))
        fchmod(fd, input->facts.stx_mode & 0644);
    if (fd < 0 || write_pages(fd, head, blocks, entries) < 0 ||
        renameat(directory, temporary, directory, name_of(head->first, head->blocks).text) < 0) {
        rc = error_errno(err, "cannot write the index of %s", input->path);
        unlinkat(directory, temporary, 0);
    }
    return rc;
}

int segment_make(int directory, struct acct_input *input, uint32_t first, uint32_t count, const struct acct_scan *like,
                 struct error *err)
{
    AUTO(freep) struct block *blocks = xcalloc(count, sizeof *blocks);
    struct acct_scan scan = {
        .threads = like->threads, .progress = like->progress, .context = blocks, .visit = note_record
    };
    struct segment_head head, after;
    if (describe_file(input, first, count, &head) < 0)
        return error_set(err, -EIO, "cannot read %s", input->path);
    int rc = acct_scan_plan(&scan, input, &(struct acct_plan){ .first = first, .end = first + count }, err);
    AUTO(freep) uint64_t *entries = list_entries(&head, blocks);
    head.damage = scan.damage;
    if (rc == 0 && (scan.damage.unfinished || describe_file(input, first, count, &after) < 0 ||
                    after.end_checksum != head.end_checksum))
        rc = error_set(err, -EAGAIN, "%s is being written", input->path);
    return rc < 0 ? rc : publish(directory, input, &head, blocks, entries, err);
}
