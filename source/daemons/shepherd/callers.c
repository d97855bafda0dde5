#include "callers.h"

#include "amendment.h"
#include "base/file.h"
#include "census.h"
#include "containment.h"
#include "descriptors.h"
#include "environment.h"
#include "model/amendment.h"
#include "rlimits.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#define FIRST_MESSAGE_MSEC 2000

static void send_news(const struct shepherd *shepherd)
{
    if (shepherd->news && shepherd->control >= 0 && shepherd->launch.handshake) /* the next execd asks */
        send(shepherd->control, &shepherd->news, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void obey_execd(struct shepherd *shepherd, char byte)
{
    switch (byte) {
    case WISH_GO:
        shepherd->has_go = true;
        break;
    case EXECD_ASKS:
        if (shepherd->launch.order.role == ROLE_MASTER && !shepherd->has_go)
            send(shepherd->control, &(char){ NEWS_READY }, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
        send_news(shepherd);
        break;
    case EXECD_NO_CLIENT:
        shepherd->client_is_late = true;
        break;
    case EXECD_STOPS:
        if (!shepherd->report.reason && !shepherd->report.end_usec)
            shepherd->report.reason = xstrdup("sge_execd was stopped, and killed its jobs");
        break;
    default:
        if (byte <= WISH_MIGRATE)
            shepherd->wish = (enum run_wish)byte;
    }
}

ssize_t callers_receive(int fd, int flags, struct buf *ret)
{
    ssize_t size = recv(fd, NULL, 0, flags | MSG_PEEK | MSG_TRUNC);
    if (size <= 0)
        return size;
    size = recv(fd, buf_reserve(ret, (size_t)size), (size_t)size, flags);
    if (size > 0)
        buf_resize(ret, (size_t)size);
    return size;
}

/* An execd that died with our messages unread shows as a reset, ahead of what it had sent. */
static void hear_execd(struct shepherd *shepherd)
{
    while (shepherd->control >= 0) {
        AUTO(buf_free) struct buf message = { 0 };
        ssize_t size = callers_receive(shepherd->control, MSG_DONTWAIT, &message);
        if (size < 0 && errno == EAGAIN)
            return;
        if (size == 1 && shepherd->wish != WISH_TERMINATE)
            obey_execd(shepherd, *message.data);
        else if (size > 1 && *message.data == EXECD_AMENDS)
            amendment_take(shepherd, message.data, message.size);
        else if (size == 0 || (size < 0 && errno != ECONNRESET))
            close(take_fd(&shepherd->control));
    }
}

static void drop_ended_tasks(struct shepherd *shepherd, int timeout_msec)
{
    struct ids *tasks = &shepherd->tasks;
    for (uint32_t i = tasks->count; i-- > 0;) {
        if (poll(&(struct pollfd){ (int)tasks->items[i], POLLRDHUP, 0 }, 1, timeout_msec) > 0) {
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

static uint32_t pass_to_streamer(const struct shepherd *shepherd, const struct buf *key, int listener)
{
    if (shepherd->door < 0)
        return shepherd->job_in_progress ? REPLY_ATTACH_NO_SESSION : REPLY_ATTACH_NOT_NOW;
    return shepherd->job && fd_send_descriptors(shepherd->door, key->data, key->size, &listener, 1, MSG_DONTWAIT) == 0
               ? 0
               : REPLY_ATTACH_NOT_NOW;
}

/* A command is started by whoever watches over the job. */
static void receive_attach(struct shepherd *shepherd, int *fd, int stored, int *listener)
{
    AUTO(attach_request_clear) struct attach_request request = { 0 };
    struct error err;
    if (attach_request_load(stored, &request, &err) < 0) {
        attach_answer_send(*fd, REPLY_ATTACH_FAILED, err.text);
    } else if (request.purpose == ATTACH_SESSION) {
        attach_answer_send(*fd, pass_to_streamer(shepherd, &request.key, *listener), NULL);
    } else if (!shepherd->job_in_progress || !shepherd->job) {
        attach_answer_send(*fd, REPLY_ATTACH_NOT_NOW, NULL);
    } else {
        struct attach_call *call = xmalloc(sizeof *call);
        *call = (struct attach_call){ request, take_fd(fd), take_fd(listener) };
        request = (struct attach_request){ 0 };
        vec_push(&shepherd->attach_calls, call);
    }
}

static void receive(struct shepherd *shepherd, int *fd)
{
    AUTO(visit_clear) struct visit visit = { 0 };
    char message[KIB];
    int given[2] = { -1, -1 };
    ssize_t size = poll(&(struct pollfd){ *fd, POLLIN, 0 }, 1, FIRST_MESSAGE_MSEC) > 0
                       ? descriptors_receive(*fd, message, sizeof message, given)
                       : 0;
    AUTO(closep) int request = given[0], listener = given[1];
    if (size == 1 && *message == GREETING_EXECD) { /* the newest is the living one */
        hear_execd(shepherd);
        closep(&shepherd->control);
        shepherd->control = take_fd(fd);
    } else if (size == 1 && *message == GREETING_TASK) {
        drop_ended_tasks(shepherd, 0);
        if (send(*fd, message, 1, MSG_NOSIGNAL) == 1)
            ids_push(&shepherd->tasks, (uint32_t)take_fd(fd));
    } else if (size == 1 && *message == GREETING_ATTACH && listener >= 0) {
        receive_attach(shepherd, fd, request, &listener);
    } else if (size > 1 && object_unpack(&visit_type, &visit, message, (size_t)size, &(struct error){ 0 }) == 0) {
        receive_login(shepherd, *fd, &visit);
    }
}

static void accept_all(struct shepherd *shepherd, int listener)
{
    while (listener >= 0) {
        AUTO(closep) int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0)
            break;
        receive(shepherd, &fd);
    }
}

bool callers_wait(struct shepherd *shepherd, int fd, uint64_t until)
{
    enum { AWAITED, SIGNALS, HOLDER, AT_MARK, IN_DIRECTORY, CONTROL };
    struct pollfd sources[] = { [AWAITED] = { fd, POLLIN, 0 },
                                [SIGNALS] = { shepherd->signals, POLLIN, 0 },
                                [HOLDER] = { shepherd->wish == WISH_TERMINATE ? -1 : shepherd->holder, POLLIN, 0 },
                                [AT_MARK] = { shepherd->listeners[0], POLLIN, 0 },
                                [IN_DIRECTORY] = { shepherd->listeners[1], POLLIN, 0 },
                                [CONTROL] = { shepherd->control, POLLIN, 0 } };
    struct signalfd_siginfo signal;
    uint64_t now = monotonic_usec();
    poll(sources, ARRAY_SIZE(sources),
         until == NEVER ? -1
         : until <= now ? 0
                        : (int)MIN((until - now) / 1000 + 1, INT32_MAX));
    if (sources[SIGNALS].revents && read(shepherd->signals, &signal, sizeof signal) < 0)
        return false;
    /* An execd calls in the directory only once the mark is gone, so this order is the order in which they lived. */
    if (sources[AT_MARK].revents || sources[IN_DIRECTORY].revents)
        accept_all(shepherd, shepherd->listeners[0]);
    if (sources[IN_DIRECTORY].revents)
        accept_all(shepherd, shepherd->listeners[1]);
    if (sources[AT_MARK].revents || sources[IN_DIRECTORY].revents || sources[CONTROL].revents)
        hear_execd(shepherd);
    if (sources[HOLDER].revents && !census_hear(shepherd))
        shepherd->wish = WISH_TERMINATE;
    return sources[AWAITED].revents != 0;
}

void callers_hear(struct shepherd *shepherd)
{
    callers_wait(shepherd, -1, 0);
}

bool callers_await(struct shepherd *shepherd, int fd, uint64_t grace_usec)
{
    uint64_t until = NEVER;
    do {
        if (shepherd->wish == WISH_TERMINATE)
            until = MIN(until, monotonic_usec() + grace_usec);
        if (callers_wait(shepherd, fd, until))
            return true;
    } while (monotonic_usec() < until);
    return false;
}

bool callers_await_go(struct shepherd *shepherd)
{
    while (!shepherd->has_go && shepherd->wish != WISH_TERMINATE)
        callers_wait(shepherd, -1, NEVER);
    return shepherd->wish != WISH_TERMINATE;
}

void callers_announce(struct shepherd *shepherd, char news)
{
    callers_hear(shepherd);
    shepherd->news = news;
    send_news(shepherd);
}

static int dial_holder(const struct launch *launch)
{
    AUTO(freep) char *directory = xasprintf("../%s", launch->holder);
    files_act_as(launch->admin_uid, launch->admin_gid);
    AUTO(closep) int marks = launch->marks ? open(launch->marks, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    int fd = marks < 0 ? -ENOENT : mark_dial(marks, launch->holder_id, 0);
    if (fd < 0)
        fd = shepherd_dial(AT_FDCWD, directory, 0);
    act_as_self();
    return fd;
}

int callers_join_holder(struct shepherd *shepherd, struct error *err)
{
    char greeting = GREETING_TASK;
    AUTO(closep) int fd = dial_holder(&shepherd->launch);
    if (fd < 0 || send(fd, &greeting, 1, MSG_NOSIGNAL) != 1 || !callers_await(shepherd, fd, 0) ||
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
