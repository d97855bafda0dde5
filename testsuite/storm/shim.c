/* Preloaded into qmaster, to bring about what a test cannot time.
 *
 * SHIM_DISK=DIR    Each file is copied to DIR when it is synced. DIR so holds what a power cut would leave.
 * SHIM_STOP=FILE   While FILE exists, the process stops itself just before it writes to the accounting file. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic int held;

static const char *name_of(int fd, char path[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size < 0 ? 0 : size] = '\0';
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

int fsync(int fd)
{
    char path[PATH_MAX], partial[PATH_MAX], whole[PATH_MAX];
    const char *disk = getenv("SHIM_DISK"), *name = name_of(fd, path);
    struct stat status;
    if (!disk || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return (int)syscall(SYS_fsync, fd);
    snprintf(partial, sizeof partial, "%s/.%s", disk, name);
    snprintf(whole, sizeof whole, "%s/%s", disk, name);
    int in = open(path, O_RDONLY), out = open(partial, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (sendfile(out, in, NULL, (size_t)status.st_size) != status.st_size || rename(partial, whole) < 0)
        abort();
    return close(in) | close(out);
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    char path[PATH_MAX];
    const char *flag = getenv("SHIM_STOP");
    if (!flag || strcmp(name_of(fd, path), "accounting") != 0 || unlink(flag) < 0)
        return syscall(SYS_write, fd, buf, n);
    held = 1;
    raise(SIGSTOP);
    ssize_t written = syscall(SYS_write, fd, buf, n);
    held = 0;
    return written;
}

/* Another thread may see the fence first. The write that was held up is to win that race. */
void _exit(int status)
{
    while (held)
        usleep(1000);
    for (;;)
        syscall(SYS_exit_group, status);
}
