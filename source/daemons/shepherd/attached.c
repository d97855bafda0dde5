#include "attached.h"

#include "base/signals.h"
#include "command.h"
#include "containment.h"
#include "descriptors.h"
#include "environment.h"
#include "interactive.h"
#include "person.h"
#include "records.h"
#include "rlimits.h"
#include "streams.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define LAST_WORDS_USEC (2 * USEC_PER_SEC)
#define HANG_UP_PATIENCE_MSEC 2000
#define RECHECK_USEC 2000

/* It gets the job's variables, and then takes the job's place in this copy of the shepherd. A shell is no login shell,
 * whose profile would set PATH anew. */
static void exec_command(struct shepherd *shepherd, const struct buf *command, struct error *err)
{
    AUTO(program_clear) struct program program = { .shell = xstrdup("/bin/sh") };
    AUTO(job_files_clear) struct job_files of_job = { 0 }, own = { 0 };
    AUTO(strv_free) struct strv ours = { 0 };
    struct job_spec *spec = &shepherd->spec;
    signals_reset();
    files_find(shepherd, false, &of_job);
    environment_for_owner(shepherd, &of_job, &program.environment);
    environment_of_run(shepherd, &of_job, &ours);
    strv_free(&spec->variables);
    strv_free(&spec->shells);
    if (records_read_command(spec, command, err) < 0)
        return;
    if (!spec->command) {
        spec->command = xstrdup(shepherd->owner.shell);
        spec->no_shell = true;
    }
    files_name(shepherd, &own);
    program.directory = xstrdup(own.directory);
    EACH (char, entry, &spec->variables) { /* -V may bring those of another job */
        AUTO(freep) char *name = pair_name(entry);
        if (!pairs_get(&ours, name))
            strv_push(&program.environment, entry);
    }
    strv_push_owned(&program.environment, xasprintf("PWD=%s", own.directory));
    environment_add_display(shepherd, &program.environment);
    pairs_fold(&program.environment);
    if (spec->umask)
        umask((mode_t)strtoul(spec->umask, NULL, 8));
    shepherd->config.rsh_daemon = shepherd->checkpoint.restart_command = NULL;
    shepherd->launch.port = MAX(shepherd->launch.port, 1); /* which says that it has streams */
    if (setsid() < 0)
        error_from_errno(err, "can't start a session");
    else if (interactive_attach(shepherd, err) == 0)
        command_exec_job(shepherd, &own, &program, err);
}

static void hang_up(pid_t command, int signals)
{
    struct signalfd_siginfo signal;
    kill(-command, SIGHUP);
    while (waitpid(command, NULL, WNOHANG) == 0 &&
           poll(&(struct pollfd){ signals, POLLIN, 0 }, 1, HANG_UP_PATIENCE_MSEC) > 0 &&
           read(signals, &signal, sizeof signal) > 0)
        continue;
    kill(-command, SIGKILL);
}

/* Passes signals on, until the command ends or its client or the shepherd has gone. */
static void await_command(pid_t command, int line, int signals, pid_t shepherd)
{
    struct pollfd sources[] = { { line, POLLIN, 0 }, { signals, POLLIN, 0 } };
    struct signalfd_siginfo signal;
    int status;
    char byte = 0;
    while (waitpid(command, &status, WNOHANG) != command) {
        if (getppid() != shepherd || poll(sources, ARRAY_SIZE(sources), -1) < 0 ||
            (sources[0].revents && read(line, &byte, 1) != 1) ||
            (sources[1].revents && read(signals, &signal, sizeof signal) < 0)) {
            hang_up(command, signals);
            return;
        }
        if (sources[0].revents)
            kill(-command, byte);
    }
    byte = (char)(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    send(line, &byte, 1, MSG_NOSIGNAL); /* the streamer may have gone */
}

static int fail(const struct shepherd *shepherd, const struct error *err)
{
    int errors = shepherd->streams[STDERR_FILENO]; /* until it is in its place */
    dprintf(errors < 0 ? STDERR_FILENO : errors, "qrsh: %s\n", err->text);
    return 1;
}

/* If memory runs out, the kernel is to take the command before the job. */
static int enter_job(struct shepherd *shepherd, struct error *err)
{
    file_write(AT_FDCWD, "/proc/self/oom_score_adj", 0, "1000", strlen("1000")); /* it is only a preference */
    return limits_set(shepherd, err) < 0 || limits_bind(&shepherd->launch.cpus, 0, err) < 0 ||
                   limits_bind_memory(shepherd, err) < 0
               ? -EPERM
               : person_become(shepherd, &shepherd->owner, true, err);
}

/* Nothing happens until the gate opens, by when this process is contained. */
static void be_parent(struct shepherd *shepherd, const struct buf *packed, const struct streams *streams, int gate)
{
    const int kept[] = { gate, streams->line, streams->command[0], streams->command[1], streams->command[2] };
    pid_t parent = getppid(), command = -1;
    struct error err;
    sigset_t set;
    char byte;
    descriptors_keep_only(kept, ARRAY_SIZE(kept));
    prctl(PR_SET_NAME, "sge_attached");
    memcpy(shepherd->streams, streams->command, sizeof shepherd->streams);
    if (read(gate, &byte, 1) != 1)
        return;
    int rc = enter_job(shepherd, &err);
    if (!streams_hear_arrival(shepherd, streams->line))
        return;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    int signals = signalfd(-1, &set, SFD_CLOEXEC);
    if (rc == 0 && (signals < 0 || prctl(PR_SET_PDEATHSIG, SIGCHLD) < 0 || (command = fork()) < 0))
        error_from_errno(&err, "can't start the command");
    if (command == 0) {
        exec_command(shepherd, packed, &err);
        _exit(fail(shepherd, &err));
    }
    if (command < 0) {
        send(streams->line, &(char){ (char)fail(shepherd, &err) }, 1, MSG_NOSIGNAL);
        return;
    }
    interactive_release(shepherd);
    await_command(command, streams->line, signals, parent);
}

static int start_parent(struct shepherd *shepherd, const struct buf *command, const struct streams *streams,
                        struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "can't start the command");
    AUTO(closep) int gate = ends[0], opener = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return error_errno(err, "can't start the command");
    if (pid == 0) {
        be_parent(shepherd, command, streams, gate);
        _exit(0);
    }
    if (containment_adopt(shepherd, pid, err) < 0)
        return -EIO;
    return write(opener, "", 1) < 0 ? error_errno(err, "can't start the command") : 0;
}

static uint32_t count_streamers(struct shepherd *shepherd)
{
    struct ids *streamers = &shepherd->attached;
    for (uint32_t i = streamers->count; i-- > 0;)
        if (!tree_spares(&shepherd->tree, streamers->items[i]))
            streamers->items[i] = streamers->items[--streamers->count];
    return streamers->count;
}

static int start(struct shepherd *shepherd, const struct attach_call *call, struct error *err)
{
    AUTO(job_spec_clear) struct job_spec given = { 0 };
    const struct buf *command = &call->request.command;
    struct streams streams;
    if (count_streamers(shepherd) >= ATTACH_MOST_EACH_RUN)
        return error_set(err, -EMFILE, "%d commands are attached to it already", ATTACH_MOST_EACH_RUN);
    if (object_unpack(&job_spec_type, &given, command->data, command->size, err) < 0)
        return -EBADMSG;
    struct streamer_ends ends = { call->listener, .door = -1, .terminal = given.terminal == CHOICE_YES,
                                  .is_attached = true };
    int rc = streams_start(shepherd, ends, &call->request.key, &streams, err).failed ? -EIO : 0;
    if (rc == 0) {
        ids_push(&shepherd->attached, (uint32_t)streams.streamer);
        rc = start_parent(shepherd, command, &streams, err);
    }
    closep(&streams.line);
    for (size_t i = 0; i < ARRAY_SIZE(streams.command); i++)
        closep(&streams.command[i]);
    return rc;
}

void attached_start(struct shepherd *shepherd)
{
    EACH (struct attach_call, call, &shepherd->attach_calls) {
        struct error err;
        if (shepherd->wish != WISH_RUN)
            attach_answer_send(call->execd, REPLY_ATTACH_NOT_NOW, NULL);
        else if (start(shepherd, call, &err) < 0)
            attach_answer_send(call->execd, REPLY_ATTACH_FAILED, err.text);
        else
            attach_answer_send(call->execd, 0, NULL);
        close(call->execd);
        close(call->listener);
        attach_request_clear(&call->request);
        free(call);
    }
    vec_free(&shepherd->attach_calls);
}

void attached_dismiss(struct shepherd *shepherd)
{
    int status;
    for (uint64_t end = monotonic_usec() + LAST_WORDS_USEC; count_streamers(shepherd) && monotonic_usec() < end;) {
        usleep(RECHECK_USEC);
        tree_reap(&shepherd->tree, 0, &status);
    }
}
