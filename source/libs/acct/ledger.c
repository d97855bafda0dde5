#include "acct/ledger.h"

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

int ledger_recover(struct ledger *ledger, const struct buf *unsynced, struct error *err)
{
    AUTO(closep) int fd = open(ledger->path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf tail = { 0 };
    if (fd < 0 && errno != ENOENT)
        return error_errno(err, "cannot read %s", ledger->path);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END), from = MAX(0, size - (off_t)unsynced->size - 1);
    if (fd >= 0 && (size < 0 || lseek(fd, from, SEEK_SET) < 0 || fd_read_all(fd, SIZE_MAX, &tail) < 0))
        return error_errno(err, "cannot read %s", ledger->path);

    /* The file ends with some start of the text, perhaps in the middle of a line. The longest one counts. */
    size_t present = 0;
    for (size_t at = 0; at < tail.size && present == 0; at++) {
        bool starts_line = at ? tail.data[at - 1] == '\n' : from == 0;
        if (starts_line && tail.size - at <= unsynced->size &&
            memcmp(tail.data + at, unsynced->data, tail.size - at) == 0)
            present = tail.size - at;
    }
    if (present == 0 && tail.size && tail.data[tail.size - 1] != '\n')
        buf_putc(&ledger->unwritten, '\n'); /* a damaged last line must not take a good one with it */
    if (present < unsynced->size)
        buf_append(&ledger->unwritten, unsynced->data + present, unsynced->size - present);
    ledger->dirty = unsynced->size > 0;
    return 0;
}

static int open_current(struct ledger *ledger, struct error *err)
{
    struct stat named, opened;
    bool current = ledger->fd >= 0 && stat(ledger->path, &named) == 0 && fstat(ledger->fd, &opened) == 0 &&
                   named.st_ino == opened.st_ino && named.st_dev == opened.st_dev;
    if (!current) {
        if (ledger->fd >= 0 && ledger->dirty && fdatasync(ledger->fd) < 0)
            return error_errno(err, "cannot sync the rotated %s", ledger->path);
        closep(&ledger->fd);
        ledger->fd = open(ledger->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
        if (ledger->fd < 0 || fstat(ledger->fd, &opened) < 0)
            return error_errno(err, "cannot open %s", ledger->path);
    }
    if (opened.st_size == 0 && ledger->header && fd_write_all(ledger->fd, ledger->header, strlen(ledger->header)) < 0)
        return error_errno(err, "cannot write %s", ledger->path);
    return 0;
}

int ledger_append(struct ledger *ledger, const struct buf *text, struct error *err)
{
    struct buf *unwritten = &ledger->unwritten;
    buf_append(unwritten, text->data, text->size);
    if (unwritten->size && open_current(ledger, err) < 0)
        return -EIO;
    while (unwritten->size) {
        ssize_t written = write(ledger->fd, unwritten->data, unwritten->size);
        if (written < 0)
            return error_errno(err, "cannot write %s", ledger->path);
        ledger->dirty = true;
        memmove(unwritten->data, unwritten->data + written, unwritten->size - (size_t)written);
        buf_resize(unwritten, unwritten->size - (size_t)written);
    }
    return 0;
}

int ledger_sync(struct ledger *ledger, struct error *err)
{
    if (ledger_append(ledger, &(struct buf){ 0 }, err) < 0 ||
        (ledger->dirty && ledger->fd < 0 && open_current(ledger, err) < 0))
        return -EIO;
    if (ledger->dirty && fdatasync(ledger->fd) < 0)
        return error_errno(err, "cannot sync %s", ledger->path);
    ledger->dirty = false;
    return 0;
}
