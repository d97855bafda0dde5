#include "wrapper.h"

#include "amendment.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/signals.h"
#include "callers.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define SOCKET_NAME "wrapped"

/* Those up to SHEPHERD_MARK_FD are where execd puts them. */
enum { FIRST_FD = SHEPHERD_LISTENER_FD, CONTROL_FD = SHEPHERD_MARK_FD + 1, HOLDER_FD, OUTER_FD };
#define HANDED_OVER (OUTER_FD - FIRST_FD)

/* The first message to the inner shepherd. The second is a byte with the wish, and then any amendment. */
struct handover {
    char program[PATH_MAX], title[32];
    bool has[HANDED_OVER]; /* which descriptors come with it, by their places */
};

static const struct sockaddr_un address = { AF_UNIX, SOCKET_NAME };

static int hand_over(struct shepherd *shepherd, int line)
{
    const struct launch *launch = &shepherd->launch;
    const int all[HANDED_OVER] = { [SHEPHERD_LISTENER_FD - FIRST_FD] = shepherd->listeners[1],
                                   [SHEPHERD_STREAM_FD - FIRST_FD] = shepherd->has_listener ? SHEPHERD_STREAM_FD : -1,
                                   [SHEPHERD_MARK_LISTENER_FD - FIRST_FD] = shepherd->listeners[0],
                                   [SHEPHERD_MARK_FD - FIRST_FD] = shepherd->mark,
                                   [CONTROL_FD - FIRST_FD] = shepherd->control,
                                   [HOLDER_FD - FIRST_FD] = shepherd->holder };
    struct handover handover = { 0 };
    int present[HANDED_OVER];
    size_t count = 0;
    for (size_t i = 0; i < HANDED_OVER; i++)
        if ((handover.has[i] = all[i] >= 0))
            present[count++] = all[i];
    snprintf(handover.program, sizeof handover.program, "%s/sge_shepherd%s",
             pairs_get(&launch->variables, "SGE_BINARY_PATH"), launch->slice ? "_systemd" : "");
    snprintf(handover.title, sizeof handover.title, "sge_shepherd-%u", launch->order.job);
    AUTO(buf_free) struct buf state = { 0 };
    buf_putc(&state, (char)shepherd->wish);
    buf_append(&state, shepherd->amended.message.data, shepherd->amended.message.size);
    if (fd_send_descriptors(line, &handover, sizeof handover, present, count, 0) < 0 ||
        send(line, state.data, state.size, MSG_NOSIGNAL) < 0)
        return -errno;
    closep(&(int){ take_fd(&shepherd->control) });
    if (shepherd->has_listener)
        close(SHEPHERD_STREAM_FD);
    return 0;
}

static int listen_for_inner(const struct shepherd *shepherd)
{
    act_as_admin(shepherd);
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    unlink(SOCKET_NAME); /* a shepherd that died may have left it */
    bool listens = fd >= 0 && fchmod(fd, 0600) == 0 &&
                   bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 1) == 0;
    act_as_self();
    return listens ? take_fd(&fd) : -errno;
}

/* It runs as root, and so gets nothing of the job's. */
static pid_t start_wrapper(const struct shepherd *shepherd, struct error *err)
{
    const struct launch *launch = &shepherd->launch;
    AUTO(program_clear) struct program program = { .shell = xstrdup("/bin/sh") };
    strv_split(&program.words, shepherd_wrapper(shepherd), BLANKS);
    program.path = xstrdup(program.words.count ? program.words.items[0] : "");
    strv_extend(&program.environment, &launch->inherited);
    strv_extend(&program.environment, &launch->variables);
    strv_push_owned(&program.environment,
                    xasprintf("PATH=%s:" SYSTEM_PATH, pairs_get(&launch->variables, "SGE_BINARY_PATH")));
    pairs_fold(&program.environment);
    pid_t child = strchr(program.path, '/') && access(program.path, X_OK) < 0 ? -1 : fork();
    if (child < 0)
        return error_errno(err, "unable to start the shepherd_cmd \"%s\"", program.path);
    if (child == 0) {
        signals_reset();
        setsid();
        program_exec(&program);
        _exit(127);
    }
    return child;
}

static struct fault miss_inner(const struct shepherd *shepherd, int status, struct error *err)
{
    AUTO(freep) char *end = WIFEXITED(status) ? xasprintf("exited with status %d", WEXITSTATUS(status))
                                              : xasprintf("died through %s", signal_name(WTERMSIG(status)).text);
    error_format(err, 1, "the shepherd_cmd \"%s\" %s, and has not started sge_shepherd in the job's spool directory",
                 shepherd_wrapper(shepherd), end);
    return FAULT_OF_HOST;
}

struct fault wrapper_run(struct shepherd *shepherd, struct error *err)
{
    int status;
    if (!callers_await_go(shepherd))
        return fault_of_early_end(err);
    AUTO(closep) int listener = listen_for_inner(shepherd), line = -1;
    if (listener < 0)
        error_format(err, 1, "cannot make a socket for the shepherd_cmd: %s", strerror(-listener));
    pid_t wrapper = listener < 0 ? -1 : start_wrapper(shepherd, err);
    if (wrapper < 0)
        return FAULT_OF_HOST;
    while (line < 0 || hand_over(shepherd, line) < 0) {
        closep(&(int){ take_fd(&line) });
        if (callers_wait(shepherd, listener, NEVER))
            line = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (shepherd->wish == WISH_TERMINATE)
            return fault_of_early_end(err);
        if (tree_reap(&shepherd->tree, wrapper, &status))
            return miss_inner(shepherd, status, err);
    }
    close(take_fd(&listener));
    waitpid(wrapper, NULL, 0);
    poll(&(struct pollfd){ .fd = line }, 1, -1); /* without events, this waits for the hang-up */
    tree_end(&shepherd->tree);
    return NO_FAULT;
}

/* By way of places above all of them, so that no move overwrites a descriptor that is still to be moved. */
static bool place_descriptors(const struct handover *handover, const int *received, int line)
{
    int raised[HANDED_OVER + 1];
    for (size_t i = 0; i < HANDED_OVER; i++)
        raised[i] = handover->has[i] ? fcntl(*received++, F_DUPFD, OUTER_FD + 1) : -1;
    raised[HANDED_OVER] = fcntl(line, F_DUPFD, OUTER_FD + 1);
    for (int i = 0; i <= HANDED_OVER; i++) {
        if (i < HANDED_OVER && !handover->has[i])
            close(FIRST_FD + i);
        else if (dup2(raised[i], FIRST_FD + i) < 0)
            return false;
    }
    process_close_from(OUTER_FD + 1);
    return true;
}

void wrapper_seek_outer(void)
{
    struct stat directory;
    AUTO(closep) int line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (line < 0 || stat(".", &directory) < 0)
        return;
    files_act_as(directory.st_uid, directory.st_gid);
    int rc = connect(line, (const struct sockaddr *)&address, sizeof address);
    act_as_self();
    if (rc < 0)
        return;

    struct handover handover;
    int received[HANDED_OVER] = { 0 };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof received)];
    struct iovec data = { &handover, sizeof handover };
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control
    };
    const struct cmsghdr *rights = recvmsg(line, &message, 0) == sizeof handover ? CMSG_FIRSTHDR(&message) : NULL;
    if (!rights || message.msg_flags & MSG_CTRUNC)
        _exit(1);
    memcpy(received, CMSG_DATA(rights), MIN(sizeof received, rights->cmsg_len - CMSG_LEN(0)));
    signal(SIGCHLD, SIG_DFL);
    if (place_descriptors(&handover, received, line))
        execv(handover.program, (char *[]){ handover.title, WRAPPED_ARGUMENT, NULL });
    _exit(1);
}

/* What the wrapper exports is meant for the job, such as where its Kerberos tickets are. */
void wrapper_take_over(struct shepherd *shepherd)
{
    AUTO(buf_free) struct buf state = { 0 };
    shepherd->control = descriptor_inherit(CONTROL_FD);
    shepherd->holder = descriptor_inherit(HOLDER_FD);
    shepherd->outer = descriptor_inherit(OUTER_FD);
    ssize_t size = callers_receive(shepherd->outer, 0, &state);
    shepherd->wish = size > 0 ? (enum run_wish)state.data[0] : WISH_TERMINATE;
    if (size > 1)
        amendment_take(shepherd, state.data + 1, state.size - 1);
    for (char **entry = environ; *entry; entry++)
        if (!pattern_match("_=*|SHLVL=*|OLDPWD=*", *entry))
            strv_push(&shepherd->launch.inherited, *entry);
}

/* Nobody reads this message. While it waits, the connection stays open, and execd leaves the directory to the wrapper.
 */
void wrapper_hand_back(const struct shepherd *shepherd)
{
    if (shepherd->outer >= 0 && shepherd->control >= 0)
        fd_send_descriptors(shepherd->outer, "", 1, &shepherd->control, 1, 0);
}
