#include "observers/monitor.h"

#include "base/file.h"
#include "daemon/worker.h"
#include "sched/holdings.h"

#include <inttypes.h>

#define SLICE_BYTES (256 * KIB)
#define MOST_WAITING_BYTES (64 * MIB) /* for a disk that does not answer */

/* A section is made in slices, each when the one before it is written. */
struct monitor {
    struct master *master;
    struct worker *worker;
    char *path;
    struct buf waiting, writing; /* the second and `failing` belong to the worker while it is busy */
    bool busy, failing;
    bool listing;          /* the running jobs, host by host */
    char *last_host;       /* that was listed */
    uint64_t section_usec; /* when the present one began */
};

static void add_lines(struct monitor *monitor, const struct allocation *allocation, uint32_t task, const char *state)
{
    uint64_t start = allocation->start_usec / USEC_PER_SEC;
    uint64_t length = MIN((allocation->end_usec - allocation->start_usec) / USEC_PER_SEC, UINT32_MAX - start);
    AUTO(freep) char *head =
        xasprintf("%u:%u:%s:%" PRIu64 ":%" PRIu64, allocation->job->id, task, state, start, length);
    sched_describe_holdings(core_sched(monitor->master->core), allocation, head, &monitor->waiting);
}

/* The claims of an array are for its first waiting tasks. */
static void list_claims(struct monitor *monitor)
{
    AUTO(map_free) struct map last_tasks = { 0 };
    const struct vec *claims = sched_claims(core_sched(monitor->master->core));
    AUTO(freep) uint32_t *tasks = xcalloc(claims->count + 1, sizeof *tasks);
    for (uint32_t i = 0; i < claims->count; i++) {
        const struct allocation *claim = claims->items[i];
        const struct job *job = CONTAINER_OF(claim->job, struct job, sched);
        const uint32_t *last = map_remove_bytes(&last_tasks, &claim->job->id, sizeof claim->job->id);
        tasks[i] = taskset_first(&job->tasks, (struct range){ last ? *last + 1 : 1, RANGE_MAX, 1 }, 0, TASK_NOT_READY);
        map_put_bytes(&last_tasks, &claim->job->id, sizeof claim->job->id, &tasks[i]);
        if (tasks[i])
            add_lines(monitor, claim, tasks[i], "RESERVING");
    }
}

static void list_runs_of(struct monitor *monitor, const struct node *node)
{
    EACH (struct allocation, allocation, node_allocations(node)) {
        const struct run *run = allocation->owner;
        if (instance_node(allocation->shares[0].instance) == node && allocation->start_usec < monitor->section_usec)
            add_lines(monitor, allocation, run->record.task,
                      run->record.suspended || allocation->over_threshold ? "SUSPENDED" : "RUNNING");
    }
}

static void list_more(struct monitor *monitor)
{
    EACH (struct node, node, sched_nodes(core_sched(monitor->master->core))) {
        if (monitor->last_host && strcmp(node_name(node), monitor->last_host) <= 0)
            continue;
        list_runs_of(monitor, node);
        if (monitor->waiting.size >= SLICE_BYTES) {
            text_replace(&monitor->last_host, node_name(node));
            return;
        }
    }
    list_claims(monitor);
    free(TAKE(monitor->last_host));
    monitor->listing = false;
}

/* The file is opened each time, so it may be moved or removed. */
static void append(void *context)
{
    struct monitor *monitor = context;
    AUTO(closep) int fd = open(monitor->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    bool failing = fd < 0 || fd_write_all(fd, monitor->writing.data, monitor->writing.size) < 0;
    if (failing && !monitor->failing)
        log_warning("cannot write %s: %s", monitor->path, strerror(errno));
    monitor->failing = failing;
    buf_free(&monitor->writing);
}

static void on_written(void *context);

static void go_on(struct monitor *monitor)
{
    if (monitor->busy)
        return;
    if (monitor->listing && !monitor->master->stopping)
        list_more(monitor);
    if (monitor->waiting.size == 0)
        return;
    monitor->writing = monitor->waiting;
    monitor->waiting = (struct buf){ 0 };
    monitor->busy = true;
    worker_post(monitor->worker, append, on_written, monitor);
}

static void on_written(void *context)
{
    struct monitor *monitor = context;
    monitor->busy = false;
    go_on(monitor);
}

static struct monitor *monitor_of(struct master *master)
{
    if (!master->monitor) {
        master->monitor = xmalloc(sizeof *master->monitor);
        *master->monitor = (struct monitor){ master, worker_new(master->loop), cell_path(&master->cell, "schedule") };
    }
    return master->monitor;
}

/* As in Grid Engine, running jobs are listed only where reservations make them matter. */
void monitor_observe(struct master *master, const struct core_event *event)
{
    if ((event->kind != CORE_RUN_ORDERED && event->kind != CORE_INTERVAL_BEGAN) ||
        !core_sched_params(master->core)->monitor)
        return;
    struct monitor *monitor = monitor_of(master);
    if (monitor->waiting.size > MOST_WAITING_BYTES)
        return;
    if (event->kind == CORE_RUN_ORDERED) {
        add_lines(monitor, event->run->allocation, event->run->record.task, "STARTING");
    } else if (!monitor->listing && monitor->waiting.size < SLICE_BYTES) {
        buf_puts(&monitor->waiting, "::::::::\n");
        monitor->listing = sched_has_reservations(core_sched(master->core));
        monitor->section_usec = now_usec();
    }
    go_on(monitor);
}

void monitor_finish(struct master *master)
{
    if (master->monitor)
        worker_finish_within(master->monitor->worker, USEC_PER_SEC);
}
