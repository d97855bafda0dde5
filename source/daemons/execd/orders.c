#include "orders.h"

#include "base/file.h"
#include "launch.h"
#include "marks.h"
#include "model/program.h"
#include "shepherds.h"
#include "spool.h"
#include "watch.h"

/* The runs of a task have the same TMPDIR and scope, so an order waits until the earlier run has ended. */
struct held_order {
    struct task *task;
    struct launch launch;
    struct buf script;
};

int orders_mend_spool(struct execd *execd, struct error *err)
{
    int rc = spool_mend(execd, err);
    if (rc != 0)
        nurseries_stop(execd);
    return rc;
}

static int make_directory(struct execd *execd, struct launch *launch, struct error *err)
{
    const struct run_order *order = &launch->order;
    AUTO(freep) char *name = order->role == ROLE_TASK ? xasprintf("%u.%u-%u", order->job, order->task, order->number)
                                                      : xasprintf("%u.%u", order->job, order->task);
    if (orders_mend_spool(execd, err) < 0)
        return -EIO;
    int rc = map_get(&execd->directories, name) ? -EEXIST : run_directory_make(execd, name) < 0 ? -errno : 0;
    if (rc == -EEXIST) { /* an earlier run of the task has it */
        free(name);
        name = xasprintf("%u.%u%c%" PRIu64, order->job, order->task, order->role == ROLE_TASK ? '-' : '.', order->id);
        rc = run_directory_make(execd, name) < 0 ? -errno : 0;
    }
    if (rc < 0)
        return error_set(err, rc, "cannot make %s/active_jobs/%s: %s", execd->directory, name, strerror(-rc));
    strv_push_owned(&launch->variables, xasprintf("SGE_JOB_SPOOL_DIR=%s/active_jobs/%s", execd->directory, name));
    launch->name = TAKE(name);
    return 0;
}

static int write_files(struct task *task, struct launch *launch, const char *script, size_t script_size,
                       struct error *err)
{
    struct execd *execd = task->execd;
    AUTO(buf_free) struct buf packed = { 0 };
    if (make_directory(execd, launch, err) < 0)
        return -EIO;
    task_occupy(task, launch);
    launch->script_path = script_size ? spool_script_path(execd, task->job) : NULL;
    bool shared = counter_get(&execd->scripts, task->job) > 1 && script_size &&
                  faccessat(AT_FDCWD, launch->script_path, F_OK, AT_EACCESS) == 0;
    if (script_size && !shared && spool_write_script(execd, launch->script_path, script, script_size, err) < 0)
        return -EIO;
    AUTO(freep) char *path = task_path(task, SHEPHERD_LAUNCH);
    object_pack(&launch_type, launch, &packed);
    if (file_write(execd->active_jobs, path, 0600, packed.data, packed.size) < 0)
        return error_errno(err, "cannot write %s/active_jobs/%s", execd->directory, path);
    return 0;
}

static int make_mark(struct task *task, const struct launch *launch, struct error *err)
{
    closep(&task->mark);
    task->mark = marks_create(task->execd, launch, &(struct mark){ .letters = task->letters }, err);
    return task->mark;
}

/* The mark keeps it listed. Without one, at least the next execd must not begin it. */
static void refuse(struct task *task, const struct launch *launch, enum failure failed, enum blame blame,
                   const char *reason)
{
    AUTO(freep) char *path = task->name ? task_path(task, SHEPHERD_LAUNCH) : NULL;
    if (make_mark(task, launch, &(struct error){ 0 }) < 0 && path)
        unlinkat(task->execd->active_jobs, path, 0);
    task_fail(task, failed, blame, reason);
}

static const struct task *find_holder(const struct execd *execd, uint64_t run)
{
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->run == run && task->role != ROLE_TASK && task->name && !task->finished)
            return task;
    return NULL;
}

/* Returns as launch_prepare() does. */
static int prepare(struct execd *execd, struct launch *launch, struct error *err)
{
    if (launch->order.role != ROLE_TASK)
        return launch_prepare(execd, NULL, launch, err);
    const struct task *holder = find_holder(execd, launch->order.run);
    if (!holder)
        return error_set(err, -ESRCH, "its job has ended on this host");
    launch->holder = xstrdup(holder->name);
    launch->holder_id = holder->report.id;
    launch->marks = xstrdup(execd->marks_directory);
    return launch_prepare(execd, &holder->cpus, launch, err);
}

/* A leader needs no port, but its tasks will. */
static int check_ports(const struct execd *execd, const struct run_order *order, struct error *err)
{
    if (order->role != ROLE_LEADER || !order->tight || !execd->config->port_range)
        return 0;
    AUTO(closep) int fd = shepherd_listen_for_qrsh(execd, &(uint32_t){ 0 }, err);
    return MIN(fd, 0);
}

static void start(struct task *task, struct launch *launch, const char *script, size_t script_size)
{
    struct execd *execd = task->execd;
    struct error err;
    task->launched_usec = monotonic_usec();
    task->ready = task->role == ROLE_MASTER;
    task_say_ready(task);
    int wants_port = prepare(execd, launch, &err);
    if (wants_port < 0) {
        refuse(task, launch, FAILED_TO_OPEN_FILE, wants_port == -EINVAL ? BLAME_JOB : BLAME_JOB_ON_HOST, err.text);
        return;
    }
    AUTO(closep) int streams = wants_port ? shepherd_listen_for_qrsh(execd, &launch->port, &err) : -1;
    if ((wants_port && streams < 0) || check_ports(execd, &launch->order, &err) < 0) {
        refuse(task, launch, FAILED_BEFORE_JOB, BLAME_JOB_ON_HOST, err.text);
        return;
    }
    if (launch->port) {
        AUTO(freep) char *directory = cell_run_directory(&execd->cell);
        launch->program_file = program_file(directory, launch->port);
    }
    if (write_files(task, launch, script, script_size, &err) < 0 || make_mark(task, launch, &err) < 0 ||
        watch_spawn(task, streams, &err) < 0) {
        refuse(task, launch, FAILED_BEFORE_JOB, BLAME_HOST, err.text);
    } else if (task->role == ROLE_TASK) { /* it cannot move, so its qrsh may as well be on its way */
        task->report.port = task->port;
        execd_send(execd, MSG_LISTENING, &task->report);
    }
}

static void hold(struct task *task, struct launch *launch, const char *script, size_t script_size)
{
    struct error err;
    if (make_mark(task, launch, &err) < 0) {
        task_fail(task, FAILED_BEFORE_JOB, BLAME_HOST, err.text);
        return;
    }
    struct held_order *held = xmalloc(sizeof *held);
    *held = (struct held_order){ task, *launch };
    *launch = (struct launch){ 0 };
    buf_append(&held->script, script, script_size);
    vec_push(&task->execd->held, held);
}

void orders_take(struct execd *execd, struct run_order *order, const char *script, size_t script_size)
{
    if (map_get_bytes(&execd->tasks, &order->id, sizeof order->id))
        return;
    AUTO(launch_clear) struct launch launch = { .order = *order,
                                                .host = xstrdup(execd->cell.host),
                                                .incarnation = xstrdup(execd->incarnation),
                                                .handshake = true,
                                                .attachable = true };
    *order = (struct run_order){ 0 };
    struct task *task = task_new(execd, &launch);
    if (task->role != ROLE_TASK && counter_get(&execd->busy, task->label))
        hold(task, &launch, script, script_size);
    else
        start(task, &launch, script, script_size);
}

void orders_review(struct execd *execd)
{
    for (uint32_t i = 0; i < execd->held.count;) {
        struct held_order *held = execd->held.items[i];
        bool is_ended = held->task->wish == WISH_TERMINATE;
        if (!is_ended && counter_get(&execd->busy, held->task->label)) {
            i++;
            continue;
        }
        vec_remove_at(&execd->held, i);
        if (is_ended)
            task_fail(held->task, FAILED_AFTER_JOB, BLAME_BY_STAGE, "it was ended before it began");
        else
            start(held->task, &held->launch, held->script.data, held->script.size);
        launch_clear(&held->launch);
        buf_free(&held->script);
        free(held);
    }
}
