/* The file has a byte for each id, and is sparse. It outlives execd, as jobs do, and goes with them at a reboot. */
#include "daemon/tracking.h"

#include "base/file.h"
#include "base/log.h"

#define FILE_NAME "tracking_gids"

int tracking_open(const struct cell *cell, struct error *err)
{
    AUTO(freep) char *directory = cell_host_directory(cell), *path = xasprintf("%s/" FILE_NAME, directory);
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    return fd < 0 ? error_errno(err, "cannot write %s", path) : fd;
}

void tracking_mark(int fd, uint32_t gid, bool in_use)
{
    if (gid && pwrite(fd, &in_use, 1, gid) < 0)
        log_warning("cannot note that group id %u marks a job: %s", gid, strerror(errno));
}

bool tracking_is_marked(const struct cell *cell, uint32_t gid)
{
    AUTO(freep) char *directory = cell_run_directory(cell), *path = xasprintf("%s/" FILE_NAME, directory);
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    char in_use;
    return fd >= 0 && pread(fd, &in_use, 1, gid) == 1 && in_use;
}
