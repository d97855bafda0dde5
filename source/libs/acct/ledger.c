#include "acct/ledger.h"

#include "base/file.h"

#define MOST_HEADER_BYTES KIB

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

/* A file that was begun after a rotation holds, below its comments, a stretch from the middle of the text. */
static size_t present_after_rotation(const struct buf *file, const struct buf *unsynced)
{
    const char *body = buf_text(file), *end = body + file->size, *newline;
    while (*body == '#' && (newline = memchr(body, '\n', (size_t)(end - body))))
        body = newline + 1;
    size_t size = (size_t)(end - body);
    for (size_t at = 1; size && at + size <= unsynced->size; at++)
        if (unsynced->data[at - 1] == '\n' && memcmp(unsynced->data + at, body, size) == 0)
            return at + size;
    return 0;
}

int ledger_recover(struct ledger *ledger, const struct buf *unsynced, struct error *err)
{
    AUTO(closep) int fd = open(ledger->path, O_RDONLY | O_CLOEXEC);
    AUTO(buf_free) struct buf tail = { 0 };
    if (fd < 0 && errno != ENOENT)
        return error_errno(err, "cannot read %s", ledger->path);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END), from = MAX(0, size - (off_t)(unsynced->size + MOST_HEADER_BYTES));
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
    if (present == 0 && from == 0)
        present = present_after_rotation(&tail, unsynced);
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
    struct buf *unwritten = &ledger->unwritten;
    if (opened.st_size == 0 && ledger->header && unwritten->size && *unwritten->data != *ledger->header) {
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

int ledger_append(struct ledger *ledger, const struct buf *text, struct error *err)
{
    struct buf *unwritten = &ledger->unwritten;
    size_t done = 0;
    int rc = 0;
    buf_append(unwritten, text->data, text->size);
    if (unwritten->size == 0)
        return 0;
    if (open_current(ledger, err) < 0)
        return -EIO;
    while (done < unwritten->size && rc == 0) {
        ssize_t written = write(ledger->fd, unwritten->data + done, unwritten->size - done);
        if (written < 0)
            rc = error_errno(err, "cannot write %s", ledger->path);
        done = rc < 0 ? keep_whole_lines(ledger, done) : done + (size_t)written;
    }
    ledger->dirty |= done > 0;
    if (done)
        memmove(unwritten->data, unwritten->data + done, unwritten->size - done);
    buf_resize(unwritten, unwritten->size - done);
    return rc;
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
