/* Carrying the three streams, signals and the window's size. */
#include "qrsh.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>

struct carrier {
    const struct qrsh *qrsh;
    struct stream stream;
    struct tunnel tunnel;
    uint32_t reconnect_seconds; /* 0 unless the session outlasts the connection */
    bool greeted, reads_input, raw;
    size_t in_flight;
    struct termios cooked;
    sigset_t waiting; /* signals arrive only within ppoll(), which has this mask */
    int status;       /* -1 until the end */
};

static const int forwarded[] = { SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH, SIGTERM, SIGHUP, SIGPIPE };
static volatile sig_atomic_t caught[NSIG];

static void on_signal(int number)
{
    caught[number] = true;
}

static bool is_warning(int number)
{
    return number == SIGUSR1 || number == SIGUSR2;
}

static void catch_signals(struct carrier *carrier)
{
    sigset_t set;
    struct sigaction before;
    sigemptyset(&set);
    for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
        if (sigaction(forwarded[i], NULL, &before) == 0 && (before.sa_handler != SIG_IGN || is_warning(forwarded[i])) &&
            sigaction(forwarded[i], &(struct sigaction){ .sa_handler = on_signal }, NULL) == 0)
            sigaddset(&set, forwarded[i]);
    sigprocmask(SIG_BLOCK, &set, &carrier->waiting);
}

static void restore(const struct carrier *carrier)
{
    if (carrier->raw)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &carrier->cooked);
    sigprocmask(SIG_SETMASK, &carrier->waiting, NULL);
}

/* Nobody will come back for the session. */
static void quit(struct carrier *carrier)
{
    if (!carrier->reconnect_seconds)
        return;
    stream_put(&carrier->stream, RECORD_QUIT, "", 0);
    stream_flush(&carrier->stream); /* without it, the session waits its time */
}

/* The job ends when the connection does, unless it can be resumed. */
static _Noreturn void die_of(struct carrier *carrier, int number)
{
    if (number == SIGPIPE)
        quit(carrier);
    restore(carrier);
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

/* A terminal that has hung up fails before its SIGHUP comes. That is no end of the input. */
static void check_terminal(struct carrier *carrier)
{
    if (carrier->raw && carrier->reconnect_seconds && !isatty(STDIN_FILENO))
        die_of(carrier, SIGHUP);
}

static void make_raw(struct carrier *carrier)
{
    if (carrier->raw || !carrier->reads_input || tcgetattr(STDIN_FILENO, &carrier->cooked) < 0)
        return;
    struct termios raw = carrier->cooked;
    cfmakeraw(&raw);
    carrier->raw = tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0;
}

static uint32_t window_size(void)
{
    struct winsize size = { 24, 80, 0, 0 };
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) < 0)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (uint32_t)size.ws_row << 16 | size.ws_col;
}

static void pass_signals_on(struct carrier *carrier)
{
    for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++) {
        int number = forwarded[i];
        if (!caught[number])
            continue;
        caught[number] = false;
        if (number == SIGWINCH && carrier->greeted)
            stream_put_number(&carrier->stream, RECORD_SIZE, window_size());
        else if (number == SIGTERM || number == SIGHUP || number == SIGPIPE ||
                 (number != SIGWINCH && !is_warning(number) && !carrier->greeted))
            die_of(carrier, number);
        else if (number != SIGWINCH && carrier->greeted)
            stream_put_number(&carrier->stream, RECORD_SIGNAL, (uint32_t)number);
    }
}

/* A slow reader holds the job back. Signals still get through. */
static int write_out(struct carrier *carrier, int fd, const char *data, size_t size, struct error *err)
{
    while (size) {
        sigset_t blocked;
        sigprocmask(SIG_SETMASK, &carrier->waiting, &blocked);
        ssize_t written = write(fd, data, size);
        int code = written < 0 ? errno : 0;
        sigprocmask(SIG_SETMASK, &blocked, NULL);
        if (code == EAGAIN)
            ppoll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, NULL, &carrier->waiting);
        pass_signals_on(carrier);
        stream_flush(&carrier->stream); /* a failure shows when it is read */
        if (code && code != EAGAIN && code != EINTR) {
            check_terminal(carrier);
            quit(carrier);
            return error_set(err, -EIO, "error: cannot write the command's output: %s", strerror(code));
        }
        data += MAX(0, written);
        size -= (size_t)MAX(0, written);
    }
    return 0;
}

static int obey(struct carrier *carrier, const struct record *record, struct error *err)
{
    switch (record->type) {
    case RECORD_OUTPUT:
    case RECORD_ERRORS:
        if (write_out(carrier, record->type == RECORD_OUTPUT ? STDOUT_FILENO : STDERR_FILENO, record->data,
                      record->size, err) < 0)
            return -EIO;
        if (carrier->reconnect_seconds)
            stream_put_number(&carrier->stream, RECORD_TAKEN, 1);
        break;
    case RECORD_TAKEN:
        carrier->in_flight -= MIN(carrier->in_flight, record->number);
        break;
    case RECORD_EXIT:
        carrier->status = (int)(record->number & 255);
        quit(carrier);
        break;
    case RECORD_RESUMABLE:
        carrier->reconnect_seconds = record->number;
        if (record->second)
            make_raw(carrier);
        break;
    case RECORD_PING:
        stream_put(&carrier->stream, RECORD_PING, "", 0);
        break;
    case RECORD_X11:
        x11_connect(&carrier->qrsh->x11, &carrier->tunnel, &carrier->stream, record);
        break;
    case RECORD_PASSAGE:
    case RECORD_PASSED:
        tunnel_hear(&carrier->tunnel, record);
        break;
    default:
        break;
    }
    return 0;
}

static int explain_loss(const struct carrier *carrier, struct error *err)
{
    if (!carrier->reconnect_seconds)
        return error_set(err, -ECONNRESET,
                         "error: the connection to the command has ended before its exit status came");
    return error_set(err, -ENOLINK,
                     "error: the connection to job %u has ended before its exit status came; if the job still runs, "
                     "\"%s -reconnect %u\" resumes it within %u s",
                     carrier->qrsh->job, program_invocation_short_name, carrier->qrsh->job, carrier->reconnect_seconds);
}

static int hear_shepherd(struct carrier *carrier, struct error *err)
{
    struct record record;
    int rc = stream_fill(&carrier->stream);
    if (rc < 0)
        return explain_loss(carrier, err);
    while ((rc = stream_next(&carrier->stream, &record)) > 0)
        if (obey(carrier, &record, err) < 0)
            return -EIO;
    if (rc < 0)
        return error_set(err, rc, "error: what came from the execution host was not written by the command");
    if (carrier->stream.has_header && !carrier->greeted) {
        carrier->greeted = true;
        stream_put_pair(&carrier->stream, RECORD_HELLO, window_size(),
                        FEATURE_RESUME | (carrier->qrsh->x11.is_wanted ? FEATURE_X11 : 0));
        if (!carrier->reads_input)
            stream_put(&carrier->stream, RECORD_INPUT, "", 0);
    }
    return 0;
}

static void pass_input_on(struct carrier *carrier)
{
    static char data[STREAM_MOST_RECORD_BYTES];
    ssize_t size = read(STDIN_FILENO, data, sizeof data);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0)
        check_terminal(carrier);
    carrier->reads_input = size > 0;
    carrier->in_flight += (size_t)MAX(0, size);
    stream_put(&carrier->stream, RECORD_INPUT, data, (size_t)MAX(0, size));
}

int carry_streams(const struct qrsh *qrsh, int fd, struct error *err)
{
    const struct submission *submission = &qrsh->submission;
    struct carrier carrier = { qrsh, .reads_input = !submission->no_stdin && fd != STDIN_FILENO, .status = -1 };
    int rc = 0;
    stream_open(&carrier.stream, fd, &submission->spec.stream_key, false);
    catch_signals(&carrier);
    if (submission->spec.terminal == CHOICE_YES)
        make_raw(&carrier);
    while (rc == 0 && carrier.status < 0) {
        bool is_in = qrsh->resumes ? carrier.reconnect_seconds > 0 : carrier.greeted;
        bool has_room = is_in && carrier.in_flight + STREAM_MOST_RECORD_BYTES <= STREAM_WINDOW_BYTES;
        struct pollfd sources[2 + TUNNEL_MOST] = { { fd, stream_backlog(&carrier.stream) ? POLLIN | POLLOUT : POLLIN,
                                                     0 },
                                                   { carrier.reads_input && has_room ? STDIN_FILENO : -1, POLLIN, 0 } };
        size_t count = 2 + tunnel_sources(&carrier.tunnel, sources + 2);
        if (ppoll(sources, count, NULL, &carrier.waiting) < 0 && errno != EINTR)
            rc = error_errno(err, "error: cannot wait for the command");
        pass_signals_on(&carrier);
        tunnel_serve(&carrier.tunnel, &carrier.stream, sources + 2);
        if (sources[1].revents)
            pass_input_on(&carrier);
        if (sources[0].revents & ~POLLOUT)
            rc = hear_shepherd(&carrier, err);
        stream_flush(&carrier.stream); /* a failure shows when it is read */
    }
    tunnel_close(&carrier.tunnel);
    stream_close(&carrier.stream);
    restore(&carrier);
    return rc < 0 ? rc : carrier.status;
}
