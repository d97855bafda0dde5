/* The runs on this host. Each has a directory in active_jobs, which is all that a new execd needs to take it over. */
#include "base/file.h"
#include "daemon/tracking.h"
#include "execd.h"
#include "model/checkpoint.h"
#include "model/program.h"

#include <poll.h>
#include <sys/wait.h>

#define MOST_LAUNCH_BYTES (2 * FRAME_MOST_BODY_BYTES)
#define MAILED_SUSPENSION "suspended" /* in the directory of a run, for the next execd */

struct task {
    struct execd *execd;
    char *name; /* of its directory; NULL if that could not be made */
    char *job;  /* the number, as its script is called */
    uint32_t tracking_gid, wish;
    uint64_t launched_usec; /* 0 if it was adopted */
    pid_t shepherd;         /* 0 if it is not our child */
    struct event *control;  /* on the connection to the shepherd, while that lives */
    bool finished, replaced, before_reboot, scoped, moves_at_shutdown;
    uint64_t holds;        /* the run whose master or leader this is; 0 for a task of qrsh -inherit */
    struct ids cpus;       /* of the cores that it holds */
    struct vec map_grants; /* that it holds */
    struct run_report report;
    struct mail_topic topic; /* its spec is NULL for a job that wants no mail */
};

static char *path_in(const struct task *task, const char *file)
{
    return xasprintf("%s/%s", task->name, file);
}

static bool moves_at_shutdown(const struct run_order *order, const struct job_spec *spec)
{
    AUTO(checkpoint_clear) struct checkpoint checkpoint = { 0 };
    return order->checkpoint.size &&
           object_unpack(&checkpoint_type, &checkpoint, order->checkpoint.data, order->checkpoint.size,
                         &(struct error){ 0 }) == 0 &&
           strchr(checkpoint_occasions(&checkpoint, spec), 's');
}

static struct task *task_new(struct execd *execd, const struct launch *launch)
{
    const struct run_order *order = &launch->order;
    AUTO(job_spec_freep) struct job_spec *spec = object_new(&job_spec_type);
    struct task *task = xmalloc(sizeof *task);
    *task = (struct task){ .execd = execd,
                           .job = xasprintf("%u", order->job),

                           .tracking_gid = launch->tracking_gid,
                           .report = { .id = order->id, .port = launch->port },
                           .holds = order->role == ROLE_TASK ? 0 : order->run,
                           .scoped = launch->slice != NULL,
                           .before_reboot = !streq(launch->incarnation, execd->incarnation) };
    map_put_bytes(&execd->tasks, &order->id, sizeof order->id, task);
    map_put_bytes(&execd->gids, &task->tracking_gid, sizeof task->tracking_gid, task);
    tracking_mark(execd->tracking, task->tracking_gid, true);
    counter_add(&execd->scripts, task->job, 1);
    ids_extend(&task->cpus, &launch->granted_cpus);
    binding_mark(execd, &task->cpus, true);
    EACH (struct map_grant, grant, &order->map_grants)
        if (task->holds && (grant->global || streq(grant->host, launch->host)))
            vec_push(&task->map_grants, object_copy(&map_grant_type, grant));
    if (order->role != ROLE_MASTER || !order->grants.count ||
        object_unpack(&job_spec_type, spec, order->spec.data, order->spec.size, &(struct error){ 0 }) < 0)
        return task;
    task->moves_at_shutdown = moves_at_shutdown(order, spec);
    if (spec->mail_events)
        task->topic = (struct mail_topic){ TAKE(spec), order->job, order->array_step ? order->task : 0,
                                           xstrdup(((struct grant *)order->grants.items[0])->queue), execd->cell.host };
    return task;
}

static char *script_path(const struct execd *execd, const char *job)
{
    return xasprintf("%s/job_scripts/%s", execd->directory, job);
}

static bool is_kept(const struct task *task)
{
    enum keep_active keep = task->execd->config->execd.keep_active;
    return keep == KEEP_ALWAYS || (keep == KEEP_ON_ERROR && (task->report.failed || task->report.exit_status));
}

/* A directory without `config` is no run. So that goes first, and the rest is only tidying. */
static void remove_files(struct task *task)
{
    struct execd *execd = task->execd;
    AUTO(freep) char *config = path_in(task, SHEPHERD_CONFIG), *kept = path_in(task, SHEPHERD_CONFIG ".done");
    bool keep = is_kept(task);
    if ((keep ? renameat(execd->active_jobs, config, execd->active_jobs, kept)
              : unlinkat(execd->active_jobs, config, 0)) < 0 &&
        errno != ENOENT)
        log_error("cannot remove active_jobs/%s: %s", config, strerror(errno));
    if (!keep && run_directory_remove(execd, task->name) < 0)
        log_error("cannot remove active_jobs/%s: %s", task->name, strerror(errno));
}

static void forget(struct task *task)
{
    struct execd *execd = task->execd;
    AUTO(freep) char *script = script_path(execd, task->job);
    if (task->name)
        remove_files(task);
    counter_add(&execd->scripts, task->job, -1);
    if (counter_get(&execd->scripts, task->job) == 0 && !is_kept(task))
        unlink(script); /* a binary job has none */
    map_remove_bytes(&execd->tasks, &task->report.id, sizeof task->report.id);
    map_remove_bytes(&execd->gids, &task->tracking_gid, sizeof task->tracking_gid);
    tracking_mark(execd->tracking, task->tracking_gid, false);
    object_free(&job_spec_type, (void *)task->topic.spec);
    free((void *)task->topic.queue);
    EACH (struct map_grant, grant, &task->map_grants)
        object_free(&map_grant_type, grant);
    vec_free(&task->map_grants);
    run_report_clear(&task->report);
    free(task->name);
    free(task->job);

    free(task);
}

static void finish(struct task *task)
{
    task->finished = true;
    binding_mark(task->execd, &task->cpus, false);
    ids_free(&task->cpus);
    link_send(task->execd, MSG_RESULT, &task->report);
}

static void fail(struct task *task, enum failure failed, const struct error *err)
{
    log_error("job %s: %s", task->job, err->text);
    task->report.failed = failed;
    text_replace(&task->report.reason, err->text);
    finish(task);
}

static bool read_result(struct task *task)
{
    AUTO(freep) char *path = path_in(task, SHEPHERD_RESULT);
    AUTO(buf_free) struct buf packed = { 0 };
    AUTO(run_report_clear) struct run_report report = { 0 };
    if (file_read(task->execd->active_jobs, path, MIB, &packed) < 0 ||
        object_unpack(&run_report_type, &report, packed.data, packed.size, &(struct error){ 0 }) < 0 ||
        report.id != task->report.id)
        return false;
    run_report_clear(&task->report);
    task->report = report;
    report = (struct run_report){ 0 };
    return true;
}

static int spawn_shepherd(struct task *task, int streams, struct error *err);

/* Without a result, a second shepherd takes over: it starts the job if the first never did, and else cleans up. */
static void after_shepherd(struct task *task)
{
    struct error err;
    if (read_result(task)) {
        owner_remember(task->execd, task->launched_usec, &task->report.owner);
        finish(task);
    } else if (task->replaced) {
        error_format(&err, 1, "its shepherd ended without a result");
        fail(task, FAILED_NO_EXIT_STATUS, &err);
    } else {
        task->replaced = true;
        if (spawn_shepherd(task, -1, &err) < 0)
            fail(task, FAILED_NO_EXIT_STATUS, &err);
    }
}

static void on_shepherd(evutil_socket_t fd, UNUSED short what, void *context)
{
    struct task *task = context;
    char packed[KIB];
    ssize_t size = recv(fd, packed, sizeof packed, 0);
    if (size > 0) {
        struct usage usage = { 0 };
        if (object_unpack(&usage_type, &usage, packed, (size_t)size, &(struct error){ 0 }) == 0)
            task->report.usage = usage;
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        event_free(TAKE(task->control));
        close(fd);
        while (task->shepherd && waitpid(task->shepherd, NULL, 0) < 0 && errno == EINTR)
            continue;
        task->shepherd = 0;
        after_shepherd(task);
    }
}

static void tell_shepherd(const struct task *task, char byte)
{
    if (task->control) /* a failure means that the shepherd is gone, which on_shepherd() will see */
        send(event_get_fd(task->control), &byte, 1, MSG_NOSIGNAL);
}

static void watch_shepherd(struct task *task, int fd)
{
    task->control = event_new(task->execd->loop, fd, EV_READ | EV_PERSIST, on_shepherd, task);
    if (!task->control || event_add(task->control, NULL) < 0)
        abort(); /* out of memory; the next execd takes over */
}

static int spawn_shepherd(struct task *task, int streams, struct error *err)
{
    struct shepherd_call call = { task->name,   task->job,      task->before_reboot ? SHEPHERD_AFTER_REBOOT : NULL,
                                  task->scoped, task->replaced, streams };
    int connection = shepherd_spawn(task->execd, &call, &task->shepherd, err);
    if (connection < 0)
        return connection;
    watch_shepherd(task, connection);
    if (task->wish != WISH_RUN)
        tell_shepherd(task, (char)task->wish);
    return 0;
}

static int write_files(struct task *task, struct launch *launch, const char *script, size_t script_size,
                       struct error *err)
{
    struct execd *execd = task->execd;
    const struct run_order *order = &launch->order;
    AUTO(buf_free) struct buf packed = { 0 };
    AUTO(freep) char *name = order->role == ROLE_TASK ? xasprintf("%u.%u-%u", order->job, order->task, order->number)
                                                      : xasprintf("%u.%u", order->job, order->task);
    int made = run_directory_make(execd, name);
    if (made < 0 && errno == EEXIST) { /* an earlier run of the task has it */
        free(name);
        name = xasprintf("%u.%u.%" PRIu64, order->job, order->task, order->id);
        made = run_directory_make(execd, name);
    }
    if (made < 0)
        return error_errno(err, "cannot make %s/active_jobs/%s", execd->directory, name);
    task->name = TAKE(name);
    strv_push_owned(&launch->variables, xasprintf("SGE_JOB_SPOOL_DIR=%s/active_jobs/%s", execd->directory, task->name));

    launch->script_path = script_size ? script_path(execd, task->job) : NULL;
    bool shared = counter_get(&execd->scripts, task->job) > 1 && script_size &&
                  faccessat(AT_FDCWD, launch->script_path, F_OK, AT_EACCESS) == 0;
    if (script_size && !shared && file_replace(AT_FDCWD, launch->script_path, 0700, script, script_size) < 0)
        return error_errno(err, "cannot write %s", launch->script_path);
    AUTO(freep) char *config = path_in(task, SHEPHERD_CONFIG);
    object_pack(&launch_type, launch, &packed);
    if (file_write(execd->active_jobs, config, 0600, packed.data, packed.size) < 0)
        return error_errno(err, "cannot write %s/active_jobs/%s", execd->directory, config);
    return 0;
}

static const struct task *find_holder(const struct execd *execd, const struct run_order *order)
{
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->holds == order->run && !task->finished)
            return task;
    return NULL;
}

void task_start(struct execd *execd, struct run_order *order, const char *script, size_t script_size)
{
    if (map_get_bytes(&execd->tasks, &order->id, sizeof order->id))
        return;
    bool is_task = order->role == ROLE_TASK;
    const struct task *holder = is_task ? find_holder(execd, order) : NULL;
    AUTO(launch_clear) struct launch launch = { .order = *order, .holder = holder ? xstrdup(holder->name) : NULL };
    struct error err;
    *order = (struct run_order){ 0 };
    int wants_port = launch_prepare(execd, holder ? &holder->cpus : is_task ? &(struct ids){ 0 } : NULL, &launch, &err);
    if (is_task && !holder)
        wants_port = error_set(&err, -ESRCH, "its job has ended on this host");
    AUTO(closep) int streams = wants_port > 0 ? shepherd_listen_for_qrsh(execd, &launch.port, &err) : -1;
    if (launch.port) {
        AUTO(freep) char *directory = cell_run_directory(&execd->cell);
        launch.program_file = program_file(directory, launch.port);
    }
    struct task *task = task_new(execd, &launch);
    task->launched_usec = monotonic_usec();
    if (wants_port < 0 || (wants_port && streams < 0)) {
        fail(task, FAILED_TO_OPEN_FILE, &err); /* the job's fault, not the queue's */
    } else if (write_files(task, &launch, script, script_size, &err) < 0 || spawn_shepherd(task, streams, &err) < 0) {
        fail(task, FAILED_BEFORE_JOB, &err);
    } else {
        if (launch.port)
            link_send(execd, MSG_LISTENING, &task->report);
        if (task->topic.spec)
            mail_job_started(execd->mailbox, execd->config, &task->topic);
    }
}

static void mail_suspension(const struct task *task, bool suspended)
{
    struct execd *execd = task->execd;
    AUTO(freep) char *mark = path_in(task, MAILED_SUSPENSION);
    mail_job_suspended(execd->mailbox, execd->config, &task->topic, suspended);
    if ((suspended ? file_write(execd->active_jobs, mark, 0644, "", 0) : unlinkat(execd->active_jobs, mark, 0)) < 0)
        log_warning("cannot change active_jobs/%s: %s", mark, strerror(errno));
}

void task_control(struct execd *execd, const struct run_control *control)
{
    struct task *task = map_get_bytes(&execd->tasks, &control->id, sizeof control->id);
    if (!task || task->finished != (control->wish == WISH_FORGET))
        return;
    if (task->finished) { /* the mail goes only now, so that a restart does not send it twice */
        if (task->topic.spec)
            mail_job_ended(execd->mailbox, execd->config, &task->topic, &task->report);
        forget(task);
        return;
    }
    if (task->topic.spec && control->wish != task->wish && control->wish <= WISH_SUSPEND)
        mail_suspension(task, control->wish == WISH_SUSPEND);
    task->wish = control->wish;
    tell_shepherd(task, (char)task->wish);
}

void tasks_terminate_all(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks) {
        if (!task->moves_at_shutdown)
            tell_shepherd(task, EXECD_STOPS);
        task_control(execd,
                     &(struct run_control){ task->report.id, task->moves_at_shutdown ? WISH_MIGRATE : WISH_TERMINATE });
    }
}

void tasks_migrate(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->moves_at_shutdown)
            task_control(execd, &(struct run_control){ task->report.id, WISH_MIGRATE });
}

void tasks_await_terminated(struct execd *execd)
{
    uint64_t end = monotonic_usec() + 10 * USEC_PER_SEC;
    MAP_EACH (struct task, task, &execd->tasks) {
        uint64_t now = monotonic_usec();
        if (task->control && task->wish == WISH_TERMINATE && now < end) /* without events, this waits for the hang-up */
            poll(&(struct pollfd){ .fd = event_get_fd(task->control) }, 1, (int)((end - now) / 1000));
    }
}

void tasks_report(const struct execd *execd, bool registering, struct vec *out)
{
    MAP_EACH (struct task, task, &execd->tasks) {
        struct run_report *report = xmalloc(sizeof *report);
        *report = (struct run_report){ .id = task->report.id, .usage = task->report.usage, .port = task->report.port };
        if (task->cpus.count)
            report->binding = topology_describe(&execd->topology, &task->cpus);
        report->name = registering ? xstrdup(task->name) : NULL;
        EACH (struct map_grant, grant, registering ? &task->map_grants : &(struct vec){ 0 })
            vec_push(&report->map_grants, object_copy(&map_grant_type, grant));
        vec_push(out, report);
    }
}

void tasks_repeat_results(struct execd *execd)
{
    MAP_EACH (struct task, task, &execd->tasks)
        if (task->finished)
            finish(task);
}

static int adopt(struct execd *execd, const char *name, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" SHEPHERD_CONFIG, name);
    AUTO(buf_free) struct buf packed = { 0 };
    AUTO(launch_clear) struct launch launch = { 0 };
    int rc = file_read(execd->active_jobs, path, MOST_LAUNCH_BYTES, &packed);
    if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR) /* passing over it could start the run a second time */
        return error_errno(err, "cannot read %s/active_jobs/%s", execd->directory, path);
    if (rc < 0 || object_unpack(&launch_type, &launch, packed.data, packed.size, err) < 0) {
        if (!execd->config->execd.keep_active && tree_remove(execd->active_jobs, name) < 0)
            log_warning("cannot remove active_jobs/%s: %s", name, strerror(errno));
        return 0;
    }
    struct task *task = task_new(execd, &launch);
    task->name = xstrdup(name);
    AUTO(freep) char *mark = path_in(task, MAILED_SUSPENSION);
    if (faccessat(execd->active_jobs, mark, F_OK, AT_EACCESS) == 0)
        task->wish = WISH_SUSPEND;
    int fd = shepherd_connect(execd, name);
    if (fd >= 0)
        watch_shepherd(task, fd);
    else if (fd == -ECONNREFUSED || fd == -ENOENT)
        after_shepherd(task);
    else
        return error_set(err, fd, "cannot reach the shepherd of active_jobs/%s: %s", name, strerror(-fd));
    return 0;
}

int tasks_adopt(struct execd *execd, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 };
    if (directory_list(execd->active_jobs, ".", &names) < 0)
        return error_errno(err, "cannot read %s/active_jobs", execd->directory);
    EACH (char, name, &names)
        if (adopt(execd, name, err) < 0)
            return -EIO;
    return 0;
}
