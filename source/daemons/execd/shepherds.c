#include "shepherds.h"

#include "base/file.h"
#include "base/version.h"
#include "model/mark.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define HANDED_DOWN 4

static const int places[HANDED_DOWN] = { SHEPHERD_FDS };

int shepherd_reach(const struct execd *execd, uint64_t id, const char *directory)
{
    int fd = mark_dial(execd->marks, id, SOCK_NONBLOCK);
    return (fd == -ENOENT || fd == -ECONNREFUSED) && directory
               ? shepherd_dial(execd->active_jobs, directory, SOCK_NONBLOCK)
               : fd;
}

int shepherd_connect(const struct execd *execd, uint64_t id, const char *directory)
{
    AUTO(closep) int fd = shepherd_reach(execd, id, directory);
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

/* By way of places above all of them, so that no move overwrites a descriptor that is still to be moved. The
 * shepherd closes those. */
static int hand_down(posix_spawn_file_actions_t *actions, const int *descriptors)
{
    int above = SHEPHERD_MARK_FD + 1, code = 0;
    for (int i = 0; i < HANDED_DOWN; i++)
        above = MAX(above, descriptors[i] + 1);
    for (int i = 0; i < HANDED_DOWN && !code; i++)
        code = descriptors[i] < 0 ? 0 : posix_spawn_file_actions_adddup2(actions, descriptors[i], above + i);
    for (int i = 0; i < HANDED_DOWN && !code; i++)
        code = descriptors[i] < 0 ? posix_spawn_file_actions_addclose(actions, places[i])
                                  : posix_spawn_file_actions_adddup2(actions, above + i, places[i]);
    return code;
}

/* A shepherd whose directory is gone runs in that of the marks. */
static int spawn(const struct execd *execd, const struct shepherd_call *call, const char *title, const int *descriptors,
                 pid_t *ret_pid)
{
    AUTO(freep) char *program =
        xasprintf("%s/bin/" PRODUCT_ARCH "/sge_shepherd%s", execd->cell.root, call->scoped ? "_systemd" : "");
    AUTO(closep) int directory = openat(execd->active_jobs, call->directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    /* Blocked from the start: stopping execd's service must not hit a shepherd that has yet to leave it. */
    sigset_t all;
    sigfillset(&all);
    int code = posix_spawn_file_actions_init(&actions);
    if (code || (code = posix_spawnattr_init(&attributes)))
        return code;
    if (!(code = fchdir(directory >= 0 ? directory : execd->marks) < 0 ? errno : 0) &&
        !(code = hand_down(&actions, descriptors)) &&
        !(code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0)) &&
        !(code = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO)) &&
        !(code = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO)) &&
        !(code = posix_spawnattr_setsigmask(&attributes, &all)) &&
        !(code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK)))
        code =
            posix_spawn(ret_pid, program, &actions, &attributes, (char *[]){ (char *)title, (char *)call->mode, NULL },
                        call->variables ? call->variables : (char *[]){ NULL });
    if (chdir("/") < 0)
        log_warning("cannot change back to /: %s", strerror(errno));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

int reader_spawn(const struct execd *execd, const int *descriptors, pid_t *ret_pid)
{
    return spawn(execd, &(struct shepherd_call){ .directory = ".", .mode = READER_ARGUMENT }, READER_TITLE, descriptors,
                 ret_pid);
}

static bool start_nursery(const struct execd *execd, bool scoped, struct nursery *ret)
{
    AUTO(strv_free) struct strv variables = { 0 };
    if (scoped && execd->slice) {
        pairs_set(&variables, NURSERY_SLICE, execd->slice);
        strv_push_owned(&variables, xasprintf(NURSERY_LACKS "=%u", platform_lacks(&execd->platform)));
    }
    struct shepherd_call call = {
        .directory = ".", .mode = NURSERY_ARGUMENT, .scoped = scoped, .variables = variables.items
    };
    int ends[2];
    pid_t pid;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    if (spawn(execd, &call, NURSERY_TITLE, (int[]){ theirs, -1, -1, -1 }, &pid))
        return false;
    *ret = (struct nursery){ pid, take_fd(&ours) };
    return true;
}

/* False if the nursery is behind, or has died. */
static bool order_from_nursery(struct execd *execd, const struct shepherd_call *call, const int *descriptors)
{
    struct nursery *nursery = &execd->nurseries[call->scoped];
    size_t count = call->streams < 0 ? HANDED_DOWN - 1 : HANDED_DOWN;
    if (!nursery->pid && !start_nursery(execd, call->scoped, nursery))
        return false;
    if (fd_send_descriptors(nursery->socket, call->directory, strlen(call->directory), descriptors, count,
                            MSG_DONTWAIT) == 0)
        return true;
    if (waitpid(nursery->pid, NULL, WNOHANG) != 0) {
        close(nursery->socket);
        nursery->pid = 0;
    }
    return false;
}

void nurseries_stop(struct execd *execd)
{
    for (struct nursery *nursery = execd->nurseries; nursery < execd->nurseries + ARRAY_SIZE(execd->nurseries);
         nursery++) {
        if (!nursery->pid)
            continue;
        kill(nursery->pid, SIGKILL); /* the orders that it still has go to successors */
        close(nursery->socket);
        while (waitpid(nursery->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
        nursery->pid = 0;
    }
}

static int listen_at(struct sockaddr_un address, bool replace)
{
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (replace)
        unlink(address.sun_path);
    if (fd < 0 || fchmod(fd, 0600) < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(fd, SOMAXCONN) < 0)
        return -errno;
    return take_fd(&fd);
}

/* A successor makes do with either socket. */
int shepherd_spawn(struct execd *execd, const struct shepherd_call *call, pid_t *ret_pid, struct error *err)
{
    AUTO(closep) int in_directory =
                         listen_at(shepherd_address(execd->active_jobs, call->directory), call->is_successor),
                     at_mark = listen_at(mark_address(execd->marks, call->id), call->is_successor);
    int descriptors[HANDED_DOWN] = { in_directory, at_mark, call->mark, call->streams };
    if (in_directory < 0 && (!call->is_successor || at_mark < 0))
        return error_set(err, in_directory, "cannot make a socket in active_jobs/%s: %s", call->directory,
                         strerror(-in_directory));
    if (at_mark < 0 && !call->is_successor)
        return error_set(err, at_mark, "cannot make a socket in %s: %s", execd->marks_directory, strerror(-at_mark));
    AUTO(closep) int connection = shepherd_connect(execd, call->id, call->directory);
    if (connection < 0)
        return error_set(err, connection, "cannot connect to sge_shepherd: %s", strerror(-connection));
    if (!call->is_successor && order_from_nursery(execd, call, descriptors))
        return take_fd(&connection);
    AUTO(freep) char *title = xasprintf("sge_shepherd-%s", call->job);
    if ((errno = spawn(execd, call, title, descriptors, ret_pid)))
        return error_errno(err, "cannot start sge_shepherd");
    return take_fd(&connection);
}
