#include "observers/capacity.h"

#include "acct/capacity.h"
#include "base/file.h"
#include "daemon/worker.h"
#include "sched/describe.h"

/* Hosts report their processors and their memory without an event. */
#define TICKS_BETWEEN_LOOKS 60

struct present {
    char *host, *text;
    bool has_reported;
};

/* The worker has the members from `time` on to itself while it has a chore. */
struct capacity_log {
    struct worker *worker;
    unsigned ticks_left;
    char *path;

    uint32_t time;
    struct map present; /* by host */
    struct capacity written;
    bool is_read, is_failing;
};

void capacity_observe(struct master *master, const struct core_event *event)
{
    enum kind kind = event->kind == CORE_OBJECT_CHANGED ? event->object_kind : KIND_NONE;
    if (master->capacity && (kind == KIND_HOST || kind == KIND_QUEUE || kind == KIND_HOSTGROUP || kind == KIND_COMPLEX))
        master->capacity->ticks_left = 0;
}

static const char *queues_in(const char *text)
{
    const char *at = strchrnul(text, '@');
    while (*at && at > text && *at != ' ')
        at--;
    return at;
}

/* After a restart, a host has what it had until it says otherwise. */
static void note_change(struct capacity_log *log, const struct present *now, struct buf *out)
{
    const struct capacity_line *last = capacity_at(&log->written, now->host, UINT32_MAX);
    if (streq(last ? last->text : "", now->text) ||
        (last && !now->has_reported && streq(queues_in(last->text), queues_in(now->text))))
        return;
    buf_printf(out, "%u %s%s\n", log->time, now->host, now->text);
    capacity_add(&log->written, log->time, now->host, now->text);
}

/* Half a line from a crash is cut off, and so is said again. */
static int append(const char *path, const struct buf *lines, struct error *err)
{
    AUTO(closep) int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    off_t end = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    for (char last; end > 0 && pread(fd, &last, 1, end - 1) == 1 && last != '\n';)
        end--;
    if (end < 0 || ftruncate(fd, end) < 0 || (end == 0 && fchmod(fd, 0644) < 0) ||
        fd_write_all(fd, lines->data, lines->size) < 0 || fdatasync(fd) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

static void write_changes(void *chore)
{
    struct capacity_log *log = chore;
    AUTO(buf_free) struct buf lines = { 0 };
    struct error err;
    int rc = 0;
    if (!log->is_read || access(log->path, F_OK) < 0) {
        capacity_free(&log->written);
        rc = capacity_read(log->path, &log->written, &err);
    }
    MAP_EACH (struct host_capacity, host, &log->written.hosts)
        if (!map_get(&log->present, host->name))
            note_change(log, &(struct present){ host->name, "", true }, &lines);
    MAP_EACH (struct present, now, &log->present) {
        note_change(log, now, &lines);
        free(now->host);
        free(now->text);
        free(now);
    }
    map_free(&log->present);
    if (rc == 0 && lines.size)
        rc = append(log->path, &lines, &err);
    if (rc < 0 && !log->is_failing)
        log_warning("%s; reports of utilisation may be wrong for this time", err.text);
    log->is_failing = rc < 0;
    log->is_read = rc == 0;
}

static void describe(struct capacity_log *log, const struct sched *sched, const struct node *node)
{
    struct buf text = { 0 };
    struct present *now = xmalloc(sizeof *now);
    sched_describe_capacity(sched, node, &text);
    *now =
        (struct present){ xstrdup(node ? node_name(node) : GLOBAL), buf_take(&text), !node || node_load(node)->count };
    map_put(&log->present, now->host, now);
}

void capacity_tick(struct master *master)
{
    struct capacity_log *log = master->capacity;
    if (!log) {
        log = master->capacity = xmalloc(sizeof *log);
        *log = (struct capacity_log){ worker_new(master->loop), .path = cell_path(&master->cell, CAPACITY_FILE) };
    }
    if (log->ticks_left)
        log->ticks_left--;
    if (log->ticks_left || worker_backlog(log->worker))
        return;
    struct sched *sched = core_sched(master->core);
    EACH (struct node, node, sched_nodes(sched))
        describe(log, sched, node);
    describe(log, sched, NULL);
    log->time = (uint32_t)(now_usec() / USEC_PER_SEC);
    log->ticks_left = TICKS_BETWEEN_LOOKS;
    worker_post(log->worker, write_changes, NULL, log);
}
