#include "stream/stream.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>

#define HEADER_BYTES crypto_secretstream_xchacha20poly1305_HEADERBYTES
#define SEAL_BYTES crypto_secretstream_xchacha20poly1305_ABYTES
#define LENGTH_BYTES sizeof(uint32_t)

/* The server's key comes from the shared one alone; the client's also from the server's header. */
static void derive(const struct stream *stream, const void *server_header, unsigned char *ret_key)
{
    crypto_generichash(ret_key, sizeof stream->key, server_header, server_header ? HEADER_BYTES : 0, stream->key,
                       sizeof stream->key);
}

static void begin_sending(struct stream *stream, const void *server_header)
{
    unsigned char key[sizeof stream->key], header[HEADER_BYTES];
    derive(stream, server_header, key);
    crypto_secretstream_xchacha20poly1305_init_push(&stream->sending, header, key);
    buf_append(&stream->out, header, sizeof header);
}

/* A host that loses power says nothing, so the connection is probed: it is given up after five minutes. */
void stream_tune(int fd)
{
    static const int options[][3] = { { IPPROTO_TCP, TCP_NODELAY, 1 },
                                      { SOL_SOCKET, SO_KEEPALIVE, 1 },
                                      { IPPROTO_TCP, TCP_KEEPIDLE, 60 },
                                      { IPPROTO_TCP, TCP_KEEPINTVL, 20 },
                                      { IPPROTO_TCP, TCP_KEEPCNT, 12 } };
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) /* it works without them too */
        setsockopt(fd, options[i][0], options[i][1], &options[i][2], sizeof(int));
}

void stream_open(struct stream *stream, int fd, const struct buf *key, bool is_server)
{
    *stream = (struct stream){ .fd = fd, .is_server = is_server };
    if (sodium_init() < 0 || key->size != sizeof stream->key)
        abort(); /* no source of randomness, or a bug */
    memcpy(stream->key, key->data, sizeof stream->key);
    stream_tune(fd);
    if (is_server) {
        begin_sending(stream, NULL);
        derive(stream, stream->out.data, stream->key);
    }
}

void stream_close(struct stream *stream)
{
    closep(&stream->fd);
    buf_free(&stream->in);
    buf_free(&stream->out);
    buf_free(&stream->plain);
    *stream = (struct stream){ .fd = -1 };
}

/* The type travels in the clear, and is authenticated. */
void stream_put(struct stream *stream, enum record_type type, const void *data, size_t size)
{
    uint32_t length = htonl((uint32_t)type << 24 | (uint32_t)size);
    buf_append(&stream->out, &length, sizeof length);
    crypto_secretstream_xchacha20poly1305_push(&stream->sending,
                                               (unsigned char *)buf_reserve(&stream->out, size + SEAL_BYTES), NULL,
                                               data, size, (unsigned char *)&length, sizeof length, 0);
    buf_resize(&stream->out, stream->out.size + size + SEAL_BYTES);
}

void stream_put_number(struct stream *stream, enum record_type type, uint32_t number)
{
    stream_put(stream, type, &(uint32_t){ htonl(number) }, sizeof number);
}

void stream_put_pair(struct stream *stream, enum record_type type, uint32_t number, uint32_t second)
{
    stream_put(stream, type, (uint32_t[]){ htonl(number), htonl(second) }, sizeof number + sizeof second);
}

void stream_drop_front(struct buf *buf, size_t size)
{
    if (size == 0)
        return;
    memmove(buf->data, buf->data + size, buf->size - size);
    buf_resize(buf, buf->size - size);
}

static void drop_front(struct buf *buf, size_t *used)
{
    stream_drop_front(buf, *used);
    *used = 0;
}

int stream_flush(struct stream *stream)
{
    if (stream_backlog(stream) == 0)
        return 0;
    ssize_t sent =
        send(stream->fd, stream->out.data + stream->out_sent, stream_backlog(stream), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : -errno;
    stream->out_sent += (size_t)sent;
    if (stream->out_sent >= stream_backlog(stream))
        drop_front(&stream->out, &stream->out_sent);
    return 0;
}

int stream_fill(struct stream *stream)
{
    size_t room = 4 * STREAM_MOST_RECORD_BYTES;
    drop_front(&stream->in, &stream->in_used);
    ssize_t size = recv(stream->fd, buf_reserve(&stream->in, room), room, MSG_DONTWAIT);
    if (size <= 0)
        return size == 0 ? -ECONNRESET : errno == EAGAIN || errno == EINTR ? 0 : -errno;
    buf_resize(&stream->in, stream->in.size + (size_t)size);
    return 0;
}

static bool read_header(struct stream *stream)
{
    unsigned char key[sizeof stream->key];
    if (stream->in.size < HEADER_BYTES)
        return false;
    memcpy(key, stream->key, sizeof key);
    if (!stream->is_server) {
        derive(stream, NULL, key);
        begin_sending(stream, stream->in.data);
    }
    crypto_secretstream_xchacha20poly1305_init_pull(&stream->receiving, (unsigned char *)stream->in.data, key);
    stream->in_used = HEADER_BYTES;
    return true;
}

int stream_next(struct stream *stream, struct record *ret)
{
    uint32_t length, numbers[2] = { 0 };
    stream->has_header = stream->has_header || read_header(stream);
    size_t have = stream->in.size - stream->in_used;
    if (!stream->has_header || have < LENGTH_BYTES)
        return 0;
    const unsigned char *at = (unsigned char *)stream->in.data + stream->in_used;
    memcpy(&length, at, sizeof length);
    size_t size = ntohl(length) & 0xffffff;
    if (size > STREAM_MOST_RECORD_BYTES)
        return -EBADMSG;
    if (have < LENGTH_BYTES + size + SEAL_BYTES)
        return 0;
    char *plain = buf_reserve(&stream->plain, size);
    if (crypto_secretstream_xchacha20poly1305_pull(&stream->receiving, (unsigned char *)plain, NULL, NULL,
                                                   at + LENGTH_BYTES, size + SEAL_BYTES, at, LENGTH_BYTES) < 0)
        return -EBADMSG;
    stream->in_used += LENGTH_BYTES + size + SEAL_BYTES;
    memcpy(numbers, plain, MIN(size, sizeof numbers));
    *ret = (struct record){ ntohl(length) >> 24, plain, size, ntohl(numbers[0]), ntohl(numbers[1]) };
    return 1;
}
