/* The first pass notes a fingerprint of each classic record. The second takes those JSON records that have one, and a
 * third, if any is left, the classic ones. qmaster writes JSON first, so a record that is new by the second pass is
 * left out and never judged. A JSON record that differs, as after somebody has edited the classic file, is kept for the
 * third pass, where it only adds what that file lacks. */
#include "acct/joined.h"

#include "acct/index.h"
#include "base/clock.h"
#include "base/hash.h"

#include <pthread.h>

#define SHARDS 16384
#define MOST_STRAY_BYTES (32 * MIB)
#define SHARD_SECONDS 128
/* A host may report an end this late. What is older than all JSON by more is not in it. */
#define LATEST_REPORT_SECONDS (30 * 86400)
#define SETTLING_SECONDS 60 /* a later record may be in one file only because it is just being written */

/* An entry has 48 bits of a fingerprint, 6 of the number of the file that had it first, and a count of such records
 * that have yet to be visited. */
#define COUNT_MASK UINT64_C(0x3ff)
#define FILE_SHIFT 10
#define FILE_MASK UINT64_C(0xfc00)
#define KEY_MASK (~UINT64_C(0xffff))

struct shard {
    pthread_mutex_t lock;
    uint64_t *entries;
    uint32_t size, count;
    int64_t unmatched;
};

static uint64_t hash_field(uint64_t hash, const struct acct_line *line, enum acct_field field)
{
    return hash_bytes(hash, acct_field(line, field).data, acct_field(line, field).size);
}

static uint64_t hash_of_run(const struct acct_line *line)
{
    uint64_t hash = hash_number(0, (uint64_t)line->job << 32 | acct_count(line, ACCT_TASK_NUMBER));
    hash = hash_number(hash_number(hash, (uint64_t)line->start << 32 | line->end), acct_count(line, ACCT_FAILED));
    return acct_is_pe_task(line) ? hash_field(hash, line, ACCT_PE_TASKID) : hash;
}

static uint64_t fingerprint(const struct acct_line *line)
{
    static const enum acct_field payers[] = { ACCT_OWNER,      ACCT_GROUP,   ACCT_PROJECT,
                                              ACCT_DEPARTMENT, ACCT_ACCOUNT, ACCT_HOSTNAME };
    uint64_t hash = hash_number(hash_of_run(line), (uint64_t)line->submitted << 32 | acct_count(line, ACCT_WALLCLOCK));
    for (size_t i = 0; i < ARRAY_SIZE(payers); i++)
        hash = hash_field(hash, line, payers[i]);
    return hash;
}

static uint64_t key_of(uint64_t hash)
{
    return (hash & KEY_MASK) | (~KEY_MASK + 1); /* never 0, which is a free entry */
}

/* Neighbours in a file mostly share one, which then stays in the cache. */
static struct shard *shard_of(const struct acct_join *join, const struct acct_line *line)
{
    return &join->shards[acct_until(line) / SHARD_SECONDS % SHARDS];
}

/* Its entry, or the free one where it belongs. */
static uint64_t *find(const struct shard *shard, uint64_t key)
{
    uint32_t at = (uint32_t)((key >> 32) * shard->size >> 32);
    while (shard->entries[at] && (shard->entries[at] & KEY_MASK) != key)
        at = at + 1 == shard->size ? 0 : at + 1;
    return &shard->entries[at];
}

static void grow(struct shard *shard)
{
    AUTO(freep) uint64_t *old = shard->entries;
    uint32_t old_size = shard->size;
    shard->size += shard->size / 3 + 16;
    shard->entries = xcalloc(shard->size, sizeof *shard->entries);
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *find(shard, old[i] & KEY_MASK) = old[i];
}

/* Locks the shard, and returns the record's entry, which is 0 if it has none. */
static uint64_t *enter(struct shard *shard, uint64_t key)
{
    pthread_mutex_lock(&shard->lock);
    if (shard->count >= shard->size / 6 * 5)
        grow(shard);
    return find(shard, key);
}

enum sighting { SEEN_FIRST, SEEN_TO_WAIT, SEEN_IN_OTHER_FILE };

/* Equal records within one file each count. */
static enum sighting note(struct acct_join *join, const struct acct_line *line, uint32_t file, bool awaits_json)
{
    uint64_t key = key_of(fingerprint(line)), mark = (uint64_t)file << FILE_SHIFT & FILE_MASK;
    struct shard *shard = shard_of(join, line);
    uint64_t *entry = enter(shard, key);
    shard->count += *entry == 0;
    *entry = *entry ? *entry : key | mark;
    enum sighting sighting = (*entry & FILE_MASK) != mark                        ? SEEN_IN_OTHER_FILE
                             : awaits_json && (*entry & COUNT_MASK) < COUNT_MASK ? SEEN_TO_WAIT
                                                                                 : SEEN_FIRST;
    *entry += sighting == SEEN_TO_WAIT;
    shard->unmatched += sighting == SEEN_TO_WAIT;
    pthread_mutex_unlock(&shard->lock);
    return sighting;
}

/* Whether such a record has yet to be visited. If not, *ret_is_known says whether there was any. */
static bool take(struct acct_join *join, const struct acct_line *line, bool *ret_is_known)
{
    struct shard *shard = shard_of(join, line);
    uint64_t *entry = enter(shard, key_of(fingerprint(line)));
    bool waits = *entry & COUNT_MASK;
    *ret_is_known = *entry;
    *entry -= waits;
    shard->unmatched -= waits;
    pthread_mutex_unlock(&shard->lock);
    return waits;
}

bool acct_join_has(const struct acct_join *join, const struct acct_line *line)
{
    const struct shard *shard = shard_of(join, line);
    return shard->size && *find(shard, key_of(fingerprint(line)));
}

struct pass {
    struct acct_join *join;
    struct acct_scan own; /* the caller's, as it was */
    const struct acct_file *file;
    uint32_t file_number;
    pthread_mutex_t lock;
    struct map strays; /* lines of JSON, by hash_of_run() */
    size_t stray_bytes;
};

static bool is_within(const struct acct_bounds *bounds, const struct acct_line *line)
{
    return acct_until(line) >= bounds->least_end && (!bounds->most_start || acct_from(line) <= bounds->most_start);
}

static bool may_be_in_json(const struct pass *pass, const struct acct_line *line)
{
    return pass->file->is_joined && acct_until(line) >= pass->join->json_since;
}

static bool note_classic(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct pass *pass = context;
    if (!is_within(&pass->own.bounds, line))
        return false;
    bool awaits_json = may_be_in_json(pass, line);
    enum sighting sighting = awaits_json || pass->join->files->classic.count > 1
                                 ? note(pass->join, line, pass->file_number, awaits_json)
                                 : SEEN_FIRST;
    if (sighting == SEEN_FIRST)
        pass->own.visit(line, worker, pass->own.context);
    else if (sighting == SEEN_IN_OTHER_FILE)
        pass->join->copies++;
    return false;
}

static bool is_settled(const struct acct_join *join, const struct acct_line *line)
{
    return (uint64_t)acct_until(line) + SETTLING_SECONDS < join->began;
}

static void keep_stray(struct pass *pass, const struct acct_line *line)
{
    uint64_t key = hash_of_run(line);
    pthread_mutex_lock(&pass->lock);
    pass->join->only_in_json += is_settled(pass->join, line);
    if ((pass->stray_bytes += line->size) <= MOST_STRAY_BYTES)
        free(map_put_bytes(&pass->strays, &key, sizeof key,
                           memcpy(xcalloc(line->size + ACCT_LINE_PADDING, 1), line->text, line->size)));
    pthread_mutex_unlock(&pass->lock);
}

/* The caller frees it. */
static char *take_stray(struct pass *pass, const struct acct_line *line)
{
    uint64_t key = hash_of_run(line);
    if (!pass->stray_bytes)
        return NULL;
    pthread_mutex_lock(&pass->lock);
    char *text = map_remove_bytes(&pass->strays, &key, sizeof key);
    pass->join->only_in_json -= text && pass->join->only_in_json && is_settled(pass->join, line);
    pthread_mutex_unlock(&pass->lock);
    return text;
}

static bool take_json(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct pass *pass = context;
    if (!is_within(&pass->own.bounds, line) || acct_until(line) < pass->join->json_since)
        return false;
    bool is_known;
    if (take(pass->join, line, &is_known))
        pass->own.visit(line, worker, pass->own.context);
    else if (!is_known)
        keep_stray(pass, line);
    return false;
}

static bool take_classic(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct pass *pass = context;
    if (!is_within(&pass->own.bounds, line) || !may_be_in_json(pass, line) || !take(pass->join, line, &(bool){ 0 }))
        return false;
    AUTO(freep) char *stray = take_stray(pass, line);
    if (stray) {
        AUTO(acct_line_free) struct acct_line both = { .position = line->position };
        acct_line_parse(&both, stray, strlen(stray)); /* it has been before */
        acct_line_overlay(&both, line);
        pass->own.visit(&both, worker, pass->own.context);
    } else {
        pass->own.visit(line, worker, pass->own.context);
    }
    return false;
}

static int run_pass(struct pass *pass, const struct vec *files, acct_visitor *visit, struct error *err)
{
    struct acct_scan *scan = pass->join->scan;
    scan->visit = visit;
    EACH (struct acct_file, file, files) {
        if (visit == take_classic && !file->is_joined)
            continue;
        pass->file = file;
        pass->file_number++;
        scan->index = pass->own.index == INDEX_ALWAYS && !file->is_live ? INDEX_AS_NEEDED : pass->own.index;
        int rc = acct_scan_file(scan, file->path, err);
        if (rc < 0)
            return rc;
        if (visit != take_classic && !pass->join->is_quiet)
            acct_print_damage(&scan->damage, file->path, file->is_live);
        if (visit == note_classic)
            pass->join->damaged += scan->damage.count - (file->is_live && scan->damage.unfinished == 2);
    }
    return 0;
}

static bool has_unmatched(const struct acct_join *join)
{
    for (const struct shard *shard = join->shards; shard < join->shards + SHARDS; shard++)
        if (shard->unmatched)
            return true;
    return false;
}

int acct_join_run(struct acct_join *join, struct error *err)
{
    struct acct_scan *scan = join->scan;
    struct pass pass = { join, *scan, .lock = PTHREAD_MUTEX_INITIALIZER };
    join->began = (uint32_t)(now_usec() / USEC_PER_SEC);
    join->json_since = join->remembers ? join->began : UINT32_MAX;
    EACH (struct acct_file, file, &join->files->json)
        join->json_since = file->has_record ? MIN(join->json_since, file->first_end) : join->json_since;
    join->json_since -= MIN(join->json_since, LATEST_REPORT_SECONDS);
    join->shards = xcalloc(SHARDS, sizeof *join->shards);
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_init(&join->shards[i].lock, NULL);
    scan->context = &pass;
    int rc = run_pass(&pass, &join->files->classic, note_classic, err);
    if (rc == 0)
        rc = run_pass(&pass, &join->files->json, take_json, err);
    if (rc == 0 && has_unmatched(join))
        rc = run_pass(&pass, &join->files->classic, take_classic, err);
    MAP_EACH (char, stray, &pass.strays)
        free(stray);
    map_free(&pass.strays);
    scan->visit = pass.own.visit;
    scan->context = pass.own.context;
    scan->index = pass.own.index;
    return acct_files_check(join->files, err) < 0 ? -ESTALE : rc;
}

void acct_join_free(struct acct_join *join)
{
    for (size_t i = 0; join->shards && i < SHARDS; i++)
        free(join->shards[i].entries);
    free(join->shards);
}
