#include "visit.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define PATIENCE_SECONDS 10

/* On a file server root may have no say, so the socket is opened as the directory's owner. */
static int dial_root(int parent, const char *directory)
{
    struct timeval patience = { PATIENCE_SECONDS, 0 };
    struct stat status;
    struct ucred peer;
    if (fstatat(parent, directory, &status, 0) < 0)
        return -errno;
    int before = setfsuid(status.st_uid);
    AUTO(closep) int fd = shepherd_dial(parent, directory, 0);
    setfsuid((uid_t)before);
    if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0 || peer.uid != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) < 0)
        return -EPERM;
    return take_fd(&fd);
}

static bool join_group(gid_t gid)
{
    int count = getgroups(0, NULL);
    AUTO(freep) gid_t *groups = xcalloc((size_t)MAX(0, count) + 1, sizeof *groups);
    if (count < 0 || (count = getgroups(count, groups)) < 0)
        return false;
    for (int i = 0; i < count; i++)
        if (groups[i] == gid)
            return true;
    groups[count] = gid;
    return setgroups((size_t)count + 1, groups) == 0;
}

static bool ask(int parent, const char *directory, const char *user, bool adopt, struct visit *answer)
{
    AUTO(closep) int fd = dial_root(parent, directory);
    AUTO(buf_free) struct buf packed = { 0 }, reply = { 0 };
    object_pack(&visit_type, &(struct visit){ (char *)user, adopt }, &packed);
    ssize_t size = fd < 0 || send(fd, packed.data, packed.size, MSG_NOSIGNAL) < 0
                       ? -1
                       : recv(fd, buf_reserve(&reply, 64 * KIB), 64 * KIB, 0);
    return size > 0 && object_unpack(&visit_type, answer, reply.data, (size_t)size, &(struct error){ 0 }) == 0;
}

bool visit_run(pam_handle_t *pam, int parent, const char *directory, const char *user, bool adopt)
{
    AUTO(visit_clear) struct visit answer = { 0 };
    if (!ask(parent, directory, user, adopt, &answer) || (adopt && answer.gid && !join_group(answer.gid)))
        return false;
    EACH (char, variable, &answer.variables)
        if (pam_putenv(pam, variable) != PAM_SUCCESS)
            return false;
    return true;
}

/* A shepherd's directory is that of its run. */
bool visit_shepherd(pam_handle_t *pam, pid_t shepherd, const char *user)
{
    AUTO(freep) char *link = xasprintf("/proc/%d/cwd", shepherd);
    AUTO(closep) int directory = open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return directory >= 0 && visit_run(pam, directory, ".", user, true);
}

gid_t visit_for_group(int parent, const char *directory, const char *user)
{
    AUTO(visit_clear) struct visit answer = { 0 };
    return ask(parent, directory, user, false, &answer) ? answer.gid : 0;
}
