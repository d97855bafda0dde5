/* Finding out what the accounting files got of the text that was in doubt. */
#include "acct/ledger.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

#include <zlib.h>

#define MOST_HEADER_BYTES KIB
#define CHUNK_BYTES (256 * KIB)
#define CLOCK_SKEW_SECONDS 3600 /* of a file server */

void ledger_list_rotated(const char *path, uint64_t since_usec, struct strv *out)
{
    const char *name = basename(path);
    AUTO(freep) char *directory = xstrndup(path, (size_t)(name - path));
    AUTO(strv_free) struct strv names = { 0 };
    struct stat status;
    directory_list(AT_FDCWD, *directory ? directory : ".", &names); /* or else none are known */
    EACH (char, other, &names) {
        AUTO(freep) char *found = xasprintf("%s%s", directory, other);
        if (text_after(other, name) && !streq(other, name) && stat(found, &status) == 0 && S_ISREG(status.st_mode) &&
            (uint64_t)status.st_mtime + CLOCK_SKEW_SECONDS >= since_usec / USEC_PER_SEC)
            strv_push(out, found);
    }
}

static void gzclosep(gzFile *file)
{
    if (*file)
        gzclose(*file);
}

struct tail {
    struct buf bytes;
    bool is_whole_file;
};

/* At least that many bytes, of a plain or a compressed file. A missing file is an empty one. */
static int read_tail(const char *path, size_t wanted, struct tail *ret, struct error *err)
{
    AUTO(gzclosep) gzFile file = gzopen(path, "re");
    struct buf *bytes = &ret->bytes;
    struct stat status;
    int got = 0;
    ret->is_whole_file = true;
    if (!file)
        return errno == ENOENT ? 0 : error_errno(err, "cannot read %s", path);
    if (gzdirect(file) && stat(path, &status) == 0 && (size_t)status.st_size > wanted)
        ret->is_whole_file = gzseek(file, status.st_size - (off_t)wanted, SEEK_SET) < 0;
    while ((got = gzread(file, buf_reserve(bytes, CHUNK_BYTES), CHUNK_BYTES)) > 0) {
        buf_resize(bytes, bytes->size + (size_t)got);
        if (bytes->size > 2 * wanted) {
            memmove(bytes->data, bytes->data + bytes->size - wanted, wanted);
            buf_resize(bytes, wanted);
            ret->is_whole_file = false;
        }
    }
    buf_resize(bytes, bytes->size);
    return got < 0 ? error_errno(err, "cannot read %s", path) : 0;
}

/* A file that was begun after a rotation holds, below its comments, a stretch from the middle of the text. */
static size_t present_after_rotation(const struct buf *file, const struct buf *text)
{
    const char *body = buf_text(file), *end = body + file->size, *newline;
    while (*body == '#' && (newline = memchr(body, '\n', (size_t)(end - body))))
        body = newline + 1;
    size_t size = (size_t)(end - body);
    for (size_t at = 1; size && at + size <= text->size; at++)
        if (text->data[at - 1] == '\n' && memcmp(text->data + at, body, size) == 0)
            return at + size;
    return 0;
}

/* The file ends with some start of the text, perhaps in the middle of a line. The longest one counts. */
static size_t present_in(const struct tail *tail, const struct buf *text)
{
    const struct buf *file = &tail->bytes;
    for (size_t at = 0; at < file->size; at++) {
        bool starts_line = at ? file->data[at - 1] == '\n' : tail->is_whole_file;
        if (starts_line && file->size - at <= text->size && memcmp(file->data + at, text->data, file->size - at) == 0)
            return file->size - at;
    }
    return tail->is_whole_file ? present_after_rotation(file, text) : 0;
}

/* Half a line in a rotated file is no record. One that cannot be read counts as having none. */
static size_t present_in_rotated(const char *path, const struct buf *text)
{
    struct tail tail = { 0 };
    size_t present =
        read_tail(path, text->size + MOST_HEADER_BYTES, &tail, &(struct error){ 0 }) == 0 ? present_in(&tail, text) : 0;
    while (present && text->data[present - 1] != '\n')
        present--;
    buf_free(&tail.bytes);
    return present;
}

/* A file that is still in place shows by itself what it has got. */
static size_t present_by_mark(const struct ledger *ledger, const struct ledger_doubt *doubt)
{
    struct stat status;
    bool in_place = stat(ledger->path, &status) == 0 && status.st_ino == doubt->mark.inode &&
                    (uint64_t)status.st_size >= doubt->mark.synced_size;
    return in_place ? 0 : doubt->marked_size - MIN(doubt->marked_size, doubt->mark.owed);
}

static void strike_lines_of(const char *path, struct map *missing, size_t longest)
{
    AUTO(gzclosep) gzFile file = gzopen(path, "re");
    AUTO(freep) char *line = xmalloc(longest + 1);
    while (file && map_count(missing) && gzgets(file, line, (int)longest + 1))
        map_remove(missing, line);
}

static void queue_missing_lines(struct ledger *ledger, const struct strv *rotated, const char *text)
{
    AUTO(strv_free) struct strv lines = { 0 };
    AUTO(map_free) struct map missing = { 0 };
    size_t longest = 0;
    for (size_t size; (size = strcspn(text, "\n")), *text; text += size + (text[size] != '\0')) {
        strv_push_owned(&lines, xstrndup(text, size + 1));
        map_put(&missing, lines.items[lines.count - 1], ledger);
        longest = MAX(longest, size + 1);
    }
    strike_lines_of(ledger->path, &missing, longest);
    EACH (char, path, rotated)
        strike_lines_of(path, &missing, longest);
    EACH (char, line, &lines)
        if (map_get(&missing, line))
            ledger_queue(ledger, line, strlen(line));
}

int ledger_recover(struct ledger *ledger, const struct ledger_doubt *doubt, struct error *err)
{
    const struct buf *text = &doubt->text;
    AUTO(strv_free) struct strv rotated = { 0 };
    struct tail tail = { 0 };
    int rc = read_tail(ledger->path, text->size + MOST_HEADER_BYTES, &tail, err);
    size_t at_end = present_in(&tail, text), present = MAX(at_end, present_by_mark(ledger, doubt));
    bool ends_in_line = tail.bytes.size && tail.bytes.data[tail.bytes.size - 1] != '\n';
    buf_free(&tail.bytes);
    if (rc < 0)
        return rc;
    if (at_end == 0 && present < text->size)
        ledger_list_rotated(ledger->path, doubt->since_usec, &rotated);
    EACH (char, path, &rotated) {
        size_t there = present_in_rotated(path, text);
        present = MAX(present, there);
    }
    if (ends_in_line && (at_end == 0 || present > at_end))
        buf_putc(&ledger->unwritten, '\n'); /* a damaged last line must not take a good one with it */
    if (doubt->outdated && at_end == 0)
        queue_missing_lines(ledger, &rotated, buf_text(text) + present);
    else
        ledger_queue(ledger, buf_text(text) + present, text->size - present);
    ledger->dirty = text->size > 0;
    return 0;
}
