/* A segment is its head, a zone for each block, and sorted entries of a job number and a block. These bytes are cut
 * into pages that each end with a checksum, so damage is found without reading the whole. Numbers are in the
 * machine's order; another kind of machine sees a wrong signature, and makes the index again. */
#include "acct/segment.h"

#include "acct/seal.h"

#include <zlib.h>

#define SIGNATURE UINT64_C(0x3330584449544341) /* ACTIDX03; raise it when what counts as a record changes */
#define PAGE_PAYLOAD (SEGMENT_PAGE_BYTES - sizeof(uint32_t))
#define END_CHECK_BYTES 512
#define DAMAGED UINT32_MAX /* in the place of a block: the job has a damaged line */

struct segment_name {
    char text[32];
};

static struct segment_name name_of(uint32_t first, uint32_t blocks)
{
    struct segment_name name;
    snprintf(name.text, sizeof name.text, "%u+%u", first, blocks);
    return name;
}

/* A page of another segment, or of another generation, fails too. */
static uint32_t page_checksum(const char *page, const struct segment_place *place, uint64_t number)
{
    return (uint32_t)crc32(crc32((uint32_t)number + 1, (const Bytef *)place, sizeof *place), (const Bytef *)page,
                           PAGE_PAYLOAD);
}

/* UINT64_MAX if the file is shorter. */
static uint64_t end_checksum(const struct acct_input *input, struct segment_place place)
{
    Bytef end[END_CHECK_BYTES];
    off_t offset = (off_t)((uint64_t)(place.first + place.blocks) * ACCT_BLOCK_BYTES - sizeof end);
    return pread(input->fd, end, sizeof end, offset) == sizeof end ? crc32(0, end, sizeof end) : UINT64_MAX;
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
            if (checksum != page_checksum(segment->page, &segment->place, number))
                return false;
            segment->cached_page = number + 1;
        }
        out = mempcpy(out, segment->page + within, part);
        offset += part;
        size -= part;
    }
    return true;
}

int segment_open(struct segment *ret, int directory, const struct acct_input *input, struct segment_place place)
{
    const struct segment_head *head = &ret->head;
    ret->place = place;
    ret->cached_page = 0;
    ret->fd =
        openat(directory, name_of(place.first, place.blocks).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (ret->fd < 0)
        return -ENOENT;
    bool sound = read_at(ret, 0, &ret->head, sizeof ret->head) && head->signature == SIGNATURE &&
                 memcmp(&head->place, &place, sizeof place) == 0 && head->end_checksum == end_checksum(input, place);
    return sound ? 0 : -EBADMSG;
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
    if (block >= segment->place.blocks ||
        !read_at(segment, sizeof segment->head + block * sizeof zone, &zone, sizeof zone))
        return false;
    if (zone_may_match(&zone, bounds))
        ids_push(chosen, segment->place.first + block);
    return true;
}

static bool read_entry(struct segment *segment, uint64_t index, uint64_t *ret)
{
    return read_at(segment, sizeof segment->head + segment->place.blocks * sizeof(struct zone) + index * sizeof *ret,
                   ret, sizeof *ret);
}

static int choose_by_job(struct segment *segment, const struct acct_bounds *bounds, struct ids *chosen)
{
    uint64_t low = 0, high = segment->head.entries, entry;
    if (bounds->job < segment->head.least_job || bounds->job > segment->head.most_job)
        return 0;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (!read_entry(segment, middle, &entry))
            return -EBADMSG;
        if (entry >> 32 < bounds->job)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < segment->head.entries; low++) {
        if (!read_entry(segment, low, &entry))
            return -EBADMSG;
        if (entry >> 32 != bounds->job)
            break;
        if ((uint32_t)entry == DAMAGED)
            return -EILSEQ;
        if (!choose_block(segment, bounds, (uint32_t)entry, chosen))
            return -EBADMSG;
    }
    return 0;
}

int segment_choose(struct segment *segment, const struct acct_bounds *bounds, struct ids *chosen)
{
    uint32_t before = chosen->count;
    int rc = 0;
    if (bounds->has_job)
        rc = choose_by_job(segment, bounds, chosen);
    else if (zone_may_match(&segment->head.zone, bounds))
        for (uint32_t block = 0; rc == 0 && block < segment->place.blocks; block++)
            rc = choose_block(segment, bounds, block, chosen) ? 0 : -EBADMSG;
    if (rc < 0)
        chosen->count = before;
    return rc;
}

/* One thread reads a block, so these need no lock. */
struct block {
    struct zone zone;
    struct ids jobs, damaged_jobs;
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

static void note_damaged(uint32_t job, const struct acct_line *line, void *blocks)
{
    ids_push(&((struct block *)blocks)[acct_piece_of(line)].damaged_jobs, job);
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
    for (uint32_t i = 0; i < head->place.blocks; i++)
        count += blocks[i].jobs.count + blocks[i].damaged_jobs.count;
    uint64_t *entries = xreallocarray(NULL, count + 1, sizeof *entries), *next = entries;
    for (uint32_t i = 0; i < head->place.blocks; i++) {
        const struct zone *zone = &blocks[i].zone;
        widen(&head->zone.least_start, &head->zone.most_start, zone->least_start);
        widen(&head->zone.least_start, &head->zone.most_start, zone->most_start);
        widen(&head->zone.least_end, &head->zone.most_end, zone->least_end);
        widen(&head->zone.least_end, &head->zone.most_end, zone->most_end);
        head->zone.has_zero |= zone->has_zero;
        for (uint32_t j = 0; j < blocks[i].jobs.count; j++)
            *next++ = (uint64_t)blocks[i].jobs.items[j] << 32 | i;
        for (uint32_t j = 0; j < blocks[i].damaged_jobs.count; j++)
            *next++ = (uint64_t)blocks[i].damaged_jobs.items[j] << 32 | DAMAGED;
        ids_free(&blocks[i].jobs);
        ids_free(&blocks[i].damaged_jobs);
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
    const struct segment_place *place;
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
            uint32_t checksum = page_checksum(pager->page, pager->place, pager->number++);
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
    struct pager pager = { fdopen(fd, "w"), &head->place };
    if (!pager.file) {
        close(fd);
        return -1;
    }
    page_out(&pager, head, sizeof *head);
    for (uint32_t i = 0; i < head->place.blocks; i++)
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
    if (fd >= 0)
        index_file_share(fd, &input->facts);
    if (fd < 0 || write_pages(fd, head, blocks, entries) < 0 ||
        renameat(directory, temporary, directory, name_of(head->place.first, head->place.blocks).text) < 0) {
        rc = error_errno(err, "cannot write the index of %s", input->path);
        unlinkat(directory, temporary, 0);
    }
    return rc;
}

int segment_make(int directory, struct acct_input *input, struct segment_place place, const struct acct_scan *like,
                 struct error *err)
{
    AUTO(freep) struct block *blocks = xcalloc(place.blocks, sizeof *blocks);
    struct acct_scan scan = { .threads = like->threads,
                              .progress = like->progress,
                              .context = blocks,
                              .visit = note_record,
                              .visit_damaged = note_damaged };
    struct segment_head head = { SIGNATURE, place, end_checksum(input, place) };
    struct acct_plan plan = { .first = place.first, .end = place.first + place.blocks };
    int rc = acct_scan_plan(&scan, input, &plan, err);
    AUTO(freep) uint64_t *entries = list_entries(&head, blocks);
    head.damage = scan.damage;
    head.jobless = scan.jobless;
    if (rc == 0 && scan.damage.unfinished)
        rc = error_set(err, -EAGAIN, "%s is being written", input->path);
    return rc < 0 ? rc : publish(directory, input, &head, blocks, entries, err);
}
