#include "descriptors.h"

#include "base/process.h"

#include <sys/socket.h>

ssize_t descriptors_receive(int fd, void *data, size_t size, int ret[2])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof *ret)];
    struct msghdr message = { .msg_iov = &(struct iovec){ data, size }, .msg_iovlen = 1, .msg_control = control };
    message.msg_controllen = sizeof control;
    ssize_t received = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *rights = received > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    ret[0] = ret[1] = -1;
    if (rights && rights->cmsg_type == SCM_RIGHTS)
        memcpy(ret, CMSG_DATA(rights), MIN(2 * sizeof *ret, rights->cmsg_len - CMSG_LEN(0)));
    return received;
}

void descriptors_keep_only(const int *kept, size_t count)
{
    int highest = STDERR_FILENO;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, kept[i]);
    for (int fd = STDERR_FILENO + 1; fd < highest; fd++) {
        bool is_kept = false;
        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == fd;
        if (!is_kept)
            close(fd);
    }
    process_close_from(highest + 1);
}
