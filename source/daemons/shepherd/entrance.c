#include "entrance.h"

#include "base/clock.h"
#include "base/lobby.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#define MOST_CANDIDATES 16

struct candidate {
    struct stream stream;
    struct seat seat;
};

static void send_away(struct lobby *lobby, struct candidate *candidate)
{
    stream_close(&candidate->stream);
    lobby_leave(lobby, &candidate->seat);
}

/* The caller becomes the client once it has shown that it has the key. */
static void examine(struct lobby *lobby, struct candidate *candidate, struct client *ret)
{
    struct record first;
    int rc = stream_fill(&candidate->stream) < 0 ? -ECONNRESET : stream_next(&candidate->stream, &first);
    if (rc < 0) {
        send_away(lobby, candidate);
    } else if (rc > 0) {
        *ret = (struct client){ candidate->stream, first.number, first.second };
        candidate->stream = (struct stream){ .fd = -1 };
    }
}

bool entrance_await(struct entrance entrance, struct client *ret)
{
    struct lobby lobby = { 0 };
    struct candidate candidates[MOST_CANDIDATES];
    uint64_t until = monotonic_usec() + entrance.seconds * USEC_PER_SEC;
    *ret = (struct client){ .stream.fd = -1 };
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        candidates[i] = (struct candidate){ .stream.fd = -1 };
    bool listens = fcntl(entrance.listener, F_SETFL, O_NONBLOCK) == 0;
    while (listens && ret->stream.fd < 0 && (!entrance.seconds || monotonic_usec() < until)) {
        struct pollfd sources[MOST_CANDIDATES + 2] = { { entrance.alarm, POLLIN, 0 },
                                                       { entrance.listener, POLLIN, 0 } };
        for (size_t i = 0; i < MOST_CANDIDATES; i++)
            sources[2 + i] = (struct pollfd){ candidates[i].stream.fd, POLLIN, 0 };
        if (poll(sources, ARRAY_SIZE(sources), entrance.seconds ? 1000 : -1) < 0 || sources[0].revents)
            break;
        struct candidate *place = NULL;
        for (size_t i = 0; i < MOST_CANDIDATES && ret->stream.fd < 0; i++) {
            if (sources[2 + i].revents)
                examine(&lobby, &candidates[i], ret);
            if (candidates[i].stream.fd < 0)
                place = &candidates[i];
        }
        int fd = sources[1].revents && ret->stream.fd < 0 ? accept(entrance.listener, NULL, NULL) : -1;
        if (fd < 0)
            continue;
        if (!place)
            send_away(&lobby, place = lobby_next_to_go(&lobby));
        lobby_enter(&lobby, &place->seat, fd, place);
        stream_open(&place->stream, fd, entrance.key, true);
        stream_flush(&place->stream); /* a failure shows when it is read */
    }
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        send_away(&lobby, &candidates[i]);
    close(entrance.listener);
    return ret->stream.fd >= 0;
}

/* Closing with input unread would reset the connection, and the client could lose the end. So it closes first. */
void client_dismiss(struct client *client, const char *text, uint32_t status, int patience_msec)
{
    struct stream *stream = &client->stream;
    struct pollfd source = { .fd = stream->fd };
    if (text)
        stream_put(stream, RECORD_ERRORS, text, strlen(text));
    stream_put_number(stream, RECORD_EXIT, status);
    do {
        stream->in_used = stream->in.size;
        source.events = stream_backlog(stream) ? POLLIN | POLLOUT : POLLIN;
    } while (poll(&source, 1, patience_msec) > 0 && stream_flush(stream) == 0 && stream_fill(stream) == 0);
    stream_close(stream);
}
