/* The streams of qrsh and qlogin: through a streamer, or through a daemon of the site's choice, such as sshd -i. */
#include "base/file.h"
#include "base/number.h"
#include "base/version.h"
#include "containment.h"
#include "streamer.h"

#include <poll.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define CLIENT_PATIENCE_USEC (360 * USEC_PER_SEC) /* qrsh learns the port from qmaster, which may be restarting */
#define DELETED_PATIENCE_USEC (2 * USEC_PER_SEC)

static const char *daemon_of(const struct shepherd *shepherd)
{
    return config_daemon_for(&shepherd->config, shepherd->spec.interaction);
}

bool interactive_by_daemon(const struct shepherd *shepherd)
{
    return shepherd->launch.port && daemon_of(shepherd);
}

static int open_terminal(struct shepherd *shepherd, struct streamer_ends *ends)
{
    int *job = shepherd->streams;
    files_act_as(shepherd->owner.uid, shepherd->owner.gid); /* it belongs to whoever opens it */
    int rc = openpty(&ends->output, &job[0], NULL, NULL, NULL);
    files_act_as(geteuid(), getegid());
    return rc < 0 || (ends->input = dup(ends->output)) < 0 || (job[1] = dup(job[0])) < 0 || (job[2] = dup(job[0])) < 0
               ? -errno
               : 0;
}

static int open_pipes(struct shepherd *shepherd, struct streamer_ends *ends)
{
    int *const ours[] = { &ends->input, &ends->output, &ends->errors };
    files_act_as(shepherd->owner.uid, shepherd->owner.gid); /* or the job could not open /dev/stdout */
    int rc = 0;
    for (int i = 0, pair[2]; i < 3 && (rc = pipe(pair)) == 0; i++) {
        shepherd->streams[i] = pair[i != STDIN_FILENO];
        *ours[i] = pair[i == STDIN_FILENO];
    }
    files_act_as(geteuid(), getegid());
    return rc;
}

static void be_streamer(struct shepherd *shepherd, struct streamer_ends ends)
{
    const int kept[] = { ends.listener, ends.shepherd, ends.input, ends.output, ends.errors };
    int highest = 0;
    for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
        highest = MAX(highest, kept[i]);
        if (kept[i] >= 0 && fcntl(kept[i], F_SETFL, O_NONBLOCK) < 0)
            return;
    }
    for (int fd = STDERR_FILENO + 1; fd < highest; fd++)
        if (fd != kept[0] && fd != kept[1] && fd != kept[2] && fd != kept[3] && fd != kept[4])
            close(fd);
    closefrom(highest + 1);
    prctl(PR_SET_NAME, "sge_streamer");
    if (person_become(shepherd, &shepherd->owner, true, &(struct error){ 0 }) == 0)
        streamer_run(ends, &shepherd->spec.stream_key);
}

static int start_streamer(struct shepherd *shepherd, struct error *err)
{
    struct streamer_ends ends = { SHEPHERD_STREAM_FD, -1, -1, -1, -1, shepherd->spec.terminal == CHOICE_YES };
    int line[2];
    if (shepherd->spec.stream_key.size != STREAM_KEY_BYTES)
        return error_set(err, -EINVAL, "there is no key for its streams");
    if ((ends.terminal ? open_terminal(shepherd, &ends) : open_pipes(shepherd, &ends)) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) < 0 || (shepherd->streamer = fork()) < 0)
        return error_errno(err, "can't set up its streams");
    ends.shepherd = line[1];
    if (shepherd->streamer == 0) {
        be_streamer(shepherd, ends);
        _exit(0);
    }
    shepherd->client = line[0];
    ids_push(&shepherd->tree.spared, (uint32_t)shepherd->streamer);
    const int theirs[] = { ends.shepherd, ends.input, ends.output, ends.errors };
    for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
        closep(&theirs[i]);
    return 0;
}

/* The file is made by root in root's directory, and then given away. */
static int accept_for_daemon(struct shepherd *shepherd, struct error *err)
{
    const char *path = shepherd->launch.program_file;
    int *job = shepherd->streams;
    if (geteuid() != 0)
        return error_set(err, -EPERM, "\"%s\" needs an sge_execd that runs as root", daemon_of(shepherd));
    if (!supervise_await(shepherd, SHEPHERD_STREAM_FD, CLIENT_PATIENCE_USEC, 0))
        return error_set(err, -ETIMEDOUT, "its client did not connect");
    if ((job[0] = accept(SHEPHERD_STREAM_FD, NULL, NULL)) < 0 || (job[1] = dup(job[0])) < 0 ||
        (job[2] = open("/dev/null", O_WRONLY)) < 0)
        return error_errno(err, "can't accept its client");
    if (tree_remove(AT_FDCWD, path) < 0 || file_write(AT_FDCWD, path, 0600, "", 0) < 0 ||
        chown(path, shepherd->owner.uid, shepherd->owner.gid) < 0)
        return error_errno(err, "can't write %s", path);
    return 0;
}

static int await_client(struct shepherd *shepherd, struct error *err)
{
    char arrived;
    if (daemon_of(shepherd))
        return accept_for_daemon(shepherd, err);
    if (start_streamer(shepherd, err) < 0)
        return -EIO;
    if (!supervise_await(shepherd, shepherd->client, CLIENT_PATIENCE_USEC, 0) ||
        read(shepherd->client, &arrived, 1) != 1)
        return error_set(err, -ETIMEDOUT, "its client did not connect");
    return 0;
}

int interactive_open(struct shepherd *shepherd, struct error *err)
{
    if (!shepherd->launch.port)
        return 0;
    if (!shepherd->has_listener)
        return error_set(err, -EPIPE, "its first shepherd died, and its port with it");
    int rc = await_client(shepherd, err);
    close(SHEPHERD_STREAM_FD);
    return rc;
}

void interactive_release(struct shepherd *shepherd)
{
    for (size_t i = 0; i < ARRAY_SIZE(shepherd->streams); i++)
        closep(&(int){ take_fd(&shepherd->streams[i]) });
}

int interactive_attach(struct shepherd *shepherd, struct error *err)
{
    for (int fd = 0; fd < 3; fd++)
        if (dup2(shepherd->streams[fd == STDERR_FILENO && shepherd->spec.merge && !daemon_of(shepherd) ? 1 : fd], fd) <
            0)
            return error_errno(err, "can't attach its streams");
    interactive_release(shepherd);
    if (!daemon_of(shepherd) && shepherd->spec.terminal == CHOICE_YES && ioctl(STDIN_FILENO, TIOCSCTTY, 0) < 0)
        return error_errno(err, "can't attach its terminal");
    return 0;
}

/* The daemon runs as root, and so gets nothing of the job's environment. */
static void exec_daemon(const struct shepherd *shepherd, const struct buf *packed, struct error *err)
{
    AUTO(program_clear) struct program daemon = { .shell = xstrdup("/bin/sh") };
    strv_split(&daemon.words, daemon_of(shepherd), BLANKS);
    strv_push(&daemon.environment, "PATH=" SYSTEM_PATH);
    strv_extend(&daemon.environment, &shepherd->launch.variables);
    daemon.path = xstrdup(daemon.words.items[0]);
    if (file_write(AT_FDCWD, shepherd->launch.program_file, 0600, packed->data, packed->size) == 0 && seteuid(0) == 0 &&
        setgid(0) == 0 && chdir("/") == 0)
        program_exec(&daemon);
    error_from_errno(err, "unable to start \"%s\"", daemon_of(shepherd));
}

void interactive_exec(const struct shepherd *shepherd, const struct program *program, struct error *err)
{
    AUTO(buf_free) struct buf packed = { 0 };
    object_pack(&program_type, program, &packed);
    if (daemon_of(shepherd)) {
        exec_daemon(shepherd, &packed, err);
        return;
    }
    AUTO(closep) int fd = memfd_create("command", 0);
    AUTO(freep) char *number = xasprintf("%d", fd),
                     *starter = xasprintf("%s/utilbin/" PRODUCT_ARCH "/qrsh_starter",
                                          pairs_get(&shepherd->launch.variables, "SGE_ROOT"));
    if (fd >= 0 && fd_write_all(fd, packed.data, packed.size) == 0 && lseek(fd, 0, SEEK_SET) == 0)
        execve(starter, (char *[]){ starter, number, NULL }, (char *[]){ NULL });
    error_from_errno(err, "unable to start \"%s\"", starter);
}

void interactive_hear(struct shepherd *shepherd)
{
    char number;
    if (read(shepherd->client, &number, 1) == 1) {
        if (number > 0)
            kill(-shepherd->job, number);
        return;
    }
    close(take_fd(&shepherd->client));
    if (shepherd->wish != WISH_TERMINATE && !shepherd->report.reason)
        shepherd->report.reason = xstrdup("its client has gone");
    shepherd->wish = WISH_TERMINATE;
}

int interactive_status(const struct shepherd *shepherd, int status)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (interactive_by_daemon(shepherd) && file_read(AT_FDCWD, shepherd->launch.program_file, 16, &text) == 0)
        parse_i32(buf_text(&text), &status);
    return status;
}

/* The job is not over until qrsh has all its output, unless it is deleted. */
void interactive_close(struct shepherd *shepherd)
{
    char byte = (char)shepherd->report.exit_status;
    interactive_release(shepherd);
    if (interactive_by_daemon(shepherd))
        unlink(shepherd->launch.program_file);
    if (shepherd->client >= 0 && shepherd->report.start_usec && send(shepherd->client, &byte, 1, MSG_NOSIGNAL) == 1)
        while (supervise_await(shepherd, shepherd->client, NEVER, DELETED_PATIENCE_USEC) &&
               read(shepherd->client, &byte, 1) == 1)
            continue;
    closep(&(int){ take_fd(&shepherd->client) });
}
