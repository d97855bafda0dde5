#include "streamer.h"

#include "base/clock.h"
#include "descriptors.h"
#include "display.h"
#include "entrance.h"
#include "model/attach.h"
#include "model/job.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>

#define MOST_KEPT_BYTES MIB /* beyond that the job's writes wait */
#define PING_PATIENCE_USEC (3 * USEC_PER_SEC)

struct streamer {
    struct streamer_ends ends;
    struct client client;    /* without a socket while the session is cut off */
    struct client successor; /* it waits for the client to fail its ping */
    uint64_t until;          /* for either of those waits; or 0 */
    struct buf input;        /* that the job has yet to take */
    struct buf kept;         /* the output that a client has yet to confirm: each struct piece, and its data */
    struct display display;
    struct tunnel tunnel;
    bool input_over, job_over, was_killed, said_exit, client_quits;
    unsigned char status;
};

struct piece {
    uint32_t type, size;
};

static bool is_connected(const struct streamer *streamer)
{
    return streamer->client.stream.fd >= 0;
}

static bool is_resumable(const struct streamer *streamer)
{
    return streamer->ends.door >= 0 && streamer->client.features & FEATURE_RESUME;
}

static bool is_drained(const struct streamer *streamer)
{
    return streamer->job_over && streamer->ends.output < 0 && streamer->ends.errors < 0;
}

static void tell_shepherd(const struct streamer *streamer, int byte)
{
    send(streamer->ends.shepherd, &(char){ (char)byte }, 1, MSG_NOSIGNAL | MSG_DONTWAIT); /* it may have gone */
}

static void resize(const struct streamer *streamer, uint32_t number)
{
    struct winsize size = { .ws_row = (unsigned short)(number >> 16), .ws_col = (unsigned short)number };
    if (streamer->ends.terminal)
        ioctl(streamer->ends.output, TIOCSWINSZ, &size); /* it may be closed by now */
}

/* The client's own terminal may be raw. */
static void tell_user(const struct streamer *streamer, struct stream *stream, const char *text)
{
    AUTO(freep) char *line = xasprintf("%s%s\n", text, streamer->ends.terminal ? "\r" : "");
    stream_put(stream, RECORD_ERRORS, line, strlen(line));
}

static struct piece piece_at(const struct buf *kept, size_t offset)
{
    struct piece piece;
    memcpy(&piece, kept->data + offset, sizeof piece);
    return piece;
}

static void forget_output(struct buf *kept, uint32_t pieces)
{
    size_t size = 0;
    for (; pieces && size < kept->size; pieces--)
        size += sizeof(struct piece) + piece_at(kept, size).size;
    stream_drop_front(kept, size);
}

static void turn_successor_away(struct streamer *streamer)
{
    tell_user(streamer, &streamer->successor.stream, "job not in reconnect-wait state: its client is still connected");
    client_dismiss(&streamer->successor, NULL, 1, 1000);
    streamer->until = 0;
}

static int obey(struct streamer *streamer, const struct record *record)
{
    if (record->type == RECORD_SIZE) {
        resize(streamer, record->number);
    } else if (record->type == RECORD_SIGNAL && record->number && record->number < NSIG) {
        tell_shepherd(streamer, (int)record->number);
    } else if (record->type == RECORD_INPUT) {
        streamer->input_over |= record->size == 0;
        buf_append(&streamer->input, record->data, record->size);
    } else if (record->type == RECORD_TAKEN) {
        forget_output(&streamer->kept, record->number);
    } else if (record->type == RECORD_PASSAGE || record->type == RECORD_PASSED) {
        tunnel_hear(&streamer->tunnel, record);
    } else if (record->type == RECORD_PING && streamer->successor.stream.fd >= 0) {
        turn_successor_away(streamer);
    }
    streamer->client_quits |= record->type == RECORD_QUIT;
    return streamer->input.size > STREAM_WINDOW_BYTES ? -EMSGSIZE : 0;
}

static int hear_client(struct streamer *streamer)
{
    struct record record;
    int rc;
    while ((rc = stream_next(&streamer->client.stream, &record)) > 0 && (rc = obey(streamer, &record)) == 0)
        continue;
    return rc;
}

/* From here on the client confirms each record of output, so all of them are kept. */
static void greet(struct streamer *streamer)
{
    struct stream *stream = &streamer->client.stream;
    const struct buf *kept = &streamer->kept;
    resize(streamer, streamer->client.size);
    if (is_resumable(streamer))
        stream_put_pair(stream, RECORD_RESUMABLE, streamer->ends.reconnect_seconds, streamer->ends.terminal);
    for (size_t at = 0; at < kept->size; at += sizeof(struct piece) + piece_at(kept, at).size)
        stream_put(stream, piece_at(kept, at).type, kept->data + at + sizeof(struct piece), piece_at(kept, at).size);
}

static void part_from_client(struct streamer *streamer)
{
    stream_close(&streamer->client.stream);
    tunnel_close(&streamer->tunnel);
    streamer->said_exit = false;
    streamer->until = monotonic_usec() + streamer->ends.reconnect_seconds * USEC_PER_SEC;
}

/* The successor has a window of its own for input, so what the job has not taken goes. */
static int resume(struct streamer *streamer)
{
    part_from_client(streamer);
    buf_free(&streamer->input);
    streamer->input_over = false;
    streamer->until = 0;
    streamer->client = streamer->successor;
    streamer->successor = (struct client){ .stream.fd = -1 };
    if (streamer->client.features & FEATURE_X11 && !streamer->display.number)
        tell_user(streamer, &streamer->client.stream, "warning: X11 is not forwarded: the session began without -X");
    greet(streamer);
    return hear_client(streamer);
}

/* A network that has gone does not say so. So a client that seems to be there is asked whether it is. */
static void open_door(struct streamer *streamer)
{
    char key[STREAM_KEY_BYTES];
    int given[2];
    struct client caller;
    ssize_t size = descriptors_receive(streamer->ends.door, key, sizeof key, given);
    if (size == 0)
        close(take_fd(&streamer->ends.door));
    if (given[0] < 0 ||
        !entrance_await((struct entrance){ given[0], &(struct buf){ key, sizeof key }, -1, ATTACH_CLIENT_SECONDS },
                        &caller))
        return;
    stream_close(&streamer->successor.stream);
    streamer->successor = caller;
    streamer->until = monotonic_usec() + PING_PATIENCE_USEC;
    if (is_connected(streamer) && is_resumable(streamer))
        stream_put(&streamer->client.stream, RECORD_PING, "", 0);
    else if (is_connected(streamer))
        turn_successor_away(streamer);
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
        stream_drop_front(input, taken);
        if (written >= 0 && is_connected(streamer)) /* otherwise the window fills, and qrsh stops reading */
            stream_put_number(&streamer->client.stream, RECORD_TAKEN, (uint32_t)taken);
    }
    if (input->size || !streamer->input_over || streamer->ends.input < 0)
        return;
    if (!streamer->ends.terminal)
        close(take_fd(&streamer->ends.input));
    else if (tcgetattr(streamer->ends.input, &modes) == 0 && write(streamer->ends.input, &modes.c_cc[VEOF], 1) < 0 &&
             errno == EAGAIN)
        return;
    streamer->input_over = false;
}

/* Once the job is over, all that it wrote is there. */
static void forward(struct streamer *streamer, int *fd, enum record_type type)
{
    static char data[STREAM_MOST_RECORD_BYTES];
    ssize_t size = read(*fd, data, sizeof data);
    if (size > 0 && is_resumable(streamer)) {
        buf_append(&streamer->kept, &(struct piece){ type, (uint32_t)size }, sizeof(struct piece));
        buf_append(&streamer->kept, data, (size_t)size);
    }
    if (size > 0 && is_connected(streamer))
        stream_put(&streamer->client.stream, type, data, (size_t)size);
    if (size == 0 || (size < 0 && (errno != EAGAIN || streamer->job_over)))
        *fd = -1; /* it stays open: closing a terminal's master would hang up on the job */
}

static bool hear_shepherd(struct streamer *streamer)
{
    streamer->job_over = true;
    if (read(streamer->ends.shepherd, &streamer->status, 1) == 1)
        return true;
    streamer->was_killed = true;
    streamer->status = 128 + SIGKILL;
    return streamer->ends.is_attached;
}

enum { SHEPHERD, CLIENT, DOOR, INPUT, OUTPUT, ERRORS, OTHERS };

static void serve_x11(struct streamer *streamer, const struct pollfd *sources)
{
    struct stream *stream = &streamer->client.stream;
    const struct pollfd *of_display = sources + streamer->tunnel.count;
    bool forwards = is_connected(streamer) && streamer->client.features & FEATURE_X11;
    tunnel_serve(&streamer->tunnel, stream, sources);
    display_serve(&streamer->display, &streamer->tunnel, forwards ? stream : NULL, of_display);
}

/* Fails with -ECONNRESET if the client has gone. */
static int pump(struct streamer *streamer)
{
    struct streamer_ends *ends = &streamer->ends;
    struct stream *stream = &streamer->client.stream;
    bool has_room = stream_backlog(stream) < 4 * STREAM_MOST_RECORD_BYTES && streamer->kept.size < MOST_KEPT_BYTES;
    struct pollfd sources[OTHERS + TUNNEL_MOST + DISPLAY_SOURCES] = {
        [SHEPHERD] = { streamer->job_over ? -1 : ends->shepherd, POLLIN, 0 },
        [CLIENT] = { stream->fd, stream_backlog(stream) ? POLLIN | POLLOUT : POLLIN, 0 },
        [DOOR] = { ends->door, POLLIN, 0 },
        [INPUT] = { streamer->input.size || streamer->input_over ? ends->input : -1, POLLOUT, 0 },
        [OUTPUT] = { has_room ? ends->output : -1, POLLIN, 0 },
        [ERRORS] = { has_room ? ends->errors : -1, POLLIN, 0 },
    };
    size_t count = OTHERS + tunnel_sources(&streamer->tunnel, sources + OTHERS);
    count += display_sources(&streamer->display, sources + count);
    bool draining = streamer->job_over && has_room && !is_drained(streamer);
    if (poll(sources, count, draining ? 0 : streamer->until ? 250 : -1) < 0)
        return -EIO;
    if (sources[SHEPHERD].revents && !hear_shepherd(streamer))
        return -EPIPE;
    serve_x11(streamer, sources + OTHERS);
    if (sources[CLIENT].revents & ~POLLOUT && (stream_fill(stream) < 0 || hear_client(streamer) < 0))
        return -ECONNRESET;
    if (sources[DOOR].revents)
        open_door(streamer);
    feed_job(streamer);
    if (ends->output >= 0 && (sources[OUTPUT].revents || draining))
        forward(streamer, &ends->output, RECORD_OUTPUT);
    if (ends->errors >= 0 && (sources[ERRORS].revents || draining))
        forward(streamer, &ends->errors, RECORD_ERRORS);
    stream_flush(stream); /* a failure shows when it is read */
    return 0;
}

/* A session that can be resumed is over only when a client has quit. Returns whether it goes on. */
static bool keep_session(struct streamer *streamer, int rc)
{
    bool is_late = streamer->until && monotonic_usec() >= streamer->until;
    if (streamer->client_quits || (rc < 0 && rc != -ECONNRESET))
        return false;
    if (rc < 0)
        part_from_client(streamer);
    if (streamer->successor.stream.fd >= 0 && (is_late || !is_connected(streamer))) {
        if (resume(streamer) < 0)
            part_from_client(streamer);
    } else if (is_late) {
        tell_shepherd(streamer, STREAMER_GAVE_UP);
        return false;
    }
    if (is_drained(streamer) && is_connected(streamer) && !streamer->said_exit) {
        stream_put_number(&streamer->client.stream, RECORD_EXIT, streamer->status);
        streamer->said_exit = true;
    }
    return true;
}

static void open_display(struct streamer *streamer)
{
    struct error err;
    if (streamer->client.features & FEATURE_X11 && display_open(&streamer->display, streamer->ends.tmpdir, &err) < 0) {
        error_prefix(&err, "warning: X11 is not forwarded: ");
        tell_user(streamer, &streamer->client.stream, err.text);
    }
}

void streamer_run(struct streamer_ends ends, const struct buf *key)
{
    static struct streamer streamer;
    streamer = (struct streamer){ ends, .successor.stream.fd = -1 };
    struct entrance entrance = { ends.listener, key, ends.shepherd, ends.is_attached ? ATTACH_CLIENT_SECONDS : 0 };
    if (!entrance_await(entrance, &streamer.client))
        return;
    open_display(&streamer);
    greet(&streamer);
    send(ends.shepherd, &streamer.display.number, sizeof streamer.display.number, MSG_NOSIGNAL); /* it may have gone */
    int rc = hear_client(&streamer) < 0 ? -ECONNRESET : 0;
    while (is_resumable(&streamer) ? keep_session(&streamer, rc) : rc == 0 && !is_drained(&streamer))
        rc = pump(&streamer);
    display_close(&streamer.display);
    if (rc < 0 || !is_connected(&streamer) || streamer.client_quits)
        return;
    if (streamer.was_killed)
        tell_user(&streamer, &streamer.client.stream, "qrsh: the job has ended, and this command with it");
    client_dismiss(&streamer.client, NULL, streamer.status, -1);
}
