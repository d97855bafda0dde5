#include "base/process.h"

#include "base/file.h"

#include <sys/syscall.h>

int process_open(pid_t pid)
{
    AUTO(freep) char *path = xasprintf("/proc/%d", pid);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

bool process_is_running(int process)
{
    AUTO(buf_free) struct buf status = { 0 };
    return file_read(process, "status", MIB, &status) == 0 &&
           (!strstr(buf_text(&status), "\nState:\tZ") || !strstr(buf_text(&status), "\nThreads:\t1\n"));
}

void process_close_from(int lowest)
{
    _Alignas(struct dirent64) char entries[4 * KIB];
    close(lowest); /* makes room for the listing */
    AUTO(closep) int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long fd = listing < 0 ? sysconf(_SC_OPEN_MAX) : 0; --fd > lowest;) /* a chroot may have no /proc */
        close((int)fd);
    for (long size; (size = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
            long fd = strtol(((const struct dirent64 *)at)->d_name, NULL, 10);
            if (fd > lowest && fd != listing)
                close((int)fd);
        }
    }
}
