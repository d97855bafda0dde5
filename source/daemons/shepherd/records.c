#include "records.h"

#include "base/file.h"

int records_read_command(struct job_spec *spec, const struct buf *packed, struct error *err)
{
    AUTO(job_spec_clear) struct job_spec task = { 0 };
    if (object_unpack(&job_spec_type, &task, packed->data, packed->size, err) < 0)
        return -EBADMSG;
    text_replace(&spec->command, task.command);
    if (task.directory)
        text_replace(&spec->directory, task.directory);
    strv_move(&spec->arguments, &task.arguments);
    strv_extend(&spec->variables, &task.variables);
    pairs_fold(&spec->variables);
    strv_free(&spec->stdin_paths);
    strv_free(&spec->stdout_paths);
    strv_free(&spec->stderr_paths);
    buf_resize(&spec->stream_key, 0);
    buf_append(&spec->stream_key, task.stream_key.data, task.stream_key.size);
    spec->interaction = INTERACTION_COMMAND;
    spec->binary = true;
    spec->no_shell = task.no_shell;
    spec->merge = task.merge;
    spec->terminal = task.terminal;
    return 0;
}

/* The mark's copy has all that it takes to clean up. */
static int read_launch(struct shepherd *shepherd, struct error *err)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct stat directory;
    int rc = stat(".", &directory) < 0 ? -errno : 0;
    if (rc == 0) {
        files_act_as(directory.st_uid, directory.st_gid);
        AUTO(freep) char *path = launch_file(AT_FDCWD, ".");
        shepherd->has_old_directory = !streq(path, "./" SHEPHERD_LAUNCH);
        rc = file_read(AT_FDCWD, path, SIZE_MAX, &packed);
        act_as_self();
    }
    rc = rc < 0 ? error_set(err, rc, "cannot read " SHEPHERD_LAUNCH ": %s", strerror(-rc))
                : object_unpack(&launch_type, &shepherd->launch, packed.data, packed.size, err);
    shepherd->has_directory = rc == 0;
    if (rc == 0 || shepherd->mark < 0)
        return rc;
    launch_clear(&shepherd->launch);
    return mark_read_launch(shepherd->mark, &shepherd->launch, err);
}

static int read_progress(struct shepherd *shepherd, bool rebooted, struct error *err)
{
    struct mark mark = { 0 };
    if (shepherd->mark >= 0 && mark_read(shepherd->mark, &mark) < 0)
        return error_set(err, -EBADMSG, "cannot read its mark");
    struct progress *progress = &shepherd->progress;
    *progress = mark.progress;
    if (shepherd->mark < 0 || (!progress->job_pid && (rebooted || progress->start_usec))) {
        act_as_admin(shepherd);
        *progress = progress_of_directory(AT_FDCWD, ".", rebooted);
        act_as_self();
        progress->begun |= mark.progress.begun;
        progress->start_usec = mark.progress.start_usec ? mark.progress.start_usec : progress->start_usec;
    }
    return 0;
}

int records_read(struct shepherd *shepherd, bool rebooted, struct error *err)
{
    const struct run_order *order = &shepherd->launch.order;
    object_init(&config_type, &shepherd->config);
    if (read_launch(shepherd, err) < 0 || read_progress(shepherd, rebooted, err) < 0 ||
        job_spec_unpack_parts(&shepherd->spec, order->spec.data, order->spec.size, order->environment.data,
                              order->environment.size, err) < 0 ||
        object_unpack(&queue_type, &shepherd->queue, order->queue.data, order->queue.size, err) < 0 ||
        object_unpack(&config_type, &shepherd->config, shepherd->launch.config.data, shepherd->launch.config.size,
                      err) < 0 ||
        (order->checkpoint.size && object_unpack(&checkpoint_type, &shepherd->checkpoint, order->checkpoint.data,
                                                 order->checkpoint.size, err) < 0) ||
        (order->role == ROLE_TASK && records_read_command(&shepherd->spec, &order->command, err) < 0))
        return -EBADMSG;
    shepherd->report.id = order->id;
    shepherd->tmpdir = xasprintf("%s/%u.%u.%s", shepherd->queue.tmpdir, order->job, order->task, shepherd->queue.name);
    return 0;
}

int records_write(const struct shepherd *shepherd, const char *name, const char *data, size_t size)
{
    if (!shepherd->has_directory)
        return -ENOENT;
    act_as_admin(shepherd);
    int rc = file_write(AT_FDCWD, name, 0644, data, size);
    act_as_self();
    return rc;
}

int records_write_pid(const struct shepherd *shepherd, const char *name, pid_t pid, struct error *err)
{
    AUTO(freep) char *text = xasprintf("%d\n", pid);
    int rc = records_write(shepherd, name, text, strlen(text));
    return rc < 0 ? error_set(err, rc, "cannot write in the spool directory: %s", strerror(-rc)) : 0;
}

int records_write_progress(const struct shepherd *shepherd, struct error *err)
{
    int rc = shepherd->mark < 0 ? 0 : mark_write_progress(shepherd->mark, &shepherd->progress);
    return rc < 0 ? error_set(err, rc, "cannot write its mark: %s", strerror(-rc)) : 0;
}

/* The copy in the directory is for after a reboot. */
int records_write_result(const struct shepherd *shepherd)
{
    AUTO(buf_free) struct buf packed = { 0 };
    bool is_safe = mark_write_result(shepherd->mark, &shepherd->report) == 0;
    int rc;
    object_pack(&run_report_type, &shepherd->report, &packed);
    while ((rc = records_write(shepherd, SHEPHERD_RESULT, packed.data, packed.size)) < 0 && !is_safe) {
        if (rc != -ENOSPC && rc != -EDQUOT)
            return rc;
        sleep(1); /* a full disk must not cost the result */
    }
    return 0;
}
