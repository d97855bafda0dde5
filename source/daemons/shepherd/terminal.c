#include "terminal.h"

#include "base/file.h"
#include "base/process.h"
#include "base/signals.h"

#include <poll.h>
#include <pty.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <utmp.h>

static bool copy_out(int master)
{
    char data[4096];
    ssize_t size = read(master, data, sizeof data);
    return size > 0 && fd_write_all(STDOUT_FILENO, data, (size_t)size) == 0;
}

/* Stands in for the job: passes signals on, and ends as it does. */
static _Noreturn void stand_in(pid_t job, int master, int signals)
{
    struct pollfd sources[] = { { master, POLLIN, 0 }, { signals, POLLIN, 0 } };
    struct signalfd_siginfo signal;
    int status = 0;
    for (int fd = STDERR_FILENO + 1; fd < MAX(master, signals); fd++) /* the shepherd's sockets must end with it */
        if (fd != master && fd != signals)
            close(fd);
    process_close_from(MAX(master, signals) + 1);
    while (waitpid(job, &status, WNOHANG) == 0 && poll(sources, ARRAY_SIZE(sources), -1) >= 0) {
        if (sources[0].revents && !copy_out(master))
            sources[0].fd = -1;
        if (sources[1].revents && read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD &&
            signal.ssi_pid != 1) /* systemd signals each process itself */
            kill(-job, (int)signal.ssi_signo);
    }
    while (fcntl(master, F_SETFL, O_NONBLOCK) == 0 && copy_out(master))
        continue;
    signals_reset();
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
}

int terminal_interpose(struct error *err)
{
    struct termios modes;
    sigset_t all;
    int master, slave;
    sigfillset(&all);
    int signals = sigprocmask(SIG_BLOCK, &all, NULL) < 0 ? -1 : signalfd(-1, &all, SFD_CLOEXEC);
    if (signals < 0 || openpty(&master, &slave, NULL, NULL, NULL) < 0 || tcgetattr(slave, &modes) < 0)
        return error_errno(err, "can't open a terminal");
    modes.c_oflag &= ~(tcflag_t)OPOST; /* the output file keeps plain line ends */
    pid_t job = tcsetattr(slave, TCSANOW, &modes) < 0 ? -1 : fork();
    if (job > 0) {
        close(slave);
        stand_in(job, master, signals);
    }
    close(master);
    signals_reset();
    return job < 0 || login_tty(slave) < 0 ? error_errno(err, "can't attach a terminal") : 0;
}
