#include "interactive.h"

#include "base/file.h"
#include "base/number.h"
#include "base/version.h"
#include "callers.h"
#include "records.h"
#include "streams.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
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

/* Only a job's own session can be resumed, and no task's. */
static struct fault start_streamer(struct shepherd *shepherd, struct error *err)
{
    uint32_t seconds = shepherd->launch.order.role == ROLE_MASTER ? shepherd->config.qmaster.reconnect_seconds : 0;
    struct streams streams;
    int door[2] = { -1, -1 };
    if (seconds && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, door) < 0) {
        error_from_errno(err, "can't set up its streams");
        return FAULT_OF_HOST;
    }
    struct streamer_ends ends = { SHEPHERD_STREAM_FD, .door = door[1], seconds, shepherd->spec.terminal == CHOICE_YES };
    struct fault fault = streams_start(shepherd, ends, &shepherd->spec.stream_key, &streams, err);
    closep(&door[1]);
    shepherd->door = door[0];
    shepherd->client = streams.line;
    memcpy(shepherd->streams, streams.command, sizeof shepherd->streams);
    return fault;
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
    struct fault fault = start_streamer(shepherd, err);
    if (!fault.failed &&
        (!await_client(shepherd, shepherd->client) || !streams_hear_arrival(shepherd, shepherd->client)))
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

static void note_loss(struct shepherd *shepherd, bool has_waited)
{
    if (shepherd->wish == WISH_TERMINATE || shepherd->report.reason)
        return;
    if (has_waited)
        shepherd->report.reason =
            xasprintf(SESSION_LOST ", and was not resumed within %u s", shepherd->config.qmaster.reconnect_seconds);
    else
        shepherd->report.reason = xstrdup(
            shepherd->launch.order.role == ROLE_TASK ? "its client has gone" : SESSION_LOST ": its client has gone");
}

int interactive_hear(struct shepherd *shepherd)
{
    signed char number = 0;
    if (read(shepherd->client, &number, 1) == 1 && number != STREAMER_GAVE_UP)
        return MAX(number, 0);
    close(take_fd(&shepherd->client));
    note_loss(shepherd, number == STREAMER_GAVE_UP);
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
    signed char byte = (signed char)shepherd->report.exit_status;
    interactive_release(shepherd);
    if (interactive_by_daemon(shepherd))
        unlink(shepherd->launch.program_file);
    if (shepherd->client >= 0 && shepherd->report.start_usec && send(shepherd->client, &byte, 1, MSG_NOSIGNAL) == 1)
        while (callers_await(shepherd, shepherd->client, DELETED_PATIENCE_USEC) &&
               read(shepherd->client, &byte, 1) == 1)
            if (byte == STREAMER_GAVE_UP)
                note_loss(shepherd, true);
    closep(&(int){ take_fd(&shepherd->client) });
    closep(&(int){ take_fd(&shepherd->door) });
}
