/* Whole files and trees. Each function returns 0, or a negative errno with errno set too. */
#pragma once

#include "base/list.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

static inline void closedirp(DIR **dir)
{
    if (*dir)
        closedir(*dir);
}

/* These append to *out, and fail with EFBIG beyond `limit` bytes. `dir` may be AT_FDCWD. */
int fd_read_all(int fd, size_t limit, struct buf *out);
int file_read(int dir, const char *path, size_t limit, struct buf *out);

int fd_write_all(int fd, const void *data, size_t size);
/* One message on a local socket, with up to 8 descriptors. `flags` are those of sendmsg(). */
int fd_send_descriptors(int fd, const void *data, size_t size, const int *descriptors, size_t count, int flags);
int file_write(int dir, const char *path, mode_t mode, const void *data, size_t size);
/* Like file_write(), but a reader sees all of it or nothing. It does not sync. */
int file_replace(int dir, const char *path, mode_t mode, const void *data, size_t size);

/* Appends the names in a directory, but for those that start with a dot. */
int directory_list(int dir, const char *path, struct strv *out);
/* Makes the directory and those above it, as far as they are missing. */
int directory_make(const char *path, mode_t mode);
/* Removes a file or a tree of any depth. It follows no link below `path` and enters no other file system,
 * so root may use it on what a user made. A missing path is no error. */
int tree_remove(int dir, const char *path);
/* The same, but the directory itself stays. */
int tree_empty(int dir, const char *path);

/* What the kernel calls this boot of the host, with a newline. */
int boot_id_read(struct buf *out, struct error *err);

/* Under root, sets whose rights this thread's file accesses have. It keeps errno. Others cannot, and need not. */
void files_act_as(uid_t uid, gid_t gid);
