#include "daemon/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/service.h"

#include <sys/mman.h>
#include <sys/wait.h>

#define MOST_OUTPUT_BYTES (4 * KIB)
#define LEAST_PAUSE_USEC 2000
#define MOST_PAUSE_USEC 50000
#define CANNOT_RUN 127

/* The output goes to a file in memory, so the program can outlive the daemon and meets no SIGPIPE. */
struct command_run {
    struct command_call call;
    struct command_run **place;
    struct event *timer;
    char *path;
    pid_t pid; /* or a negative errno */
    int output, status;
    bool has_ended;
    pid_t guard;
    int lifeline; /* the guard's input */
    uint64_t start_usec;
};

/* It reads the number of a session, and kills that when its input ends. A shell has neither our memory nor our name. */
static const char guard_script[] = "read -r session || exit; read -r line; kill -KILL -$session\n"
                                   "for file in /proc/[0-9]*/stat; do\n"
                                   "  read -r line <$file && set -- ${line##*) } && [ $4 = $session ] &&\n"
                                   "    kill -KILL -$3\n"
                                   "done";

static int start_guard(struct command_run *run)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -errno;
    if ((run->guard = fork()) == 0) {
        if (setsid() >= 0 && dup2(ends[0], STDIN_FILENO) >= 0 &&
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0 && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0) {
            process_close_from(STDERR_FILENO + 1);
            execve("/bin/sh", (char *[]){ "sh", "-c", (char *)guard_script, NULL }, (char *[]){ NULL });
        }
        _exit(CANNOT_RUN);
    }
    int rc = run->guard < 0 ? -errno : 0;
    close(ends[0]);
    run->lifeline = ends[1];
    return rc;
}

/* Says whether it is gone. What a program leaves running when it ends in time is spared. */
static bool dismiss_guard(struct command_run *run)
{
    if (run->guard > 0 && run->lifeline >= 0)
        kill(run->guard, SIGKILL);
    if (run->guard > 0 && waitpid(run->guard, NULL, WNOHANG) == 0)
        return false;
    closep(&run->lifeline);
    return true;
}

/* The child lets go of our sockets and locks before it touches a path that may hang. */
static pid_t spawn(const struct strv *words, const struct strv *environment, int output, const int *pid_file)
{
    AUTO(strv_free) struct strv through_shell = { 0 };
    strv_push(&through_shell, "sh");
    strv_extend(&through_shell, words);
    pid_t child = fork();
    if (child != 0)
        return child < 0 ? -errno : child;
    signals_reset();
    files_act_as(geteuid(), getegid());
    if (setsid() >= 0 && (!pid_file || dprintf(*pid_file, "%d\n", getpid()) > 0) && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0 && dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && chdir("/") == 0) {
        process_close_from(STDERR_FILENO + 1);
        execve(words->items[0], words->items, environment->items);
        if (errno == ENOEXEC)
            execve("/bin/sh", through_shell.items, environment->items);
    }
    _exit(CANNOT_RUN);
}

static char *first_line(const struct command_run *run)
{
    char text[MOST_OUTPUT_BYTES + 1] = "";
    ssize_t size = pread(run->output, text, MOST_OUTPUT_BYTES, 0);
    char *line = text + (size > 0 ? strspn(text, BLANKS) : 0);
    line[strcspn(line, "\r\n")] = '\0';
    return *line ? xstrdup(line) : NULL;
}

static char *describe_end(const struct command_run *run, int status)
{
    char *line = first_line(run);
    if (line)
        return line;
    if (run->pid < 0)
        return xasprintf("%s cannot be started: %s", run->path, strerror(-run->pid));
    if (WIFSIGNALED(status))
        return xasprintf("%s was killed by %s", run->path, signal_name(WTERMSIG(status)).text);
    return WEXITSTATUS(status) == CANNOT_RUN ? xasprintf("%s is missing, or cannot be run", run->path)
                                             : xasprintf("%s exited with status %d", run->path, WEXITSTATUS(status));
}

void command_cancel(struct command_run *run)
{
    run->call.done = NULL;
    if (run->pid < 0 || run->has_ended)
        return;
    closep(&run->lifeline);
    run->lifeline = -1;
    kill(-run->pid, SIGKILL);
    kill(run->pid, SIGKILL); /* it may have no group yet */
}

static void time_out(struct command_run *run)
{
    command_done *done = run->call.done;
    AUTO(freep) char *line = first_line(run),
                     *failure = xasprintf("%s%s%s did not end within %u s%s", text_or(line, ""), line ? " (" : "",
                                          run->path, run->call.timeout_seconds, line ? ")" : "");
    command_cancel(run);
    done((struct command_result){ failure }, run->call.context);
}

static void finish(struct command_run *run, int status)
{
    AUTO(freep) char *failure = run->pid < 0 || status ? describe_end(run, status) : NULL;
    if (run->place)
        *run->place = NULL;
    if (run->call.done)
        run->call.done((struct command_result){ failure, WIFSIGNALED(status) }, run->call.context);
    if (run->output >= 0) {
        fcntl(run->output, F_ADD_SEALS, F_SEAL_GROW); /* for what it has left running */
        close(run->output);
    }
    event_free(run->timer);
    free(run->path);
    free(run);
}

static void on_look(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct command_run *run = context;
    uint64_t age_usec = monotonic_usec() - run->start_usec;
    run->has_ended = run->has_ended || run->pid < 0 || waitpid(run->pid, &run->status, WNOHANG) != 0;
    if (run->has_ended && dismiss_guard(run)) {
        finish(run, run->status);
        return;
    }
    bool floods =
        lseek(run->output, 0, SEEK_END) > (off_t)MOST_OUTPUT_BYTES && ftruncate(run->output, MOST_OUTPUT_BYTES) == 0;
    timer_start(run->timer, floods ? LEAST_PAUSE_USEC : MIN(MOST_PAUSE_USEC, LEAST_PAUSE_USEC + age_usec / 4));
    if (!run->has_ended && run->call.done && run->call.timeout_seconds &&
        age_usec >= run->call.timeout_seconds * USEC_PER_SEC)
        time_out(run);
}

void command_start(struct event_base *loop, const struct cell *cell, struct command_call call,
                   struct command_run **place)
{
    AUTO(strv_free) struct strv environment = { 0 };
    struct command_run *run = xmalloc(sizeof *run);
    if (place)
        *place = run;
    *run = (struct command_run){ call,
                                 place,
                                 timer_new(loop, on_look, run),
                                 xstrdup(call.words->items[0]),
                                 .output = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                                 .lifeline = -1,
                                 .start_usec = monotonic_usec() };
    strv_push_owned(&environment,
                    xasprintf("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:%s/bin/" PRODUCT_ARCH,
                              cell->root));
    strv_push_owned(&environment, xasprintf("SGE_ROOT=%s", cell->root));
    strv_push_owned(&environment, xasprintf("SGE_CELL=%s", cell->name));
    strv_push_owned(&environment, xasprintf("SGE_QMASTER_PORT=%u", cell->qmaster_port));
    strv_push_owned(&environment, xasprintf("SGE_BINARY_PATH=%s/bin/" PRODUCT_ARCH, cell->root));
    if (call.variables)
        strv_extend(&environment, call.variables);
    int rc = run->output < 0 || fcntl(run->output, F_SETFL, O_APPEND) < 0 ? -errno : 0;
    if (rc == 0 && call.ends_with_daemon)
        rc = start_guard(run);
    run->pid =
        rc < 0 ? rc
               : spawn(call.words, &environment, run->output, call.ends_with_daemon ? &run->lifeline : call.pid_file);
    timer_start(run->timer, LEAST_PAUSE_USEC);
}
