#include "streamer.h"

#include "base/lobby.h"
#include "stream/stream.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>

#define MOST_CANDIDATES 16

struct streamer {
    struct streamer_ends ends;
    struct stream stream;
    struct buf input; /* that the job has yet to take */
    bool input_over, job_over;
    unsigned char status;
};

static void tell_shepherd(const struct streamer *streamer, uint32_t byte)
{
    send(streamer->ends.shepherd, &(char){ (char)byte }, 1, MSG_NOSIGNAL | MSG_DONTWAIT); /* it may have gone */
}

static int obey(struct streamer *streamer, const struct record *record)
{
    struct winsize size = { .ws_row = (unsigned short)(record->number >> 16),
                            .ws_col = (unsigned short)record->number };
    if (record->type == RECORD_SIZE && streamer->ends.terminal) {
        ioctl(streamer->ends.output, TIOCSWINSZ, &size); /* it may be closed by now */
    } else if (record->type == RECORD_SIGNAL && record->number && record->number < NSIG) {
        tell_shepherd(streamer, record->number);
    } else if (record->type == RECORD_INPUT) {
        streamer->input_over |= record->size == 0;
        buf_append(&streamer->input, record->data, record->size);
    }
    return streamer->input.size > STREAM_WINDOW_BYTES ? -EMSGSIZE : 0;
}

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
static void examine(struct streamer *streamer, struct lobby *lobby, struct candidate *candidate)
{
    struct record first;
    int rc = stream_fill(&candidate->stream) < 0 ? -ECONNRESET : stream_next(&candidate->stream, &first);
    if (rc < 0) {
        send_away(lobby, candidate);
    } else if (rc > 0 && obey(streamer, &first) == 0) {
        streamer->stream = candidate->stream;
        candidate->stream = (struct stream){ .fd = -1 };
    }
}

/* Strangers can neither take qrsh's place nor keep it out by saying nothing. */
static bool await_client(struct streamer *streamer, const struct buf *key)
{
    struct lobby lobby = { 0 };
    struct candidate candidates[MOST_CANDIDATES];
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        candidates[i] = (struct candidate){ .stream.fd = -1 };
    while (streamer->stream.fd < 0) {
        struct pollfd sources[MOST_CANDIDATES + 2] = { { streamer->ends.shepherd, POLLIN, 0 },
                                                       { streamer->ends.listener, POLLIN, 0 } };
        for (size_t i = 0; i < MOST_CANDIDATES; i++)
            sources[2 + i] = (struct pollfd){ candidates[i].stream.fd, POLLIN, 0 };
        if (poll(sources, ARRAY_SIZE(sources), -1) < 0 || sources[0].revents)
            break;
        struct candidate *place = NULL;
        for (size_t i = 0; i < MOST_CANDIDATES && streamer->stream.fd < 0; i++) {
            if (sources[2 + i].revents)
                examine(streamer, &lobby, &candidates[i]);
            if (candidates[i].stream.fd < 0)
                place = &candidates[i];
        }
        int fd = sources[1].revents && streamer->stream.fd < 0 ? accept(streamer->ends.listener, NULL, NULL) : -1;
        if (fd < 0)
            continue;
        if (!place)
            send_away(&lobby, place = lobby_next_to_go(&lobby));
        lobby_enter(&lobby, &place->seat, fd, place);
        stream_open(&place->stream, fd, key, true);
        stream_flush(&place->stream); /* a failure shows when it is read */
    }
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        send_away(&lobby, &candidates[i]);
    close(streamer->ends.listener);
    return streamer->stream.fd >= 0;
}

static void feed_job(struct streamer *streamer)
{
    struct buf *input = &streamer->input;
    struct termios modes;
    if (input->size) {
        ssize_t written = write(streamer->ends.input, input->data, input->size);
        if (written < 0 && errno == EAGAIN)
            return;
        size_t taken = written < 0 ? input->size : (size_t)written; /* a job that has closed its input wants none */
        memmove(input->data, input->data + taken, input->size - taken);
        buf_resize(input, input->size - taken);
        if (written >= 0) /* otherwise the window fills, and qrsh stops reading */
            stream_put_number(&streamer->stream, RECORD_TAKEN, (uint32_t)taken);
    }
    if (input->size || !streamer->input_over || streamer->ends.input < 0)
        return;
    if (streamer->ends.terminal && tcgetattr(streamer->ends.input, &modes) == 0 &&
        write(streamer->ends.input, &modes.c_cc[VEOF], 1) < 0 && errno == EAGAIN)
        return;
    close(take_fd(&streamer->ends.input));
}

/* Once the job is over, all that it wrote is there. */
static void forward(struct streamer *streamer, int *fd, enum record_type type)
{
    static char data[STREAM_MOST_RECORD_BYTES];
    ssize_t size = read(*fd, data, sizeof data);
    if (size > 0)
        stream_put(&streamer->stream, type, data, (size_t)size);
    else if (size == 0 || errno != EAGAIN || streamer->job_over)
        *fd = -1; /* it stays open: closing a terminal's master would hang up on the job */
}

static int hear_client(struct streamer *streamer)
{
    struct record record;
    int rc;
    while ((rc = stream_next(&streamer->stream, &record)) > 0 && (rc = obey(streamer, &record)) == 0)
        continue;
    return rc;
}

static int pump(struct streamer *streamer)
{
    enum { SHEPHERD, CLIENT, INPUT, OUTPUT, ERRORS };
    struct streamer_ends *ends = &streamer->ends;
    struct stream *stream = &streamer->stream;
    bool has_room = stream_backlog(stream) < 4 * STREAM_MOST_RECORD_BYTES;
    struct pollfd sources[] = {
        [SHEPHERD] = { streamer->job_over ? -1 : ends->shepherd, POLLIN, 0 },
        [CLIENT] = { stream->fd, stream_backlog(stream) ? POLLIN | POLLOUT : POLLIN, 0 },
        [INPUT] = { streamer->input.size || streamer->input_over ? ends->input : -1, POLLOUT, 0 },
        [OUTPUT] = { has_room ? ends->output : -1, POLLIN, 0 },
        [ERRORS] = { has_room ? ends->errors : -1, POLLIN, 0 },
    };
    bool draining = streamer->job_over && has_room;
    if (poll(sources, ARRAY_SIZE(sources), draining ? 0 : -1) < 0)
        return -errno;
    if (sources[SHEPHERD].revents && !(streamer->job_over = read(ends->shepherd, &streamer->status, 1) == 1))
        return -EPIPE;
    if (sources[CLIENT].revents & ~POLLOUT && (stream_fill(stream) < 0 || hear_client(streamer) < 0))
        return -ECONNRESET;
    feed_job(streamer);
    if (ends->output >= 0 && (sources[OUTPUT].revents || draining))
        forward(streamer, &ends->output, RECORD_OUTPUT);
    if (ends->errors >= 0 && (sources[ERRORS].revents || draining))
        forward(streamer, &ends->errors, RECORD_ERRORS);
    return stream_flush(stream);
}

/* Closing with input unread would reset the connection, and qrsh could lose the end. So qrsh closes first. */
static void say_goodbye(struct stream *stream, unsigned char status)
{
    struct pollfd client = { .fd = stream->fd };
    stream_put_number(stream, RECORD_EXIT, status);
    do {
        stream->in_used = stream->in.size;
        client.events = stream_backlog(stream) ? POLLIN | POLLOUT : POLLIN;
    } while (poll(&client, 1, -1) > 0 && stream_flush(stream) == 0 && stream_fill(stream) == 0);
}

void streamer_run(struct streamer_ends ends, const struct buf *key)
{
    static struct streamer streamer;
    streamer = (struct streamer){ ends, .stream.fd = -1 };
    if (!await_client(&streamer, key))
        return;
    tell_shepherd(&streamer, 0);
    int rc = hear_client(&streamer);
    while (rc == 0 && !(streamer.job_over && streamer.ends.output < 0 && streamer.ends.errors < 0))
        rc = pump(&streamer);
    if (rc == 0)
        say_goodbye(&streamer.stream, streamer.status);
}
