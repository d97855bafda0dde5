#include "base/file.h"

#include "base/text.h"

#include <sys/fsuid.h>
#include <sys/socket.h>

#define MOST_OPEN_LEVELS 32
#define MOST_SENT_DESCRIPTORS 8

int fd_read_all(int fd, size_t limit, struct buf *out)
{
    for (size_t total = 0;;) {
        char *end = buf_reserve(out, 4 * KIB);
        ssize_t size = read(fd, end, out->capacity - out->size - 1);
        if (size < 0 && errno == EINTR)
            continue;
        buf_resize(out, out->size + (size_t)MAX(size, 0));
        if (size <= 0)
            return size < 0 ? -errno : 0;
        total += (size_t)size;
        if (total > limit) {
            errno = EFBIG;
            return -EFBIG;
        }
    }
}

int file_read(int dir, const char *path, size_t limit, struct buf *out)
{
    AUTO(closep) int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd_read_all(fd, limit, out);
}

int fd_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return -errno;
        done += (size_t)MAX(written, 0);
    }
    return 0;
}

int fd_send_descriptors(int fd, const void *data, size_t size, const int *descriptors, size_t count, int flags)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_SENT_DESCRIPTORS * sizeof *descriptors)] = { 0 };
    size_t bytes = count * sizeof *descriptors;
    if (count > MOST_SENT_DESCRIPTORS)
        return -(errno = EINVAL);
    struct iovec text = { (void *)data, size };
    struct msghdr message = {
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = control, .msg_controllen = CMSG_SPACE(bytes)
    };
    struct cmsghdr *rights = (struct cmsghdr *)control;
    *rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(rights), descriptors, bytes);
    return sendmsg(fd, &message, flags | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int file_write(int dir, const char *path, mode_t mode, const void *data, size_t size)
{
    AUTO(closep) int fd = openat(dir, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    if (fd < 0 || fd_write_all(fd, data, size) < 0 || close(take_fd(&fd)) < 0)
        return -errno;
    return 0;
}

int file_replace(int dir, const char *path, mode_t mode, const void *data, size_t size)
{
    AUTO(freep) char *temporary = xasprintf("%s.new", path);
    if (file_write(dir, temporary, mode, data, size) < 0 || renameat(dir, temporary, dir, path) < 0)
        return -errno;
    return 0;
}

int directory_list(int dir, const char *path, struct strv *out)
{
    AUTO(closep) int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(closedirp) DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        return -errno;
    take_fd(&fd);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry)
            return -errno;
        if (*entry->d_name != '.')
            strv_push(out, entry->d_name);
    }
}

int directory_make(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    const char *slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || slash == path)
        return -errno;
    AUTO(freep) char *parent = xstrndup(path, (size_t)(slash - path));
    if (directory_make(parent, mode) < 0 || (mkdir(path, mode) < 0 && errno != EEXIST))
        return -errno;
    return 0;
}

struct removal {
    int top;
    dev_t device;
    unsigned lifted;
    bool top_stays;
};

static int remove_entry(struct removal *removal, int dir, const char *name, int level);

static int empty_directory(struct removal *removal, DIR *listing, int level)
{
    int rc = 0;
    unsigned lifted;
    do {
        lifted = removal->lifted;
        rewinddir(listing);
        for (const struct dirent *entry; (entry = readdir(listing));) {
            if (streq(entry->d_name, ".") || streq(entry->d_name, ".."))
                continue;
            int one = remove_entry(removal, dirfd(listing), entry->d_name, level + 1);
            rc = one < 0 ? one : rc;
        }
    } while (level == 0 && rc == 0 && lifted != removal->lifted);
    return rc;
}

/* What lies too deep is moved to the top and removed from there, which bounds descriptors and stack. */
static int lift(struct removal *removal, int dir, const char *name)
{
    uint64_t unique;
    random_fill(&unique, sizeof unique);
    AUTO(freep) char *new_name = xasprintf(".%" PRIx64, unique);
    removal->lifted++;
    return renameat(dir, name, removal->top, new_name) < 0 ? -errno : 0;
}

static int remove_entry(struct removal *removal, int dir, const char *name, int level)
{
    struct stat status;
    bool stays = level == 0 && removal->top_stays;
    if (!stays && (unlinkat(dir, name, 0) == 0 || errno == ENOENT || unlinkat(dir, name, AT_REMOVEDIR) == 0))
        return 0;
    if (!stays && errno != ENOTEMPTY && errno != EEXIST)
        return -errno;
    /* A user may have locked themselves out; root is not held up by that. */
    if (geteuid() != 0 && fchmodat(dir, name, 0700, AT_SYMLINK_NOFOLLOW) < 0 && errno != EPERM)
        return -errno;
    if (level > MOST_OPEN_LEVELS)
        return lift(removal, dir, name);

    AUTO(closep) int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0)
        return -errno;
    if (level == 0)
        *removal = (struct removal){ .top = fd, .device = status.st_dev, .top_stays = stays };
    if (status.st_dev != removal->device)
        return -EXDEV;
    AUTO(closedirp) DIR *listing = fdopendir(fd);
    if (!listing)
        return -errno;
    take_fd(&fd);
    int rc = empty_directory(removal, listing, level);
    return rc == 0 && !stays && unlinkat(dir, name, AT_REMOVEDIR) < 0 ? -errno : rc;
}

int tree_remove(int dir, const char *path)
{
    struct removal removal = { .top = -1 };
    int rc = remove_entry(&removal, dir, path, 0);
    errno = -rc;
    return rc;
}

int tree_empty(int dir, const char *path)
{
    return remove_entry(&(struct removal){ .top = -1, .top_stays = true }, dir, path, 0);
}

int boot_id_read(struct buf *out, struct error *err)
{
    return file_read(AT_FDCWD, "/proc/sys/kernel/random/boot_id", KIB, out) < 0
               ? error_errno(err, "cannot read the boot id")
               : 0;
}

void files_act_as(uid_t uid, gid_t gid)
{
    setfsgid(gid);
    setfsuid(uid);
}
