#include "daemon/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdarg.h>

int socket_send(int fd, unsigned type, const void *message)
{
    AUTO(buf_free) struct buf frame = { 0 };
    frame_encode(&frame, type, message, 0);
    return send(fd, frame.data, frame.size, MSG_NOSIGNAL) == (ssize_t)frame.size ? 0 : -EIO;
}

void socket_refuse(int fd, const char *format, ...)
{
    struct error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    socket_send(fd, MSG_UNREACHABLE, &(struct note){ reason.text, 1 }); /* it fails only if the client has left */
    close(fd);
}

void socket_tune(int fd)
{
    static const int options[][3] = {
        { IPPROTO_TCP, TCP_NODELAY, 1 },    { SOL_SOCKET, SO_KEEPALIVE, 1 }, { IPPROTO_TCP, TCP_KEEPIDLE, 60 },
        { IPPROTO_TCP, TCP_KEEPINTVL, 10 }, { IPPROTO_TCP, TCP_KEEPCNT, 6 },
    };
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        setsockopt(fd, options[i][0], options[i][1], &options[i][2], sizeof(int)); /* these only tune */
}

struct bufferevent *stream_from_socket(struct event_base *loop, int fd)
{
    struct bufferevent *stream = bufferevent_socket_new(loop, fd, BEV_OPT_CLOSE_ON_FREE);
    if (!stream)
        abort(); /* out of memory */
    return stream;
}
