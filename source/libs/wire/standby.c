#include "wire/standby.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#define FILE_NAME "shadow_standby"
/* An older file is that of a shadow that has died. It allows for clocks that differ. */
#define FRESH_SECONDS 30

/* In place and at one length, since several shadows write it while commands read. */
int standby_announce(const struct cell *cell, uint32_t seconds, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, FILE_NAME),
                     *line = xasprintf("%03u\n", MIN(seconds, STANDBY_MOST_SECONDS));
    AUTO(closep) int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (fd < 0 || fd_write_all(fd, line, strlen(line)) < 0 || close(take_fd(&fd)) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

void standby_withdraw(const struct cell *cell)
{
    AUTO(freep) char *path = cell_path(cell, FILE_NAME);
    unlink(path); /* if it stays, it goes stale */
}

uint32_t standby_seconds(const struct cell *cell)
{
    AUTO(freep) char *path = cell_path(cell, FILE_NAME);
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf text = { 0 };
    struct stat status;
    uint32_t seconds;
    if (fd < 0 || fstat(fd, &status) < 0 || status.st_mtime + FRESH_SECONDS < (time_t)(now_usec() / USEC_PER_SEC) ||
        fd_read_all(fd, KIB, &text) < 0 || text.size == 0 || !parse_u32(text_trim(text.data), &seconds) ||
        cell_was_stopped_on_purpose(cell))
        return 0;
    return MIN(seconds, STANDBY_MOST_SECONDS);
}

bool cell_was_stopped_on_purpose(const struct cell *cell)
{
    AUTO(freep) char *path = xasprintf("%s/" CELL_STOPPED, cell->qmaster_dir);
    return faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0;
}
