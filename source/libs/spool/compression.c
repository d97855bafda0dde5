#include "spool/compression.h"

#include <zlib.h>

/* Most records are short, and compress() takes six times as long over one, to set up its larger tables. */
#define WINDOW_BITS 12
#define MEMORY_LEVEL 4
#define STEP_BYTES (4 * KIB)

static int run(z_stream *stream, int (*step)(z_stream *, int), int flush, const struct buf *in, struct buf *out)
{
    int code = Z_OK;
    stream->next_in = (Bytef *)in->data;
    stream->avail_in = (uInt)in->size;
    while (code == Z_OK) {
        stream->next_out = (Bytef *)buf_reserve(out, STEP_BYTES);
        stream->avail_out = STEP_BYTES;
        code = step(stream, flush);
        buf_resize(out, out->size + STEP_BYTES - stream->avail_out);
    }
    return code;
}

void record_compress(const struct buf *plain, struct buf *out)
{
    z_stream stream = { 0 };
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK ||
        run(&stream, deflate, Z_FINISH, plain, out) != Z_STREAM_END)
        abort(); /* out of memory */
    deflateEnd(&stream);
}

int record_uncompress(const struct buf *compressed, struct buf *out, struct error *err)
{
    z_stream stream = { 0 };
    if (inflateInit(&stream) != Z_OK)
        abort(); /* out of memory */
    int code = run(&stream, inflate, Z_NO_FLUSH, compressed, out);
    inflateEnd(&stream);
    return code == Z_STREAM_END ? 0 : error_set(err, -EBADMSG, "a compressed record is damaged or cut short");
}
