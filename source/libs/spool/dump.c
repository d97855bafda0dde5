#include "spool/dump.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>

#define DUMP_FORMAT 1 /* the text has no checksums, so it is the same for both formats of the spool */
#define HEADER "sge-spool format "
#define TRAILER "end"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BATCH_BYTES (4 * MIB)

static void escape(struct buf *out, const unsigned char *data, size_t size)
{
    static const char digits[] = "0123456789ABCDEF";
    for (const unsigned char *at = data; at < data + size; at++) {
        if (*at > ' ' && *at <= '~' && *at != '%' && *at != '#')
            buf_putc(out, (char)*at);
        else
            buf_append(out, (char[]){ '%', digits[*at >> 4], digits[*at & 15] }, 3);
    }
}

/* No name starts with a NUL, and a digest is longer. */
static bool has_numbers(const struct spool_key *key)
{
    return (key->size == 9 || key->size == 17) && key->bytes[1] == 0;
}

static int write_record(const struct spool_key *key, const void *data, size_t size, void *out, struct error *err)
{
    AUTO(buf_free) struct buf line = { 0 };
    escape(&line, key->bytes, 1);
    buf_putc(&line, ':');
    if (!has_numbers(key))
        escape(&line, key->bytes + 1, key->size - 1);
    for (size_t at = 1; has_numbers(key) && at < key->size; at += sizeof(uint64_t))
        buf_printf(&line, "#%" PRIu64, spool_key_number(key, at));
    buf_puts(&line, size ? " " : "");
    escape(&line, data, size);
    return fprintf(out, "%s\n", line.data) < 0 ? error_errno(err, "cannot write the dump") : 0;
}

int dump_write(dump_source *each, void *source, FILE *out, struct error *err)
{
    fprintf(out, HEADER "%d\n", DUMP_FORMAT);
    if (each(source, write_record, out, err) < 0)
        return -EIO;
    return fputs(TRAILER "\n", out) < 0 || fflush(out) != 0 || ferror(out) ? error_errno(err, "cannot write the dump")
                                                                           : 0;
}

static int each_of_spool(void *spool, spool_reader *reader, void *context, struct error *err)
{
    return spool_visit(spool, reader, context, err);
}

int spool_dump(struct spool *spool, FILE *out, struct error *err)
{
    return dump_write(each_of_spool, spool, out, err);
}

static int unescape(const char *text, struct buf *out, struct error *err)
{
    while (*text) {
        if (*text == '#' && isdigit((unsigned char)text[1])) {
            char *end;
            errno = 0;
            uint64_t sortable = htobe64(strtoull(text + 1, &end, 10));
            if (errno)
                return error_set(err, -EINVAL, "a number is too large");
            buf_append(out, &sortable, sizeof sortable);
            text = end;
        } else if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            buf_putc(out, (char)strtoul((char[]){ text[1], text[2], '\0' }, NULL, 16));
            text += 3;
        } else if (*text > ' ' && *text <= '~' && *text != '%' && *text != '#') {
            buf_putc(out, *text++);
        } else {
            return error_set(err, -EINVAL, "the byte 0x%02X must be written as %%%02X", (unsigned char)*text,
                             (unsigned char)*text);
        }
    }
    return 0;
}

static int read_record(char *line, struct spool_batch *batch, struct error *err)
{
    AUTO(buf_free) struct buf name = { 0 }, value = { 0 };
    struct spool_key key;
    const char *first = strsep(&line, " \t");
    if (unescape(first, &name, err) < 0 || (line && unescape(text_trim(line), &value, err) < 0))
        return -EINVAL;
    if (name.size < 2 || name.data[1] != ':' || name.data[0] == TABLE_FORMAT || name.data[0] == TABLE_TOTALS)
        return error_set(err, -EINVAL, "a record starts with a table's letter and a colon");
    if (name.size - 1 > SPOOL_MOST_KEY_BYTES)
        return error_set(err, -EINVAL, "a key is above the limit of %d bytes", SPOOL_MOST_KEY_BYTES);
    spool_key_init(&key, (unsigned char)name.data[0]);
    spool_key_add(&key, name.data + 2, name.size - 2);
    spool_batch_put(batch, &key, buf_text(&value), value.size);
    return 0;
}

static int read_header(const char *line, struct error *err)
{
    const char *digits = text_after(text_or(text_after(line, BYTE_ORDER_MARK), line), HEADER);
    uint32_t format;
    if (!digits || !parse_u32(digits, &format))
        return error_set(err, -EINVAL, "this is no dump of a spool: it must start with \"" HEADER "%d\"", DUMP_FORMAT);
    if (format > DUMP_FORMAT)
        return error_set(err, -EPROTO, "the dump has format %u, and this release reads up to %d", format, DUMP_FORMAT);
    return 0;
}

struct reader {
    struct spool_batch batch;
    bool started, ended;
};

static int read_line(struct reader *reader, char *line, size_t size, struct error *err)
{
    if (memchr(line, '\0', size))
        return error_set(err, -EINVAL, "this is not plain text");
    line = text_trim(line);
    if (!*line || *line == '#')
        return 0;
    if (reader->ended)
        return error_set(err, -EINVAL, "nothing may follow \"" TRAILER "\"");
    if (!reader->started) {
        reader->started = true;
        return read_header(line, err);
    }
    reader->ended = streq(line, TRAILER);
    return reader->ended ? 0 : read_record(line, &reader->batch, err);
}

int dump_read(FILE *in, dump_taker *take, void *context, struct error *err)
{
    struct reader reader = { 0 };
    AUTO(freep) char *line = NULL;
    size_t room = 0, number = 0;
    int rc = 0;
    for (ssize_t size; rc == 0 && (size = getline(&line, &room, in)) >= 0;) {
        number++;
        if ((rc = read_line(&reader, line, (size_t)size, err)) < 0) {
            error_prefix(err, "line %zu: ", number);
        } else if (reader.batch.changes.size >= BATCH_BYTES) {
            rc = take(&reader.batch, context, err);
            spool_batch_free(&reader.batch);
        }
    }
    if (rc == 0 && ferror(in))
        rc = error_errno(err, "cannot read the dump");
    if (rc == 0)
        rc = reader.ended ? take(&reader.batch, context, err)
                          : error_set(err, -EINVAL, "the dump is cut short: its last line must be \"" TRAILER "\"");
    spool_batch_free(&reader.batch);
    return rc;
}
