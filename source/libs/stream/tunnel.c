#include "stream/tunnel.h"

#include <arpa/inet.h>

#define ID_BYTES sizeof(uint32_t)
#define WINDOW_BYTES (8 * STREAM_MOST_RECORD_BYTES)

void tunnel_put(struct stream *stream, enum record_type type, uint32_t id, const void *data, size_t size)
{
    AUTO(buf_free) struct buf record = { 0 };
    buf_append(&record, &(uint32_t){ htonl(id) }, ID_BYTES);
    buf_append(&record, data, size);
    stream_put(stream, type, record.data, record.size);
}

void tunnel_add(struct tunnel *tunnel, struct stream *stream, uint32_t id, int fd)
{
    if (fd >= 0 && tunnel->count < TUNNEL_MOST) {
        stream_tune(fd);
        tunnel->passages[tunnel->count++] = (struct passage){ id, fd };
        return;
    }
    closep(&fd);
    tunnel_put(stream, RECORD_PASSAGE, id, "", 0);
}

void tunnel_hear(struct tunnel *tunnel, const struct record *record)
{
    for (struct passage *passage = tunnel->passages; passage < tunnel->passages + tunnel->count; passage++) {
        if (passage->id != record->number || record->size < ID_BYTES)
            continue;
        if (record->type == RECORD_PASSED)
            passage->in_flight -= MIN(passage->in_flight, record->second);
        else if (record->size == ID_BYTES || passage->unwritten.size > WINDOW_BYTES)
            passage->closing = true;
        else if (!passage->closing)
            buf_append(&passage->unwritten, record->data + ID_BYTES, record->size - ID_BYTES);
    }
}

size_t tunnel_sources(const struct tunnel *tunnel, struct pollfd *ret)
{
    for (size_t i = 0; i < tunnel->count; i++) {
        const struct passage *passage = &tunnel->passages[i];
        bool reads = !passage->closing && passage->in_flight + STREAM_MOST_RECORD_BYTES <= WINDOW_BYTES;
        int events = (reads ? POLLIN : 0) | (passage->unwritten.size || passage->closing ? POLLOUT : 0);
        ret[i] = (struct pollfd){ events ? passage->fd : -1, (short)events, 0 };
    }
    return tunnel->count;
}

/* Returns whether it stays open. */
static bool serve(struct passage *passage, struct stream *stream, const struct pollfd *source)
{
    static char data[STREAM_MOST_RECORD_BYTES - ID_BYTES];
    struct buf *unwritten = &passage->unwritten;
    if (unwritten->size) {
        ssize_t sent = send(passage->fd, unwritten->data, unwritten->size, MSG_DONTWAIT | MSG_NOSIGNAL);
        size_t taken = sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : unwritten->size; /* reading shows a failure */
        stream_drop_front(unwritten, taken);
        if (taken)
            stream_put_pair(stream, RECORD_PASSED, passage->id, (uint32_t)taken);
    }
    if (passage->closing)
        return unwritten->size > 0;
    if (!(source->events & POLLIN))
        return true;
    ssize_t size = recv(passage->fd, data, sizeof data, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN)
        return true;
    passage->in_flight += (size_t)MAX(size, 0);
    tunnel_put(stream, RECORD_PASSAGE, passage->id, data, (size_t)MAX(size, 0));
    return size > 0;
}

static void remove_at(struct tunnel *tunnel, size_t index)
{
    close(tunnel->passages[index].fd);
    buf_free(&tunnel->passages[index].unwritten);
    tunnel->passages[index] = tunnel->passages[--tunnel->count];
}

void tunnel_serve(struct tunnel *tunnel, struct stream *stream, const struct pollfd *sources)
{
    for (size_t i = tunnel->count; i-- > 0;)
        if (sources[i].revents && !serve(&tunnel->passages[i], stream, &sources[i]))
            remove_at(tunnel, i);
}

void tunnel_close(struct tunnel *tunnel)
{
    while (tunnel->count)
        remove_at(tunnel, tunnel->count - 1);
}

/* The head has the byte order, then the version, and at 6 and 8 the two lengths. */
size_t x11_setup(const unsigned char *head, const unsigned char *cookie, unsigned char ret[X11_SETUP_BYTES])
{
    int low = head[0] == 'B';
    memset(ret, 0, X11_SETUP_BYTES);
    ret[0] = head[0];
    memcpy(ret + 2, head + 2, 4);
    if (!cookie)
        return X11_HEAD_BYTES;
    ret[6 + low] = sizeof X11_COOKIE_NAME - 1;
    ret[8 + low] = X11_COOKIE_BYTES;
    memcpy(ret + X11_HEAD_BYTES, X11_COOKIE_NAME, sizeof X11_COOKIE_NAME);
    memcpy(ret + X11_SETUP_BYTES - X11_COOKIE_BYTES, cookie, X11_COOKIE_BYTES);
    return X11_SETUP_BYTES;
}
