/* The encrypted connection between qrsh and the shepherd of its command: libsodium's secretstream, under keys that
 * come from the one that qrsh made up for this command. The server speaks first, and the client's key depends on
 * what it said, so a recording is of no use. */
#pragma once

#include "base/buf.h"

#include <sodium.h>

#define STREAM_MOST_RECORD_BYTES (64 * KIB)
/* Input on its way that the job has not taken. The server so reads everything at once, and sees signals and a
 * hang-up however long the job leaves its input alone. */
#define STREAM_WINDOW_BYTES MIB

/* The numbers are on the wire. */
enum record_type {
    RECORD_SIZE,   /* a number: rows << 16 | columns */
    RECORD_INPUT,  /* bytes; none for the end */
    RECORD_SIGNAL, /* a number */
    RECORD_OUTPUT,
    RECORD_ERRORS,
    RECORD_TAKEN, /* a number of bytes of input; or from a client, of records of output that it has written */
    RECORD_EXIT,  /* a number: the exit status */
    RECORD_HELLO, /* the client's first record: two numbers, its size and its features */
    /* Under FEATURE_RESUME. A client sends RECORD_TAKEN and the last two only if it has had the first. */
    RECORD_RESUMABLE, /* two numbers: for how many seconds, and whether it has a terminal */
    RECORD_PING,      /* the client sends it back */
    RECORD_QUIT,      /* the client leaves on purpose */
    /* Under FEATURE_X11. Each starts with the number of a passage; see tunnel.h. */
    RECORD_X11,     /* a new one, and its X11 client's head */
    RECORD_PASSAGE, /* bytes; none for the end */
    RECORD_PASSED,  /* a second number: of bytes that were written */
    RECORD_FILE,    /* to qlog: the name of the file whose first byte comes next */
    RECORD_OFFSET, /* in the place of the first of those, under `seeks`: the high and the low half of where it begins */
};

/* A client is sent only the kinds of record that it has asked for. */
enum { FEATURE_RESUME = 1, FEATURE_X11 = 2 };

struct stream {
    int fd;
    bool is_server, has_header;
    unsigned char key[crypto_secretstream_xchacha20poly1305_KEYBYTES];
    crypto_secretstream_xchacha20poly1305_state sending, receiving;
    struct buf in, out, plain;
    size_t in_used, out_sent;
};

struct record {
    enum record_type type;
    const char *data; /* lasts until the next call */
    size_t size;
    uint32_t number, second; /* its first bytes, as far as it has them */
};

/* Takes the connected socket. The key has STREAM_KEY_BYTES. A client may put records once `has_header` is set. */
void stream_open(struct stream *stream, int fd, const struct buf *key, bool is_server);
void stream_close(struct stream *stream);

void stream_put(struct stream *stream, enum record_type type, const void *data, size_t size);
void stream_put_number(struct stream *stream, enum record_type type, uint32_t number);
void stream_put_pair(struct stream *stream, enum record_type type, uint32_t number, uint32_t second);
/* Neither of these blocks. They fail once the peer is gone. */
int stream_flush(struct stream *stream);
int stream_fill(struct stream *stream);
/* Returns 1 with a record, 0 if none is complete, or -EBADMSG for what the other side did not write. */
int stream_next(struct stream *stream, struct record *ret);

/* Sets a socket up for small messages and long silences. */
void stream_tune(int fd);
void stream_drop_front(struct buf *buf, size_t size);

static inline size_t stream_backlog(const struct stream *stream)
{
    return stream->out.size - stream->out_sent;
}
