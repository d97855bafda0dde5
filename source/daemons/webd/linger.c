#include "linger.h"

#include "base/clock.h"

#include <fcntl.h>
#include <sys/socket.h>

#define LINGER_SECONDS 5
#define MOST_LINGERING 64

struct lingering {
    struct event *readable;
    uint64_t end_usec;
};

static unsigned count;

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    static char dropped[256 * KIB];
    struct lingering *lingering = context;
    if (!(what & EV_TIMEOUT) && recv(fd, dropped, sizeof dropped, 0) > 0 && monotonic_usec() < lingering->end_usec)
        return;
    event_free(lingering->readable);
    free(lingering);
    close(fd);
    count--;
}

void socket_linger(struct event_base *loop, int fd)
{
    int copy = count < MOST_LINGERING ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    struct lingering *lingering = xmalloc(sizeof *lingering);
    *lingering = (struct lingering){ event_new(loop, copy, EV_READ | EV_PERSIST, on_readable, lingering),
                                     monotonic_usec() + LINGER_SECONDS * USEC_PER_SEC };
    if (!lingering->readable || event_add(lingering->readable, &(struct timeval){ .tv_sec = LINGER_SECONDS }) < 0)
        abort(); /* out of memory */
    count++;
}
