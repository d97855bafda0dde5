#include "observers/upkeep.h"

#include "acct/index.h"
#include "daemon/worker.h"
#include "shares/snapshot.h"
#include "wire/host_names.h"

struct indexed {
    char *path;
    struct stat seen; /* when the index was last brought up to date */
    uint64_t due_usec;
};

#define RETRY_USEC (600 * USEC_PER_SEC)
/* Each change by another program means reading the whole file again. That gets about a tenth of the time. */
#define REST_FACTOR 10
#define TICKS_BETWEEN_LOOKS 10 /* for what others have done to the files */

/* A file that tells commands a part of the configuration. */
struct published {
    void (*format)(const struct catalog *catalog, struct buf *out);
    char *path;
    struct buf content, written;
    bool failing;
};

/* Each worker has its members to itself while it has a chore. */
static struct upkeep {
    struct worker *publisher, *indexes;
    struct indexed files[2];
    struct published published[2];
    unsigned ticks_to_publish, ticks_to_index;
} upkeep;

static void update_index(struct indexed *file)
{
    struct stat now;
    struct error err;
    uint64_t start = monotonic_usec();
    if (start < file->due_usec || stat(file->path, &now) < 0 || now.st_size < (off_t)ACCT_INDEX_STEP_BYTES ||
        (now.st_ino == file->seen.st_ino && now.st_size == file->seen.st_size &&
         memcmp(&now.st_ctim, &file->seen.st_ctim, sizeof now.st_ctim) == 0))
        return;
    int rc = acct_index_update(file->path, 1, false, &err);
    file->due_usec = start + REST_FACTOR * (monotonic_usec() - start);
    if (rc == 0) {
        file->seen = now;
    } else if (rc != -EAGAIN) {
        log_warning("%s; qacct is slower until that is mended", err.text);
        file->due_usec = monotonic_usec() + RETRY_USEC;
    }
}

static void update_indexes(UNUSED void *chore)
{
    for (size_t i = 0; i < ARRAY_SIZE(upkeep.files); i++)
        update_index(&upkeep.files[i]);
}

static void write_published(void *chore)
{
    struct published *file = chore;
    if (file->content.size == file->written.size &&
        memcmp(file->content.data, file->written.data, file->written.size) == 0 && access(file->path, F_OK) == 0)
        return;
    bool failing = file_replace(AT_FDCWD, file->path, 0644, file->content.data, file->content.size) < 0;
    if (failing && !file->failing)
        log_warning("cannot write %s: %s", file->path, strerror(errno));
    file->failing = failing;
    file->written.size = 0;
    if (!failing)
        buf_append(&file->written, file->content.data, file->content.size);
}

static void publish(const struct master *master)
{
    for (struct published *file = upkeep.published; file < upkeep.published + ARRAY_SIZE(upkeep.published); file++) {
        file->content.size = 0;
        file->format(core_catalog(master->core), &file->content);
        worker_post(upkeep.publisher, write_published, NULL, file);
    }
}

void upkeep_observe(const struct core_event *event)
{
    if (event->kind == CORE_OBJECT_CHANGED)
        upkeep.ticks_to_publish = 0;
    else if (event->kind == CORE_RUN_ACCOUNTED)
        upkeep.ticks_to_index = 0;
}

static bool is_due(unsigned *ticks_left, const struct worker *worker)
{
    if ((*ticks_left && --*ticks_left) || worker_backlog(worker))
        return false;
    *ticks_left = TICKS_BETWEEN_LOOKS;
    return true;
}

void upkeep_tick(struct master *master)
{
    const struct cell *cell = &master->cell;
    if (!upkeep.indexes)
        upkeep = (struct upkeep){ .publisher = worker_new(master->loop),
                                  .indexes = worker_new(master->loop),
                                  .files = { { cell_path(cell, ACCOUNTING_FILE) },
                                             { cell_path(cell, ACCOUNTING_JSON_FILE) } },
                                  .published = { { snapshot_pack, cell_path(cell, SNAPSHOT_FILE) },
                                                 { host_names_format, cell_path(cell, HOST_NAMES_FILE) } } };
    if (is_due(&upkeep.ticks_to_index, upkeep.indexes))
        worker_post(upkeep.indexes, update_indexes, NULL, NULL);
    if (is_due(&upkeep.ticks_to_publish, upkeep.publisher))
        publish(master);
}

void upkeep_finish(const struct master *master)
{
    worker_finish(upkeep.publisher);
    publish(master);
    worker_finish(upkeep.publisher);
}
