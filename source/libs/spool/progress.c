#include "spool/progress.h"

#include "base/file.h"

#include <zlib.h>

static uint32_t checksum_of(const struct progress *progress)
{
    return (uint32_t)crc32_z(0, (const void *)progress, offsetof(struct progress, checksum));
}

int progress_read(const char *directory, struct progress *ret, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" PROGRESS_FILE, directory);
    AUTO(buf_free) struct buf bytes = { 0 };
    struct progress found = { 0 };
    *ret = found;
    int rc = file_read(AT_FDCWD, path, sizeof found, &bytes);
    if (rc < 0 && rc != -EFBIG)
        return error_set(err, rc, "cannot read the file " PROGRESS_FILE ": %s", strerror(-rc));
    if (rc == 0 && bytes.size == sizeof found)
        memcpy(&found, bytes.data, sizeof found);
    if (found.checksum != checksum_of(&found))
        return error_set(err, -EBADMSG, "the file " PROGRESS_FILE " has a wrong checksum");
    *ret = found;
    return 0;
}

int progress_open(const char *directory, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" PROGRESS_FILE, directory);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd < 0 ? error_errno(err, "cannot write %s", path) : fd;
}

int progress_write(int fd, struct progress progress, struct error *err)
{
    progress.checksum = checksum_of(&progress);
    if (pwrite(fd, &progress, sizeof progress, 0) != sizeof progress)
        return error_errno(err, "cannot write the spool's file " PROGRESS_FILE);
    return 0;
}
