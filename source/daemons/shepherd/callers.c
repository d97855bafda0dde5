/* Who calls at the run's socket, whose mode admits only root and the admin user: execd, the shepherds of the job's
 * tasks on this host, and PAM modules. The first message says which. */
#include "base/file.h"
#include "containment.h"

#include <poll.h>
#include <sys/socket.h>

#define FIRST_MESSAGE_MSEC 2000

static void hear_execd(struct shepherd *shepherd)
{
    char wish;
    ssize_t size = 0;
    while (shepherd->control >= 0 && (size = recv(shepherd->control, &wish, 1, MSG_DONTWAIT)) == 1) {
        if (shepherd->wish == WISH_TERMINATE)
            continue;
        if (wish != EXECD_STOPS)
            shepherd->wish = (enum run_wish)wish;
        else if (!shepherd->report.reason && !shepherd->report.end_usec)
            shepherd->report.reason = xstrdup("sge_execd was stopped, and killed its jobs");
    }
    if (shepherd->control >= 0 && (size == 0 || errno != EAGAIN))
        close(take_fd(&shepherd->control));
}

/* A task says nothing after its greeting, so a line that can be read has ended. */
static void drop_ended_tasks(struct shepherd *shepherd, int timeout_msec)
{
    struct ids *tasks = &shepherd->tasks;
    for (uint32_t i = tasks->count; i-- > 0;) {
        if (poll(&(struct pollfd){ (int)tasks->items[i], POLLIN, 0 }, 1, timeout_msec) > 0) {
            close((int)tasks->items[i]);
            tasks->items[i] = tasks->items[--tasks->count];
        }
    }
}

static void receive_login(struct shepherd *shepherd, int fd, const struct visit *visit)
{
    struct visit answer = { .job = shepherd->launch.order.job, .gid = shepherd->launch.tracking_gid };
    AUTO(buf_free) struct buf packed = { 0 };
    struct ucred caller;
    struct error err;
    bool lives = shepherd->wish != WISH_TERMINATE && shepherd->job_in_progress;
    if (!lives || !streq(visit->user, shepherd->owner.name) ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){ sizeof caller }) < 0)
        return;
    if (visit->adopt) {
        if (containment_adopt(shepherd, caller.pid, &err) < 0 ||
            tree_adopt(&shepherd->tree, caller.pid, answer.gid) < 0 ||
            limits_bind(&shepherd->launch.cpus, caller.pid, &err) < 0)
            return;
        environment_of_login(shepherd, &answer.variables);
    }
    object_pack(&visit_type, &answer, &packed);
    send(fd, packed.data, packed.size, MSG_DONTWAIT | MSG_NOSIGNAL); /* without it, the module denies */
    strv_free(&answer.variables);
}

static void receive(struct shepherd *shepherd, int *fd)
{
    AUTO(visit_clear) struct visit visit = { 0 };
    char message[KIB];
    ssize_t size = poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, FIRST_MESSAGE_MSEC) > 0
                       ? recv(*fd, message, sizeof message, MSG_DONTWAIT)
                       : 0;
    if (size == 1 && *message == GREETING_EXECD) { /* the newest is the living one */
        hear_execd(shepherd);
        closep(&shepherd->control);
        shepherd->control = take_fd(fd);
    } else if (size == 1 && *message == GREETING_TASK) {
        drop_ended_tasks(shepherd, 0);
        if (send(*fd, message, 1, MSG_NOSIGNAL) == 1)
            ids_push(&shepherd->tasks, (uint32_t)take_fd(fd));
    } else if (size > 1 && object_unpack(&visit_type, &visit, message, (size_t)size, &(struct error){ 0 }) == 0) {
        receive_login(shepherd, *fd, &visit);
    }
}

void callers_hear(struct shepherd *shepherd)
{
    for (;;) {
        AUTO(closep) int fd = accept4(SHEPHERD_LISTENER_FD, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0)
            break;
        receive(shepherd, &fd);
    }
    hear_execd(shepherd);
}

int callers_join_holder(struct shepherd *shepherd, struct error *err)
{
    AUTO(freep) char *directory = xasprintf("../%s", shepherd->launch.holder);
    char greeting = GREETING_TASK;
    files_act_as(shepherd->launch.admin_uid, shepherd->launch.admin_gid);
    AUTO(closep) int fd = shepherd_dial(AT_FDCWD, directory, 0);
    files_act_as(geteuid(), getegid());
    if (fd < 0 || send(fd, &greeting, 1, MSG_NOSIGNAL) != 1 || !supervise_await(shepherd, fd, NEVER, 0) ||
        recv(fd, &greeting, 1, 0) != 1)
        return error_set(err, -ESRCH, "its job has ended on this host");
    shepherd->holder = take_fd(&fd);
    return 0;
}

void callers_dismiss_tasks(struct shepherd *shepherd)
{
    for (uint32_t i = 0; i < shepherd->tasks.count; i++)
        shutdown((int)shepherd->tasks.items[i], SHUT_WR);
    while (shepherd->tasks.count)
        drop_ended_tasks(shepherd, -1);
}
