#include "watch.h"

#include "amend.h"
#include "base/file.h"
#include "clients.h"
#include "owners.h"
#include "shepherds.h"

#include <sys/wait.h>

static bool take_result(struct task *task, const void *packed, size_t size)
{
    AUTO(run_report_clear) struct run_report report = { 0 };
    if (object_unpack(&run_report_type, &report, packed, size, &(struct error){ 0 }) < 0 ||
        report.id != task->report.id)
        return false;
    report.port = task->report.port;
    report.unbound = task->report.unbound;
    run_report_clear(&task->report);
    task->report = report;
    report = (struct run_report){ 0 };
    return true;
}

static bool read_result(struct task *task, const struct mark *mark)
{
    if (mark->result_size && take_result(task, mark->result, mark->result_size))
        return true;
    AUTO(freep) char *path = task->name ? task_path(task, SHEPHERD_RESULT) : NULL;
    AUTO(buf_free) struct buf packed = { 0 };
    return path && file_read(task->execd->active_jobs, path, MIB, &packed) == 0 &&
           take_result(task, packed.data, packed.size);
}

static void give_up(struct task *task, const struct progress *progress, enum blame blame, const char *reason)
{
    if (!progress->begun && !task->before_reboot) {
        task_fail(task, FAILED_BEFORE_JOB, blame, reason);
        return;
    }
    task->report.start_usec = progress->start_usec || !task->before_reboot ? progress->start_usec : now_usec();
    task->report.end_usec = task->report.start_usec ? now_usec() : 0;
    task_fail(task, FAILED_NO_EXIT_STATUS, BLAME_BY_STAGE, reason);
}

void watch_conclude(struct task *task)
{
    struct mark mark;
    struct error err;
    if (mark_read(task->mark, &mark) < 0)
        mark = (struct mark){ .progress = { now_usec(), .begun = true } };
    if (read_result(task, &mark)) {
        owner_remember(task->execd, task->launched_usec, &task->report.owner);
        task_finish(task);
    } else if (!task->name) {
        give_up(task, &mark.progress, BLAME_JOB_ON_HOST, "sge_execd was restarted while it waited for an earlier run");
    } else if (task->replaced) {
        give_up(task, &mark.progress, BLAME_JOB_ON_HOST, "its shepherd ended without a result");
    } else {
        task->replaced = true;
        if (watch_spawn(task, -1, &err) < 0)
            give_up(task, &mark.progress, BLAME_HOST, err.text);
    }
}

static void hear(struct task *task, const char *message, size_t size)
{
    struct usage usage = { 0 };
    if (size == 1 && *message == NEWS_LISTENING) {
        client_expect(task);
    } else if (size == 1 && *message == NEWS_READY && !task->ready) {
        task->ready = true;
        task_say_ready(task);
    } else if (size == 1 && (*message == NEWS_STOPPED || *message == NEWS_GOES_ON)) {
        task->has_stopped = *message == NEWS_STOPPED;
        task_confirm(task);
    } else if (size == 1) {
        amendment_hear(task, *message);
    } else if (object_unpack(&usage_type, &usage, message, size, &(struct error){ 0 }) == 0) {
        task->report.usage = usage;
    }
}

static void on_shepherd(evutil_socket_t fd, UNUSED short what, void *context)
{
    struct task *task = context;
    char message[KIB];
    ssize_t size = recv(fd, message, sizeof message, 0);
    if (size > 0) {
        hear(task, message, (size_t)size);
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        event_free(TAKE(task->control));
        close(fd);
        while (task->shepherd && waitpid(task->shepherd, NULL, 0) < 0 && errno == EINTR)
            continue;
        task->shepherd = 0;
        watch_conclude(task);
    }
}

void watch_shepherd(struct task *task, int connection)
{
    task->control = event_new(task->execd->loop, connection, EV_READ | EV_PERSIST, on_shepherd, task);
    if (!task->control || event_add(task->control, NULL) < 0)
        abort(); /* out of memory; the next execd takes over */
    if (task->handshake && !task->launched_usec)
        task_tell(task, EXECD_ASKS);
}

int watch_spawn(struct task *task, int streams, struct error *err)
{
    struct shepherd_call call = { .id = task->report.id,
                                  .directory = task->name,
                                  .job = task->job,
                                  .mode = task->before_reboot ? SHEPHERD_AFTER_REBOOT : NULL,
                                  .scoped = task->scoped,
                                  .is_successor = task->replaced,
                                  .mark = task->mark,
                                  .streams = streams };
    int connection = shepherd_spawn(task->execd, &call, &task->shepherd, err);
    if (connection < 0)
        return connection;
    watch_shepherd(task, connection);
    task->has_amendment = false;
    amendment_deliver(task);
    if (task->wish != WISH_RUN)
        task_tell(task, (char)task->wish);
    if (task->has_go)
        task_tell(task, WISH_GO);
    return 0;
}
