#include "acct/input.h"

#include "acct/line.h"
#include "base/text.h"

#include <zlib.h>

/* Most blocks' last lines end within this. */
#define READ_AHEAD KIB
#define CACHE_LINE 64

static int check_signature(const struct acct_input *input, const char *data, size_t size, struct error *err)
{
    static const struct {
        const char *signature, *kind, *converter;
    } others[] = {
        { "\3757zXZ", "compressed by xz", "xzcat" },    { "\x28\xb5\x2f\xfd", "compressed by zstd", "zstdcat" },
        { "BZh91AY", "compressed by bzip2", "bzcat" },  { "\xff\xfe", "in UTF-16", "iconv -f UTF-16" },
        { "\xfe\xff", "in UTF-16", "iconv -f UTF-16" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        if (size >= strlen(others[i].signature) && memcmp(data, others[i].signature, strlen(others[i].signature)) == 0)
            return error_set(err, -EILSEQ, "%s is %s: pass it through `%s`, and name - as the file", input->path,
                             others[i].kind, others[i].converter);
    return 0;
}

int acct_input_open(struct acct_input *ret, const char *path, struct error *err)
{
    bool is_stdin = streq(path, "-");
    char start[8];
    *ret = (struct acct_input){ .path = path,
                                .fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_CLOEXEC) };
    if (ret->fd < 0 || statx(ret->fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &ret->facts) < 0)
        return error_errno(err, "%s", path);
    if (S_ISREG(ret->facts.stx_mode) && !is_stdin) {
        ssize_t size = pread(ret->fd, start, sizeof start, 0);
        if (size < 0)
            return error_errno(err, "%s", path);
        if (size < 2 || memcmp(start, "\x1f\x8b", 2) != 0)
            return check_signature(ret, start, (size_t)size, err);
    }
    if (!(ret->stream = gzdopen(ret->fd, "r"))) /* it passes on as it is what is not compressed */
        return error_errno(err, "%s", path);
    gzbuffer(ret->stream, ACCT_BLOCK_BYTES / 2);
    return 0;
}

void acct_input_close(struct acct_input *input)
{
    if (input->stream)
        gzclose(input->stream);
    else
        closep(&input->fd);
    buf_free(&input->carried);
}

static void set_lines(struct piece *piece, size_t start, size_t end)
{
    memset(buf_reserve(&piece->storage, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    piece->start = piece->storage.data + start;
    piece->end = piece->storage.data + end;
}

/* The offset after the first newline at or beyond `from`, or 0. */
static size_t after_newline(const struct buf *text, size_t from)
{
    const char *newline = from < text->size ? memchr(text->data + from, '\n', text->size - from) : NULL;
    return newline ? (size_t)(newline - text->data) + 1 : 0;
}

static size_t after_last_newline(const struct buf *text, size_t from)
{
    const char *newline = from < text->size ? memrchr(text->data + from, '\n', text->size - from) : NULL;
    return newline ? (size_t)(newline - text->data) + 1 : 0;
}

/* `text` holds the file from `origin` on. */
static int read_more(const struct acct_input *input, uint64_t origin, size_t more, struct buf *text, struct error *err)
{
    for (size_t wanted = MIN(text->size + more, input->facts.stx_size - origin); text->size < wanted;) {
        ssize_t got =
            pread(input->fd, buf_reserve(text, wanted - text->size), wanted - text->size, (off_t)(origin + text->size));
        if (got < 0)
            return error_errno(err, "%s", input->path);
        if (got == 0)
            return error_set(err, -ESTALE, "%s was truncated while it was being read", input->path);
        buf_resize(text, text->size + (size_t)got);
    }
    return 0;
}

int acct_input_read_block(const struct acct_input *input, uint32_t block, struct piece *piece, struct error *err)
{
    struct buf *text = &piece->storage;
    text->size = 0;
    /* The byte before the block tells whether a line starts with it. With a few more the block lands on a cache line,
     * and the kernel copies it far faster. */
    uintptr_t address = (uintptr_t)buf_reserve(text, ACCT_BLOCK_BYTES + 2 * READ_AHEAD);
    size_t before = block ? CACHE_LINE - address % CACHE_LINE : 0, limit = before + ACCT_BLOCK_BYTES, end = 0;
    uint64_t origin = (uint64_t)block * ACCT_BLOCK_BYTES - before;
    piece->overlong = false;
    if (read_more(input, origin, limit + READ_AHEAD, text, err) < 0)
        return -EIO;
    size_t start = before ? after_newline(text, before - 1) : 0;
    if (before && (start == 0 || start >= limit)) {
        set_lines(piece, 0, 0);
        return 0;
    }
    for (size_t searched = limit - 1; !(end = after_newline(text, searched));) {
        if (origin + text->size == input->facts.stx_size) {
            end = text->size;
            break;
        }
        if (text->size > limit + ACCT_LINE_MOST_BYTES) {
            end = after_last_newline(text, 0);
            piece->overlong = true;
            break;
        }
        searched = text->size;
        if (read_more(input, origin, ACCT_BLOCK_BYTES, text, err) < 0)
            return -EIO;
    }
    set_lines(piece, start, end);
    return 0;
}

/* Returns how many bytes it appended. */
static int read_stream(struct acct_input *input, struct buf *text, struct error *err)
{
    int got = gzread(input->stream, buf_reserve(text, ACCT_BLOCK_BYTES), ACCT_BLOCK_BYTES), code = Z_OK;
    if (got <= 0)
        gzerror(input->stream, &code);
    if (code == Z_ERRNO)
        return error_errno(err, "%s", input->path);
    if (got < 0 || code != Z_OK)
        return error_set(err, -EBADMSG, "%s: the compressed data is %s", input->path,
                         code == Z_BUF_ERROR ? "cut short" : "damaged");
    buf_resize(text, text->size + (size_t)got);
    if (!input->started && check_signature(input, text->data, text->size, err) < 0)
        return -EILSEQ;
    input->started = true;
    return got;
}

int acct_input_read_next(struct acct_input *input, struct piece *piece, struct error *err)
{
    struct buf *text = &piece->storage;
    size_t end = 0;
    int got = 1;
    text->size = 0;
    piece->overlong = false;
    buf_append(text, input->carried.data, input->carried.size);
    while (got && !end && text->size <= ACCT_LINE_MOST_BYTES) {
        size_t searched = text->size = input->skipping ? 0 : text->size;
        if ((got = read_stream(input, text, err)) < 0)
            return got;
        end = got ? after_last_newline(text, searched) : text->size;
    }
    size_t start = input->skipping ? after_newline(text, 0) : 0;
    input->skipping = piece->overlong = got && !end;
    input->carried.size = 0;
    if (end)
        buf_append(&input->carried, text->data + end, text->size - end);
    set_lines(piece, start, end);
    return got || end;
}
