#include "daemon/service.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"

#include <grp.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#define RECHECK_USEC 10000

static int starter = -1; /* a pipe to the waiting parent */
static bool is_ready;

int service_start(struct error *err)
{
    int ends[2];
    struct rlimit files;
    process_close_from(STDERR_FILENO + 1);
    while ((ends[0] = open("/dev/null", O_RDWR)) >= 0 && ends[0] <= STDERR_FILENO)
        continue; /* fills any standard descriptor that came closed */
    closep(&ends[0]);
    umask(022);
    signals_reset();
    signal(SIGPIPE, SIG_IGN);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    if (chdir("/") < 0)
        return error_errno(err, "cannot change to /");
    if (getenv("SGE_ND"))
        return 0;

    pid_t child = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();
    if (child < 0)
        return error_errno(err, "cannot go into the background");
    if (child > 0) {
        char ready;
        close(ends[1]);
        _exit(read(ends[0], &ready, 1) == 1 ? 0 : 1);
    }
    close(ends[0]);
    starter = ends[1];
    return setsid() < 0 ? error_errno(err, "cannot start a session") : 0;
}

void service_ready(void)
{
    if (!is_ready)
        sd_notify(true, "READY=1"); /* does nothing unless systemd waits for it */
    is_ready = true;
    if (starter < 0)
        return;
    AUTO(closep) int null = open("/dev/null", O_RDWR | O_CLOEXEC), pipe = take_fd(&starter);
    for (int fd = 0; fd <= STDERR_FILENO && null >= 0; fd++)
        dup2(null, fd);
    if (write(pipe, "", 1) < 0)
        log_info("the starter did not wait");
}

int service_fail(const struct error *err)
{
    if (log_is_open())
        log_error("%s", err->text);
    if (!is_ready || !log_is_open())
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, err->text);
    return 1;
}

/* A daemon that was just killed, or told to stop, lets go of its locks and sockets one by one. The next one gets
 * two seconds for all of them: this pauses, and returns whether to try again. */
static bool wait_for_predecessor(void)
{
    static unsigned pauses;
    if (pauses == 200)
        return false;
    pauses++;
    usleep(RECHECK_USEC);
    return true;
}

static pid_t lock_holder(int fd)
{
    struct flock lock = { .l_type = F_RDLCK };
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

int service_lock(const char *pid_path, struct error *err)
{
    AUTO(closep) int fd = open(pid_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    AUTO(freep) char *text = xasprintf("%d\n", getpid());
    if (fd < 0)
        return error_errno(err, "cannot write %s", pid_path);
    while (lockf(fd, F_TLOCK, 0) < 0) { /* unlike flock(), this lock is not lent to children */
        if (errno != EAGAIN && errno != EACCES)
            return error_errno(err, "cannot lock %s", pid_path);
        if (wait_for_predecessor())
            continue;
        pid_t holder = lock_holder(fd);
        return holder > 0 ? error_set(err, -EBUSY, "already running, as process %d", holder)
                          : error_set(err, -EBUSY, "already running: another process holds %s", pid_path);
    }
    if (ftruncate(fd, 0) < 0 || fd_write_all(fd, text, strlen(text)) < 0)
        return error_errno(err, "cannot write %s", pid_path);
    take_fd(&fd);
    return 0;
}

int service_lock_host(const struct cell *cell, const char *name, struct error *err)
{
    AUTO(freep) char *directory = cell_host_directory(cell), *path = xasprintf("%s/%s.pid", directory, name);
    return directory_make(directory, 0755) < 0 ? error_errno(err, "cannot make %s", directory)
                                               : service_lock(path, err);
}

pid_t service_find(const struct cell *cell, const char *name)
{
    AUTO(freep) char *directory = cell_host_directory(cell), *path = xasprintf("%s/%s.pid", directory, name);
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? 0 : lock_holder(fd);
}

int service_stop(pid_t pid, int seconds, struct error *err)
{
    AUTO(closep) int process = process_open(pid);
    if (kill(pid, SIGTERM) < 0)
        return error_errno(err, "cannot stop process %d", pid);
    for (uint64_t end = monotonic_usec() + seconds_to_usec(seconds); process_is_running(process); usleep(RECHECK_USEC))
        if (monotonic_usec() > end)
            return error_set(err, -ETIMEDOUT, "process %d does not stop", pid);
    return 0;
}

unsigned service_share_of_files(unsigned wanted, unsigned divisor)
{
    static struct rlimit files;
    if (files.rlim_cur == 0 && getrlimit(RLIMIT_NOFILE, &files) < 0)
        return wanted;
    return (unsigned)MIN(wanted, files.rlim_cur / divisor);
}

int service_admin_account(const struct cell *cell, struct account *ret, struct error *err)
{
    *ret = (struct account){ geteuid(), getegid() };
    if (ret->uid != 0 || !cell->admin_user)
        return 0;
    const struct passwd *entry = getpwnam(cell->admin_user);
    if (!entry)
        return error_set(err, -ENOENT, "the admin user \"%s\" does not exist on this host", cell->admin_user);
    *ret = (struct account){ entry->pw_uid, entry->pw_gid };
    return 0;
}

int service_become(struct account account)
{
    if (geteuid() != 0 || account.uid == 0)
        return 0;
    return setgroups(0, NULL) < 0 || setgid(account.gid) < 0 || setuid(account.uid) < 0 ? -errno : 0;
}

static void *must(void *object)
{
    if (!object) {
        log_error("out of memory or descriptors");
        abort();
    }
    return object;
}

static void on_stop_signal(UNUSED evutil_socket_t number, UNUSED short what, void *loop)
{
    event_base_loopbreak(loop);
}

struct event_base *service_loop_new(void)
{
    static struct event *stop_events[2]; /* they last as long as the process */
    struct event_base *loop = must(event_base_new());
    stop_events[0] = must(evsignal_new(loop, SIGTERM, on_stop_signal, loop));
    stop_events[1] = must(evsignal_new(loop, SIGINT, on_stop_signal, loop));
    if (event_add(stop_events[0], NULL) < 0 || event_add(stop_events[1], NULL) < 0)
        must(NULL);
    return loop;
}

struct event *timer_new(struct event_base *loop, event_callback_fn callback, void *context)
{
    return must(evtimer_new(loop, callback, context));
}

void timer_start(struct event *timer, uint64_t usec)
{
    struct timeval delay = { (time_t)(usec / USEC_PER_SEC), (suseconds_t)(usec % USEC_PER_SEC) };
    if (evtimer_add(timer, &delay) < 0)
        must(NULL);
}

int service_listen_local(const struct cell *cell, const char *daemon, struct error *err)
{
    struct sockaddr_un address;
    struct ucred other;
    bool root = geteuid() == 0;
    socklen_t length = cell_socket_address(cell, daemon, root, &address);
    AUTO(freep) char *directory = cell_run_directory(cell);
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    for (int probe; (probe = cell_connect(cell, daemon, &other, err)) >= 0;) {
        close(probe);
        if (!wait_for_predecessor())
            return error_set(err, -EADDRINUSE, "already running, as process %d", other.pid);
    }
    if (root && (directory_make(directory, 0755) < 0 || (unlink(address.sun_path) < 0 && errno != ENOENT)))
        return error_errno(err, "cannot prepare %s", directory);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) < 0 || (root && chmod(address.sun_path, 0666) < 0) ||
        listen(fd, SOMAXCONN) < 0)
        return error_errno(err, "cannot listen on %s", address.sun_path + !root);
    return take_fd(&fd);
}

static int listen_at(const char *address, uint32_t port)
{
    struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICHOST, .ai_socktype = SOCK_STREAM }, *found;
    AUTO(freep) char *service = xasprintf("%u", port);
    int yes = 1, no = 0;
    if (getaddrinfo(address, service, &hints, &found) != 0) {
        errno = EINVAL;
        return -1;
    }
    AUTO(closep) int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool listening = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                     (found->ai_family != AF_INET6 || setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no) == 0) &&
                     bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0;
    freeaddrinfo(found);
    return listening ? take_fd(&fd) : -1;
}

int service_listen_tcp(const char *address, uint32_t port, struct error *err)
{
    int fd = listen_at(text_or(address, "::"), port);
    if (fd < 0 && !address && errno != EADDRINUSE) /* a host without IPv6 */
        fd = listen_at("0.0.0.0", port);
    return fd < 0 ? error_errno(err, "cannot listen on port %u", port) : fd;
}

int service_listen_at(const char *address, uint32_t port, struct error *err)
{
    int fd;
    do
        fd = service_listen_tcp(address, port, err);
    while (fd == -EADDRINUSE && wait_for_predecessor());
    return fd;
}

struct acceptor {
    struct event *readable, *pause;
    void (*accepted)(int fd, void *context);
    void *context;
};

static void on_pause_over(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    if (event_add(((struct acceptor *)context)->readable, NULL) < 0)
        must(NULL);
}

static void on_acceptable(evutil_socket_t listener, UNUSED short what, void *context)
{
    struct acceptor *acceptor = context;
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        acceptor->accepted(fd, acceptor->context);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        log_error("cannot accept a connection: %s", strerror(errno));
        event_del(acceptor->readable);
        timer_start(acceptor->pause, USEC_PER_SEC);
    }
}

void service_accept(struct event_base *loop, int listener, void (*accepted)(int fd, void *context), void *context)
{
    struct acceptor *acceptor = xmalloc(sizeof *acceptor);
    *acceptor =
        (struct acceptor){ .readable = must(event_new(loop, listener, EV_READ | EV_PERSIST, on_acceptable, acceptor)),
                           .pause = timer_new(loop, on_pause_over, acceptor),
                           .accepted = accepted,
                           .context = context };
    on_pause_over(-1, 0, acceptor);
}
