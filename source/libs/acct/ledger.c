#include "acct/ledger.h"

#include "acct/seal.h"
#include "base/file.h"

void ledger_init(struct ledger *ledger, const char *path, const char *header)
{
    *ledger = (struct ledger){ .path = xstrdup(path), .header = header, .fd = -1 };
}

void ledger_free(struct ledger *ledger)
{
    closep(&ledger->fd);
    buf_free(&ledger->unwritten);
    free(ledger->path);
}

void ledger_queue(struct ledger *ledger, const char *text, size_t size)
{
    buf_append(&ledger->unwritten, text, size);
    ledger->mark.owed += size;
}

static int open_current(struct ledger *ledger, struct error *err)
{
    struct stat status;
    if (ledger->fd >= 0 && stat(ledger->path, &status) == 0 && status.st_ino == ledger->mark.inode)
        return 0;
    if (ledger->fd >= 0 && ledger->dirty && fdatasync(ledger->fd) < 0)
        return error_errno(err, "cannot sync the rotated %s", ledger->path);
    closep(&ledger->fd);
    AUTO(closep) int fd = open(ledger->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot open %s", ledger->path);
    ledger->fd = take_fd(&fd);
    ledger->mark.inode = status.st_ino;
    ledger->mark.synced_size = (uint64_t)status.st_size;
    return 0;
}

int ledger_aim(struct ledger *ledger, struct error *err)
{
    struct buf *unwritten = &ledger->unwritten;
    if (unwritten->size == 0 && (!ledger->dirty || ledger->fd >= 0))
        return 0;
    if (open_current(ledger, err) < 0)
        return -EIO;
    off_t end = lseek(ledger->fd, 0, SEEK_END);
    if (end < 0)
        return error_errno(err, "cannot find the end of %s", ledger->path);
    ledger->mark.synced_size = MIN(ledger->mark.synced_size, (uint64_t)end);
    if (end == 0 && ledger->header && unwritten->size && *unwritten->data != *ledger->header) {
        struct buf text = { 0 };
        buf_puts(&text, ledger->header);
        buf_append(&text, unwritten->data, unwritten->size);
        buf_free(unwritten);
        *unwritten = text;
    }
    return 0;
}

/* A full disk takes part of a line. That is taken back: the cure may well be to rotate the file, which would leave
 * half of the record in each. Returns how many of the bytes stay. */
static size_t keep_whole_lines(const struct ledger *ledger, size_t written)
{
    const char *newline = memrchr(ledger->unwritten.data, '\n', written);
    size_t whole = newline ? (size_t)(newline - ledger->unwritten.data) + 1 : 0;
    off_t end = lseek(ledger->fd, 0, SEEK_END), part = (off_t)(written - whole);
    return part == 0 || (end >= part && ftruncate(ledger->fd, end - part) == 0) ? whole : written;
}

static int sync_file(struct ledger *ledger, struct error *err)
{
    if (fdatasync(ledger->fd) < 0)
        return error_errno(err, "cannot sync %s", ledger->path);
    ledger->mark.synced_size = (uint64_t)lseek(ledger->fd, 0, SEEK_CUR);
    ledger->dirty = false;
    return 0;
}

int ledger_write(struct ledger *ledger, struct error *err)
{
    struct buf *unwritten = &ledger->unwritten;
    size_t done = 0;
    int rc = 0;
    while (done < unwritten->size && rc == 0) {
        ssize_t written = seal_append(ledger->path, ledger->fd, unwritten->data + done, unwritten->size - done);
        if (written < 0)
            rc = error_errno(err, "cannot write %s", ledger->path);
        done = rc < 0 ? keep_whole_lines(ledger, done) : done + (size_t)written;
    }
    if (done == 0)
        return rc;
    memmove(unwritten->data, unwritten->data + done, unwritten->size - done);
    buf_resize(unwritten, unwritten->size - done);
    ledger->mark.owed = MIN(ledger->mark.owed, unwritten->size);
    ledger->dirty = true;
    /* Or else an empty file could be one that was truncated, or one that has lost what was not synced. */
    return rc == 0 && ledger->mark.synced_size == 0 ? sync_file(ledger, err) : rc;
}

int ledger_sync(struct ledger *ledger, struct error *err)
{
    if (ledger_write(ledger, err) < 0)
        return -EIO;
    return ledger->dirty ? sync_file(ledger, err) : 0;
}
