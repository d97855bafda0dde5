/* The course of a run: prolog, start procedure, job, stop procedure, epilog, and the result. */
#include "base/file.h"
#include "base/signals.h"

#include "containment.h"

#include <sys/signalfd.h>
#include <sys/wait.h>

#define EXIT_RESCHEDULE 99
#define EXIT_APPLICATION_ERROR 100

/* A task is the job's, but for what qrsh -inherit gave. */
static int read_task(struct job_spec *spec, const struct buf *packed, struct error *err)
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

static int read_launch(struct shepherd *shepherd, struct error *err)
{
    const struct run_order *order = &shepherd->launch.order;
    AUTO(buf_free) struct buf packed = { 0 };
    struct stat directory;
    if (stat(".", &directory) < 0)
        return error_errno(err, "cannot find its directory");
    files_act_as(directory.st_uid, directory.st_gid);
    int rc = file_read(AT_FDCWD, SHEPHERD_CONFIG, SIZE_MAX, &packed);
    files_act_as(geteuid(), getegid());
    if (rc < 0)
        return error_set(err, rc, "cannot read " SHEPHERD_CONFIG ": %s", strerror(-rc));
    object_init(&config_type, &shepherd->config);
    if (object_unpack(&launch_type, &shepherd->launch, packed.data, packed.size, err) < 0 ||
        job_spec_unpack_parts(&shepherd->spec, order->spec.data, order->spec.size, order->environment.data,
                              order->environment.size, err) < 0 ||
        object_unpack(&queue_type, &shepherd->queue, order->queue.data, order->queue.size, err) < 0 ||
        object_unpack(&config_type, &shepherd->config, shepherd->launch.config.data, shepherd->launch.config.size,
                      err) < 0 ||
        (order->checkpoint.size && object_unpack(&checkpoint_type, &shepherd->checkpoint, order->checkpoint.data,
                                                 order->checkpoint.size, err) < 0) ||
        (order->role == ROLE_TASK && read_task(&shepherd->spec, &order->command, err) < 0))
        return -EBADMSG;
    shepherd->report.id = order->id;
    shepherd->tmpdir = xasprintf("%s/%u.%u.%s", shepherd->queue.tmpdir, order->job, order->task, shepherd->queue.name);
    return 0;
}

int shepherd_write(const struct shepherd *shepherd, const char *name, const char *data, size_t size)
{
    files_act_as(shepherd->launch.admin_uid, shepherd->launch.admin_gid);
    int rc = file_write(AT_FDCWD, name, 0644, data, size);
    files_act_as(geteuid(), getegid());
    return rc;
}

static int read_own_file(const struct shepherd *shepherd, const char *name, struct buf *out)
{
    files_act_as(shepherd->launch.admin_uid, shepherd->launch.admin_gid);
    int rc = file_read(AT_FDCWD, name, KIB, out);
    files_act_as(geteuid(), getegid());
    return rc;
}

static int write_hostfile(const struct shepherd *shepherd, struct error *err)
{
    AUTO(buf_free) struct buf lines = { 0 };
    if (!shepherd->launch.order.pe)
        return 0;
    EACH (struct grant, grant, &shepherd->launch.order.grants)
        buf_printf(
            &lines, "%s %u %s@%s %s\n", run_order_host_name(&shepherd->launch.order, grant->host), grant->slots,
            grant->queue, grant->host,
            text_or(streq(grant->host, shepherd->launch.host) ? shepherd->launch.hostfile_cores : NULL, "UNDEFINED"));
    int rc = shepherd_write(shepherd, "pe_hostfile", lines.data, lines.size);
    return rc < 0 ? error_set(err, rc, "cannot write pe_hostfile: %s", strerror(-rc)) : 0;
}

/* Two exit statuses ask something of the scheduler. */
static bool obey_exit_status(struct shepherd *shepherd, const char *who, int status)
{
    const struct qmaster_params *params = &shepherd->config.qmaster;
    bool again = status == EXIT_RESCHEDULE && !params->forbid_reschedule,
         error = status == EXIT_APPLICATION_ERROR && !params->forbid_apperror;
    AUTO(freep) char *reason = xasprintf("exit_status of %s = %d", who, status);
    if (again || error)
        shepherd_fail(shepherd, again ? FAILED_RESCHEDULED : FAILED_APPLICATION_ERROR, reason);
    return again || error;
}

static bool run_hook(struct shepherd *shepherd, struct step step)
{
    int status = step.procedure ? supervise(shepherd, &step) : 0;
    if (status > 0 && !(WIFEXITED(status) && obey_exit_status(shepherd, step.name, WEXITSTATUS(status)))) {
        AUTO(freep) char *reason = WIFEXITED(status)
                                       ? xasprintf("exit_status of %s = %d", step.name, WEXITSTATUS(status))
                                       : xasprintf("%s died through %s", step.name, signal_name(WTERMSIG(status)).text);
        shepherd_fail(shepherd,
                      shepherd->wish == WISH_TERMINATE && !WIFEXITED(status) ? FAILED_AFTER_JOB : step.failure, reason);
    }
    return status == 0;
}

/* The job and its shepherd both get SIGTERM then, in either order, and the job may catch it. */
static bool fell_to_shutdown(const struct shepherd *shepherd)
{
    uint32_t status = shepherd->report.exit_status;
    sigset_t pending;
    bool signs = status == 128 + SIGTERM || (status && sigpending(&pending) == 0 && sigismember(&pending, SIGTERM));
    return signs && shepherd->wish != WISH_TERMINATE && containment_is_stopping(shepherd);
}

static void judge_job(struct shepherd *shepherd, int status)
{
    struct run_report *report = &shepherd->report;
    if (report->failed == FAILED_LIMIT && WIFEXITED(status)) /* its shell outran the verdict */
        status = SIGKILL;
    report->signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0;
    report->core_dumped = WIFSIGNALED(status) && WCOREDUMP(status);
    report->exit_status = report->signal ? 128 + report->signal : (uint32_t)WEXITSTATUS(status);
    report->outran_wish = report->exit_status == 0 && shepherd->wish != WISH_TERMINATE;
    if (shepherd->migrating && shepherd->wish != WISH_TERMINATE)
        shepherd_fail(shepherd, FAILED_MIGRATING, "it moves to another host");
    else if (fell_to_shutdown(shepherd))
        shepherd_fail(shepherd, FAILED_NO_EXIT_STATUS, "its host was shut down");
    else if (report->signal)
        shepherd_fail(shepherd, FAILED_AFTER_JOB, NULL);
    else if (!shepherd->spec.interaction)
        obey_exit_status(shepherd, "job", WEXITSTATUS(status));
}

static void run_job(struct shepherd *shepherd)
{
    struct error err;
    tree_begin_job(&shepherd->tree);
    if (interactive_open(shepherd, &err) < 0) {
        shepherd_fail(shepherd, FAILED_AFTER_JOB, err.text);
        interactive_close(shepherd);
        return;
    }
    uint64_t start = now_usec();
    shepherd->job_in_progress = true;
    int status = supervise(shepherd, &(struct step){ .name = "job", .failure = FAILED_TO_START });
    shepherd->job_in_progress = false;
    uint64_t end = now_usec();
    if (containment_finish(shepherd))
        shepherd_fail_limit(shepherd, run_order_memory_limit(&shepherd->launch.order, true));
    if (status >= 0) {
        shepherd->report.start_usec = start;
        shepherd->report.end_usec = end;
        judge_job(shepherd, interactive_status(shepherd, status));
    }
    interactive_close(shepherd);
    checkpoint_finish(shepherd);
}

static void run_with_hooks(struct shepherd *shepherd)
{
    const struct run_order *order = &shepherd->launch.order;
    if (!run_hook(shepherd, (struct step){ text_or(shepherd->queue.prolog, shepherd->config.prolog), "prolog",
                                           FAILED_IN_PROLOG, false }))
        return;
    if (run_hook(shepherd, (struct step){ order->pe_start, "pe_start", FAILED_IN_PE_START, true }))
        run_job(shepherd);
    run_hook(shepherd, (struct step){ order->pe_stop, "pe_stop", FAILED_IN_PE_STOP, true });
    callers_dismiss_tasks(shepherd);
    run_hook(shepherd, (struct step){ text_or(shepherd->queue.epilog, shepherd->config.epilog), "epilog",
                                      FAILED_IN_EPILOG, false });
}

static enum failure prepare(struct shepherd *shepherd, struct error *err)
{
    if (containment_open(shepherd, err) < 0 || tree_open(&shepherd->tree, err) < 0 || write_hostfile(shepherd, err) < 0)
        return FAILED_BEFORE_JOB;
    if (shepherd->launch.holder)
        return callers_join_holder(shepherd, err) < 0 ? FAILED_BEFORE_JOB : FAILED_NOT;
    return handover_prepare(shepherd, err);
}

static int find_owner(struct shepherd *shepherd, struct error *err)
{
    const struct buf *known = &shepherd->launch.owner;
    if (known->size)
        return object_unpack(&person_type, &shepherd->owner, known->data, known->size, err);
    if (person_find(shepherd->spec.request.owner.user, &shepherd->owner, err) < 0)
        return -ENOENT;
    object_pack(&person_type, &shepherd->owner, &shepherd->report.owner);
    return 0;
}

static void run(struct shepherd *shepherd)
{
    struct error err;
    if (find_owner(shepherd, &err) < 0) {
        shepherd_fail(shepherd, FAILED_TO_START, err.text);
        return;
    }
    if (shepherd->config.execd.use_qsub_gid && geteuid() == 0)
        shepherd->owner.gid = shepherd->spec.request.owner.gid;
    enum failure failed = prepare(shepherd, &err);
    if (failed)
        shepherd_fail(shepherd, failed, err.text);
    else if (shepherd->launch.order.role != ROLE_LEADER && pam_session_open(shepherd, &err) < 0)
        shepherd_fail(shepherd, FAILED_TO_OPEN_FILE, err.text); /* the job's fault, not the queue's */
    else if (shepherd->launch.order.role == ROLE_MASTER)
        run_with_hooks(shepherd);
    else
        run_job(shepherd);
    callers_dismiss_tasks(shepherd);
    tree_end(&shepherd->tree);
    pam_session_close();
    containment_close(shepherd);
}

/* In the place of a shepherd that died: its orphans are known by their group, or else by their session. */
static void clean_up(struct shepherd *shepherd, bool rebooted)
{
    AUTO(buf_free) struct buf session = { 0 };
    struct stat started;
    bool owner_known = person_find(shepherd->spec.request.owner.user, &shepherd->owner, &(struct error){ 0 }) == 0;
    gid_t gid = shepherd->config.execd.enable_addgrp_kill ? shepherd->launch.tracking_gid : 0;
    if (read_own_file(shepherd, SHEPHERD_JOB_PID, &session) == 0 && stat(SHEPHERD_JOB_PID, &started) == 0) {
        shepherd->report.start_usec = (uint64_t)started.st_mtime * USEC_PER_SEC;
        shepherd->report.end_usec = now_usec();
    }
    if (!rebooted) {
        containment_clean_up(shepherd);
        orphans_kill(gid, owner_known && !gid ? (pid_t)strtol(buf_text(&session), NULL, 10) : 0, shepherd->owner.uid);
    }
    shepherd_fail(shepherd, FAILED_NO_EXIT_STATUS, rebooted ? "its host was restarted" : "its shepherd died");
}

static int listen_to_children(struct shepherd *shepherd)
{
    sigset_t set;
    sigfillset(&set); /* a stray signal must not orphan the job */
    if (sigprocmask(SIG_BLOCK, &set, NULL) < 0 || fcntl(SHEPHERD_LISTENER_FD, F_SETFD, FD_CLOEXEC) < 0)
        return -errno;
    shepherd->has_listener = fcntl(SHEPHERD_STREAM_FD, F_SETFD, FD_CLOEXEC) == 0;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    shepherd->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return shepherd->signals < 0 ? -errno : 0;
}

int main(int argc, char **argv)
{
    static struct shepherd shepherd = { .control = -1, .holder = -1, .client = -1, .streams = { -1, -1, -1 } };
    AUTO(buf_free) struct buf text = { 0 };
    struct error err = { 1, "it is started by sge_execd, not by hand" };
    bool rebooted = argc == 2 && streq(argv[1], SHEPHERD_AFTER_REBOOT);
    if (argc == 2 && streq(argv[1], NURSERY_ARGUMENT) && !nursery_serve(argv))
        return 0;
    if (listen_to_children(&shepherd) < 0 || read_launch(&shepherd, &err) < 0) {
        fprintf(stderr, "sge_shepherd: %s\n", err.text);
        return 1;
    }
    /* The pid file marks the run as begun. Whoever finds it must not begin it again. */
    if (rebooted || read_own_file(&shepherd, SHEPHERD_PID, &text) != -ENOENT) {
        clean_up(&shepherd, rebooted);
    } else {
        buf_printf(&text, "%d\n", getpid());
        if (shepherd_write(&shepherd, SHEPHERD_PID, text.data, text.size) < 0)
            shepherd_fail(&shepherd, FAILED_BEFORE_JOB, "cannot write in the spool directory");
        else
            run(&shepherd);
    }
    if (!shepherd.launch.holder && handover_remove_tmpdir(&shepherd) < 0 && !shepherd.report.reason)
        shepherd.report.reason = xasprintf("%s could not be removed afterwards", shepherd.tmpdir);

    buf_resize(&text, 0);
    object_pack(&run_report_type, &shepherd.report, &text);
    while (shepherd_write(&shepherd, SHEPHERD_RESULT, text.data, text.size) < 0) {
        if (errno != ENOSPC && errno != EDQUOT)
            return 1;
        sleep(1); /* a full disk must not cost the result */
    }
    return 0;
}
