#include "model/mark.h"

#include "base/clock.h"
#include "base/file.h"

#include <sys/socket.h>

_Static_assert(sizeof(struct mark) == 4096 && offsetof(struct mark, result) == 24, "marks outlive a release");

static int write_at(int fd, const void *data, size_t size, size_t offset)
{
    ssize_t written = pwrite(fd, data, size, (off_t)offset);
    return written < 0 ? -errno : (size_t)written < size ? -ENOSPC : 0;
}

int mark_create(int directory, const struct launch *launch, const struct mark *mark)
{
    AUTO(freep) char *name = xasprintf("%" PRIu64, launch->order.id);
    AUTO(buf_free) struct buf data = { 0 };
    struct launch brief = *launch;
    brief.order.environment = brief.owner = (struct buf){ 0 };
    brief.inherited = brief.devices = (struct strv){ 0 };
    buf_append(&data, mark, sizeof *mark);
    object_pack(&launch_type, &brief, &data);
    AUTO(closep) int fd = openat(directory, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    int rc = fd < 0 ? -errno : write_at(fd, data.data, data.size, 0);
    if (rc < 0)
        unlinkat(directory, name, 0);
    return rc < 0 ? rc : take_fd(&fd);
}

int mark_open(int directory, const char *name)
{
    int fd = openat(directory, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

int mark_read(int fd, struct mark *ret)
{
    ssize_t size = pread(fd, ret, sizeof *ret, 0);
    return size < 0 ? -errno : size != sizeof *ret || ret->result_size > sizeof ret->result ? -EBADMSG : 0;
}

int mark_read_launch(int fd, struct launch *ret, struct error *err)
{
    AUTO(buf_free) struct buf packed = { 0 };
    if (lseek(fd, sizeof(struct mark), SEEK_SET) < 0 || fd_read_all(fd, SIZE_MAX, &packed) < 0)
        return error_errno(err, "cannot read the mark of a run");
    return object_unpack(&launch_type, ret, packed.data, packed.size, err);
}

int mark_write_progress(int fd, const struct progress *progress)
{
    return write_at(fd, progress, sizeof *progress, offsetof(struct mark, progress));
}

int mark_write_letters(int fd, uint32_t letters)
{
    return write_at(fd, &letters, sizeof letters, offsetof(struct mark, letters));
}

int mark_write_result(int fd, const struct run_report *report)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct mark mark;
    struct run_report brief = *report;
    if (brief.owner.size > KIB)
        brief.owner = (struct buf){ 0 };
    object_pack(&run_report_type, &brief, &packed);
    if (packed.size > sizeof mark.result)
        return -EFBIG;
    mark.result_size = (uint32_t)packed.size;
    memcpy(mark.result, packed.data, packed.size);
    size_t offset = offsetof(struct mark, result_size);
    return write_at(fd, (char *)&mark + offset, sizeof mark.result_size + packed.size, offset);
}

int mark_remove(int directory, uint64_t id)
{
    AUTO(freep) char *name = xasprintf("%" PRIu64, id), *socket = xasprintf("%s" MARK_SOCKET_SUFFIX, name);
    unlinkat(directory, socket, 0); /* a run without a shepherd has none */
    return unlinkat(directory, name, 0) < 0 && errno != ENOENT ? -errno : 0;
}

/* By way of a descriptor, since the path may be too long for a socket's address. */
struct sockaddr_un mark_address(int directory, uint64_t id)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%" PRIu64 MARK_SOCKET_SUFFIX, directory, id);
    return address;
}

int mark_dial(int directory, uint64_t id, int flags)
{
    struct sockaddr_un address = mark_address(directory, id);
    AUTO(closep) int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);
    return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ? -errno : take_fd(&fd);
}

/* 0 if there is no such file. */
static uint64_t written_usec(int parent, const char *directory, const char *file)
{
    AUTO(freep) char *path = xasprintf("%s/%s", directory, file);
    struct stat status;
    if (fstatat(parent, path, &status, 0) < 0)
        return errno == ENOENT ? 0 : now_usec();
    return (uint64_t)MAX(1, status.st_mtime) * USEC_PER_SEC;
}

/* The job's pid is written after its start, so its absence proves nothing. */
struct progress progress_of_directory(int parent, const char *directory, bool rebooted)
{
    AUTO(freep) char *path = xasprintf("%s/" SHEPHERD_JOB_PID, directory);
    AUTO(buf_free) struct buf pid = { 0 };
    uint64_t begun = written_usec(parent, directory, SHEPHERD_PID);
    if (!begun && !rebooted)
        return (struct progress){ 0 };
    if (file_read(parent, path, KIB, &pid) < 0)
        return (struct progress){ begun ? begun : now_usec(), .begun = true };
    return (struct progress){ written_usec(parent, directory, SHEPHERD_JOB_PID),
                              (uint32_t)strtoul(buf_text(&pid), NULL, 10), .begun = true };
}
