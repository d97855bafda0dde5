#include "nursery.h"

#include "base/text.h"
#include "containment.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#define MOST_DESCRIPTORS 4

/* They arrive as the lowest free descriptors, so in this order no move overwrites one that is still to be moved. */
static const int places[MOST_DESCRIPTORS] = { SHEPHERD_FDS };

struct birth {
    char directory[NAME_MAX + 1];
    int descriptors[MOST_DESCRIPTORS]; /* in the order of `places`; -1 for none */
};

/* A scope that is being stopped waits for its members. So SIGTERM ends the orders, after those that have come. */
static void await_order(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    AUTO(closep) int signals = signalfd(-1, &set, SFD_CLOEXEC);
    struct pollfd sources[] = { { signals, POLLIN, 0 }, { SHEPHERD_LISTENER_FD, POLLIN, 0 } };
    if (poll(sources, ARRAY_SIZE(sources), -1) > 0 && sources[0].revents)
        shutdown(SHEPHERD_LISTENER_FD, SHUT_RD);
}

/* False once there are no more. */
static bool receive(struct birth *birth)
{
    await_order();
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof birth->descriptors)];
    struct iovec name = { birth->directory, NAME_MAX };
    struct msghdr message = { .msg_iov = &name, .msg_iovlen = 1, .msg_control = control };
    message.msg_controllen = sizeof control;
    *birth = (struct birth){ .descriptors = { -1, -1, -1, -1 } };
    if (recvmsg(SHEPHERD_LISTENER_FD, &message, 0) <= 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights && rights->cmsg_type == SCM_RIGHTS)
        memcpy(birth->descriptors, CMSG_DATA(rights), MIN(sizeof birth->descriptors, rights->cmsg_len - CMSG_LEN(0)));
    if (birth->descriptors[2] < 0) /* a run without a mark */
        birth->descriptors[3] = take_fd(&birth->descriptors[1]);
    return true;
}

/* The kernel shows the arguments only up to the first NUL if their last byte is none. */
static void set_title(char **argv, const char *directory)
{
    size_t room = strlen(argv[0]) + 1 + strlen(argv[1]);
    snprintf(argv[0], room, "sge_shepherd-%.*s", (int)strspn(directory, DIGITS), directory);
    argv[0][room] = ' ';
}

static bool move_descriptors(const struct birth *birth)
{
    for (size_t i = 0; i < MOST_DESCRIPTORS; i++) {
        int from = birth->descriptors[i];
        if (from >= 0 && from != places[i] && (dup2(from, places[i]) < 0 || close(from) < 0))
            return false;
    }
    return true;
}

bool nursery_serve(char **argv)
{
    char name[16] = "";
    struct birth birth;
    prctl(PR_GET_NAME, name); /* names are only for ps */
    prctl(PR_SET_NAME, NURSERY_TITLE);
    const char *slice = getenv(NURSERY_SLICE);
    if (slice)
        containment_settle(slice, (uint32_t)strtoul(text_or(getenv(NURSERY_LACKS), "0"), NULL, 10));
    clearenv();
    signal(SIGCHLD, SIG_IGN);
    while (receive(&birth)) {
        if (birth.descriptors[0] >= 0 && fork() == 0) {
            prctl(PR_SET_NAME, name);
            set_title(argv, birth.directory);
            return signal(SIGCHLD, SIG_DFL) != SIG_ERR && setsid() >= 0 && chdir(birth.directory) == 0 &&
                   move_descriptors(&birth);
        }
        for (size_t i = 0; i < MOST_DESCRIPTORS; i++)
            closep(&birth.descriptors[i]);
    }
    return false;
}
