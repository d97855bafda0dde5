/* The site's rsh_command holds the job's connection, so it has to go when qrsh does, even by SIGKILL. It is often a
 * script around ssh. So a process stands between them, which inherits all that the command starts. */
#include "base/file.h"
#include "qrsh.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define POLITE_ROUNDS 20 /* of SIGTERM, on which ssh gives the terminal its modes back */
#define MOST_ROUNDS 100
#define ROUND_USEC 50000

static int shell_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void end_descendants(pid_t command)
{
    kill(command, SIGTERM);
    for (int round = 0; round < MOST_ROUNDS && waitpid(-1, NULL, WNOHANG) >= 0; round++, usleep(ROUND_USEC)) {
        AUTO(buf_free) struct buf text = { 0 };
        pid_t child;
        for (char *at = file_read(AT_FDCWD, "/proc/thread-self/children", MIB, &text) == 0 ? text.data : "";
             (child = (pid_t)strtol(at, &at, 10)) > 0;)
            kill(child, round < POLITE_ROUNDS ? SIGTERM : SIGKILL);
    }
}

/* Forks a child that gets the signal when this process ends. */
static pid_t fork_tied(int number)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, number) < 0 || getppid() != parent))
        _exit(STATUS_LOST);
    return child;
}

/* Returns the status to exit with. If the program cannot be run, its errno goes to `failures`. */
static int escort(char *const *words, pid_t qrsh, const sigset_t *usual, int failures)
{
    sigset_t awaited;
    int status;
    prctl(PR_SET_NAME, "sge_escort");
    pid_t command = prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ? -1 : fork_tied(SIGKILL);
    if (command == 0 && sigprocmask(SIG_SETMASK, usual, NULL) == 0)
        execvp(words[0], words);
    if (command <= 0)
        return write(failures, &errno, sizeof errno) < 0 ? STATUS_LOST : 127;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    while (waitpid(command, &status, WNOHANG) != command) {
        if (getppid() != qrsh) {
            end_descendants(command);
            return STATUS_LOST;
        }
        sigwaitinfo(&awaited, NULL);
    }
    return shell_status(status);
}

int escort_run(char *const *words, struct error *err)
{
    sigset_t all, usual;
    int ends[2], status;
    pid_t qrsh = getpid();
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(err, "error: cannot run %s", words[0]);
    AUTO(closep) int reading = ends[0], writing = ends[1];
    sigfillset(&all);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &all, &usual);
    pid_t child = fork_tied(SIGCHLD);
    if (child == 0)
        _exit(escort(words, qrsh, &usual, writing));
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (child < 0 || waitpid(child, &status, 0) < 0 || read(reading, &errno, sizeof errno) > 0)
        return error_errno(err, "error: cannot run %s", words[0]);
    return shell_status(status);
}
