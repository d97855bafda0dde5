/* Starting a shepherd, and the sockets that it is given. They are made here and handed down, so each answers for
 * exactly as long as the shepherd lives. */
#include "base/version.h"
#include "execd.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

int shepherd_connect(const struct execd *execd, const char *directory)
{
    AUTO(closep) int fd = shepherd_dial(execd->active_jobs, directory, SOCK_NONBLOCK);
    if (fd >= 0)
        send(fd, &(char){ GREETING_EXECD }, 1, MSG_NOSIGNAL); /* if it has gone, the next read says so */
    return take_fd(&fd);
}

int shepherd_listen_for_qrsh(const struct execd *execd, uint32_t *ret_port, struct error *err)
{
    AUTO(ranges_free) struct ranges ports = { 0 };
    struct sockaddr_in6 address = { 0 }; /* the port has the same place in either family */
    AUTO(closep) int fd = -1;
    if (!execd->config->port_range)
        ranges_push(&ports, (struct range){ 0, 0, 1 });
    else if (ranges_parse(execd->config->port_range, RANGE_TASKS, &ports, err) < 0)
        return -EINVAL;
    for (const struct range *range = ports.items; range < ports.items + ports.count; range++)
        for (uint32_t port = range->first; fd < 0 && port <= MIN(range->last, UINT16_MAX); port += range->step)
            fd = service_listen_tcp(NULL, port, err);
    if (fd < 0)
        return execd->config->port_range ? error_set(err, -EADDRINUSE, "no port of port_range is free") : fd;
    if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) < 0)
        return error_errno(err, "cannot listen for qrsh");
    *ret_port = ntohs(address.sin6_port);
    return take_fd(&fd);
}

static int spawn(const struct execd *execd, const struct shepherd_call *call, const char *title, int listener,
                 pid_t *ret_pid)
{
    AUTO(freep) char *program =
        xasprintf("%s/bin/" PRODUCT_ARCH "/sge_shepherd%s", execd->cell.root, call->scoped ? "_systemd" : "");
    AUTO(freep) char *directory = xasprintf("%s/active_jobs/%s", execd->directory, call->directory);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    /* Blocked from the start: stopping execd's service must not hit a shepherd that has yet to leave it. */
    sigset_t all;
    sigfillset(&all);
    int code = posix_spawn_file_actions_init(&actions);
    if (code || (code = posix_spawnattr_init(&attributes)))
        return code;
    if (!(code = posix_spawn_file_actions_addchdir_np(&actions, directory)) &&
        !(code = posix_spawn_file_actions_adddup2(&actions, listener, SHEPHERD_LISTENER_FD)) &&
        !(call->streams >= 0 &&
          (code = posix_spawn_file_actions_adddup2(&actions, call->streams, SHEPHERD_STREAM_FD))) &&
        !(code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0)) &&
        !(code = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO)) &&
        !(code = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO)) &&
        !(code = posix_spawnattr_setsigmask(&attributes, &all)) &&
        !(code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK)))
        code = posix_spawn(ret_pid, program, &actions, &attributes,
                           (char *[]){ (char *)title, (char *)call->mode, NULL }, (char *[]){ NULL });
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static bool start_nursery(const struct execd *execd, bool scoped, struct nursery *ret)
{
    struct shepherd_call call = { .directory = ".", .mode = NURSERY_ARGUMENT, .scoped = scoped, .streams = -1 };
    int ends[2];
    pid_t pid;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    if (spawn(execd, &call, NURSERY_TITLE, theirs, &pid))
        return false;
    *ret = (struct nursery){ pid, take_fd(&ours) };
    return true;
}

/* False if the nursery is behind, or has died. */
static bool order_from_nursery(struct execd *execd, const struct shepherd_call *call, int listener)
{
    struct nursery *nursery = &execd->nurseries[call->scoped];
    int descriptors[] = { listener, call->streams };
    size_t size = call->streams < 0 ? sizeof listener : sizeof descriptors;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptors)] = { 0 };
    struct iovec name = { (char *)call->directory, strlen(call->directory) };
    struct msghdr message = {
        .msg_iov = &name, .msg_iovlen = 1, .msg_control = control, .msg_controllen = CMSG_SPACE(size)
    };
    struct cmsghdr *rights = (struct cmsghdr *)control;
    *rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(rights), descriptors, size);
    if (!nursery->pid && !start_nursery(execd, call->scoped, nursery))
        return false;
    if (sendmsg(nursery->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return true;
    if (waitpid(nursery->pid, NULL, WNOHANG) != 0) {
        close(nursery->socket);
        nursery->pid = 0;
    }
    return false;
}

int shepherd_spawn(struct execd *execd, const struct shepherd_call *call, pid_t *ret_pid, struct error *err)
{
    struct sockaddr_un address = shepherd_address(execd->active_jobs, call->directory);
    AUTO(closep) int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), connection = -1;
    if (call->is_successor)
        unlink(address.sun_path);
    if (listener < 0 || fchmod(listener, 0600) < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0 || (connection = shepherd_connect(execd, call->directory)) < 0)
        return error_errno(err, "cannot make a socket in active_jobs/%s", call->directory);
    if (!call->is_successor && order_from_nursery(execd, call, listener))
        return take_fd(&connection);
    AUTO(freep) char *title = xasprintf("sge_shepherd-%s", call->job);
    if ((errno = spawn(execd, call, title, listener, ret_pid)))
        return error_errno(err, "cannot start sge_shepherd");
    return take_fd(&connection);
}
