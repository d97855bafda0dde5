#include "task.h"

#include "base/file.h"
#include "binding.h"
#include "daemon/tracking.h"
#include "model/checkpoint.h"
#include "spool.h"

char *task_path(const struct task *task, const char *file)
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

struct task *task_new(struct execd *execd, const struct launch *launch)
{
    const struct run_order *order = &launch->order;
    AUTO(job_spec_freep) struct job_spec *spec = object_new(&job_spec_type);
    struct task *task = xmalloc(sizeof *task);
    *task = (struct task){ .execd = execd,
                           .job = xasprintf("%u", order->job),
                           .label = xasprintf("%u.%u", order->job, order->task),
                           .role = order->role,
                           .run = order->run,
                           .mark = -1,
                           .handshake = launch->handshake,
                           .attachable = launch->attachable,
                           .report = { .id = order->id } };
    map_put_bytes(&execd->tasks, &order->id, sizeof order->id, task);
    counter_add(&execd->scripts, task->job, 1);
    EACH (struct map_grant, grant, &order->map_grants)
        if (order->role != ROLE_TASK && (grant->global || streq(grant->host, launch->host)))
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

void task_occupy(struct task *task, const struct launch *launch)
{
    struct execd *execd = task->execd;
    task->name = xstrdup(launch->name);
    task->port = launch->port;
    task->report.unbound = launch->unbound;
    task->scoped = launch->slice != NULL;
    task->tracking_gid = launch->tracking_gid;
    map_put(&execd->directories, task->name, task);
    counter_add(&execd->busy, task->label, 1);
    map_put_bytes(&execd->gids, &task->tracking_gid, sizeof task->tracking_gid, task);
    tracking_mark(execd->tracking, task->tracking_gid, true);
    ids_extend(&task->cpus, &launch->granted_cpus);
    task->cpus_are_booked = launch->cpus_are_booked;
    binding_mark(execd, &task->cpus, true, task->cpus_are_booked);
}

void task_tell(const struct task *task, char byte)
{
    if (task->control) /* a failure means that the shepherd is gone, which the next read shows */
        send(event_get_fd(task->control), &byte, 1, MSG_NOSIGNAL);
}

void task_confirm(const struct task *task)
{
    if (task->role == ROLE_MASTER && task->execd->registered && (task->has_stopped || task->has_amendment))
        timer_start(task->execd->report_due, 0);
}

void task_say_ready(const struct task *task)
{
    if (task->ready && !task->has_go && !task->finished && task->wish != WISH_TERMINATE)
        execd_send(task->execd, MSG_READY, &(struct run_report){ .id = task->report.id });
}

void task_finish(struct task *task)
{
    struct execd *execd = task->execd;
    task->finished = true;
    if (task->cpus.count && !task->report.binding)
        task->report.binding = topology_describe(&execd->topology, &task->cpus);
    binding_mark(execd, &task->cpus, false, task->cpus_are_booked);
    ids_free(&task->cpus);
    if (task->client_due)
        event_free(TAKE(task->client_due));
    if (task->name)
        counter_add(&execd->busy, task->label, -1);
    if (execd->held.count)
        timer_start(execd->held_due, 0);
    execd_send(execd, MSG_RESULT, &task->report);
}

void task_fail(struct task *task, enum failure failed, enum blame blame, const char *reason)
{
    log_line(failed == FAILED_AFTER_JOB ? LOG_LEVEL_INFO : LOG_LEVEL_ERROR, "job %s: %s", task->job, reason);
    task->report.failed = failed;
    task->report.blame = blame;
    text_replace(&task->report.reason, reason);
    mark_write_result(task->mark, &task->report); /* without it, the next execd works out a result of its own */
    task_finish(task);
}

static bool is_kept(const struct task *task)
{
    enum keep_active keep = task->execd->config->execd.keep_active;
    return keep == KEEP_ALWAYS || (keep == KEEP_ON_ERROR && (task->report.failed || task->report.exit_status));
}

/* A directory without a launch is no run. So that goes first, and the rest is only tidying. */
static void remove_files(struct task *task)
{
    struct execd *execd = task->execd;
    AUTO(freep) char *launch = launch_file(execd->active_jobs, task->name),
                     *kept = task_path(task, SHEPHERD_LAUNCH ".done");
    bool keep = is_kept(task);
    if ((keep ? renameat(execd->active_jobs, launch, execd->active_jobs, kept)
              : unlinkat(execd->active_jobs, launch, 0)) < 0 &&
        errno != ENOENT)
        log_error("cannot remove active_jobs/%s: %s", launch, strerror(errno));
    if (!keep && run_directory_remove(execd, task->name) < 0)
        log_error("cannot remove active_jobs/%s: %s", task->name, strerror(errno));
}

void task_forget(struct task *task)
{
    struct execd *execd = task->execd;
    AUTO(freep) char *script = spool_script_path(execd, task->job);
    if (task->name) {
        remove_files(task);
        map_remove(&execd->directories, task->name);
        map_remove_bytes(&execd->gids, &task->tracking_gid, sizeof task->tracking_gid);
        tracking_mark(execd->tracking, task->tracking_gid, false);
    }
    counter_add(&execd->scripts, task->job, -1);
    if (counter_get(&execd->scripts, task->job) == 0 && !is_kept(task))
        unlink(script); /* a binary job has none */
    closep(&task->mark);
    if (mark_remove(execd->marks, task->report.id) < 0)
        log_error("cannot remove the mark of job %s: %s", task->job, strerror(errno));
    map_remove_bytes(&execd->tasks, &task->report.id, sizeof task->report.id);
    object_free(&job_spec_type, (void *)task->topic.spec);
    free((void *)task->topic.queue);
    EACH (struct map_grant, grant, &task->map_grants)
        object_free(&map_grant_type, grant);
    vec_free(&task->map_grants);
    run_report_clear(&task->report);
    buf_free(&task->amendment);
    free(task->name);
    free(task->label);
    free(task->job);
    free(task);
}
