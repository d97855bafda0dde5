#include "interactive.h"

#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/version.h"
#include "callers.h"
#include "person.h"
#include "records.h"
#include "streamer.h"

#include <poll.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#define CLIENT_PATIENCE_USEC (360 * USEC_PER_SEC) /* under an execd that does not say when the client is late */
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
    act_as_owner(shepherd); /* it belongs to whoever opens it */
    int rc = openpty(&ends->output, &job[0], NULL, NULL, NULL);
    act_as_self();
    return rc < 0 || (ends->input = dup(ends->output)) < 0 || (job[1] = dup(job[0])) < 0 || (job[2] = dup(job[0])) < 0
               ? -errno
               : 0;
}

static int open_pipes(struct shepherd *shepherd, struct streamer_ends *ends)
{
    int *const ours[] = { &ends->input, &ends->output, &ends->errors };
    act_as_owner(shepherd); /* or the job could not open /dev/stdout */
    int rc = 0;
    for (int i = 0, pair[2]; i < 3 && (rc = pipe(pair)) == 0; i++) {
        shepherd->streams[i] = pair[i != STDIN_FILENO];
        *ours[i] = pair[i == STDIN_FILENO];
    }
    act_as_self();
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
    process_close_from(highest + 1);
    prctl(PR_SET_NAME, "sge_streamer");
    if (person_become(shepherd, &shepherd->owner, true, &(struct error){ 0 }) == 0)
        streamer_run(ends, &shepherd->spec.stream_key);
}

static struct fault start_streamer(struct shepherd *shepherd, struct error *err)
{
    struct streamer_ends ends = { SHEPHERD_STREAM_FD, -1, -1, -1, -1, shepherd->spec.terminal == CHOICE_YES };
    int line[2];
    bool has_ends = (ends.terminal ? open_terminal(shepherd, &ends) : open_pipes(shepherd, &ends)) == 0;
    if (!has_ends || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) < 0 ||
        (shepherd->streamer = fork()) < 0) {
        error_from_errno(err, "can't set up its streams");
        return has_ends ? FAULT_OF_HOST : FAULT_OF_JOB_ON_HOST(FAILED_BEFORE_JOB); /* any user can use up terminals */
    }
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
    return NO_FAULT;
}

/* Only execd knows whether qrsh can have learnt the port, so it keeps the time. */
static bool await_client(struct shepherd *shepherd, int fd)
{
    uint64_t until = shepherd->launch.handshake ? NEVER : monotonic_usec() + CLIENT_PATIENCE_USEC;
    bool arrived = false;
    shepherd->progress.listening = true;
    records_write_progress(shepherd, &(struct error){ 0 }); /* a new execd also asks */
    callers_announce(shepherd, NEWS_LISTENING);
    while (!arrived && shepherd->wish != WISH_TERMINATE && !shepherd->client_is_late && monotonic_usec() < until)
        arrived = callers_wait(shepherd, fd, until);
    shepherd->news = 0;
    return arrived;
}

static struct fault miss_client(struct error *err)
{
    error_format(err, 1, "its client did not connect");
    return FAULT_AT(FAILED_AFTER_JOB);
}

/* The file is made by root in root's directory, and then given away. */
static struct fault accept_for_daemon(struct shepherd *shepherd, struct error *err)
{
    const char *path = shepherd->launch.program_file;
    int *job = shepherd->streams;
    if (!await_client(shepherd, SHEPHERD_STREAM_FD) || (job[0] = accept(SHEPHERD_STREAM_FD, NULL, NULL)) < 0)
        return miss_client(err);
    if ((job[1] = dup(job[0])) < 0 || (job[2] = open("/dev/null", O_WRONLY)) < 0 || tree_remove(AT_FDCWD, path) < 0 ||
        file_write(AT_FDCWD, path, 0600, "", 0) < 0 || chown(path, shepherd->owner.uid, shepherd->owner.gid) < 0) {
        error_from_errno(err, "can't write %s", path);
        return FAULT_OF_HOST;
    }
    return NO_FAULT;
}

static struct fault accept_by_streamer(struct shepherd *shepherd, struct error *err)
{
    char arrived;
    struct fault fault = start_streamer(shepherd, err);
    if (!fault.failed && (!await_client(shepherd, shepherd->client) || read(shepherd->client, &arrived, 1) != 1))
        return miss_client(err);
    return fault;
}

struct fault interactive_check(const struct shepherd *shepherd, struct error *err)
{
    if (!shepherd->launch.port)
        return NO_FAULT;
    if (!daemon_of(shepherd) && shepherd->spec.stream_key.size != STREAM_KEY_BYTES) {
        error_format(err, 1, "there is no key for its streams");
        return FAULT_OF_JOB;
    }
    if (!shepherd->has_listener)
        error_format(err, 1, "its first shepherd died, and its port with it");
    else if (daemon_of(shepherd) && geteuid() != 0)
        error_format(err, 1, "\"%s\" needs an sge_execd that runs as root", daemon_of(shepherd));
    else
        return NO_FAULT;
    return FAULT_OF_JOB_ON_HOST(FAILED_TO_START);
}

struct fault interactive_open(struct shepherd *shepherd, struct error *err)
{
    if (!shepherd->launch.port)
        return NO_FAULT;
    struct fault fault = daemon_of(shepherd) ? accept_for_daemon(shepherd, err) : accept_by_streamer(shepherd, err);
    close(SHEPHERD_STREAM_FD);
    return fault;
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

int interactive_hear(struct shepherd *shepherd)
{
    char number;
    if (read(shepherd->client, &number, 1) == 1)
        return MAX(number, 0);
    close(take_fd(&shepherd->client));
    if (shepherd->wish != WISH_TERMINATE && !shepherd->report.reason)
        shepherd->report.reason = xstrdup("its client has gone");
    shepherd->wish = WISH_TERMINATE;
    return 0;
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
        while (callers_await(shepherd, shepherd->client, DELETED_PATIENCE_USEC) &&
               read(shepherd->client, &byte, 1) == 1)
            continue;
    closep(&(int){ take_fd(&shepherd->client) });
}
