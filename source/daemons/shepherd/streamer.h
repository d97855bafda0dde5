/* The process that carries a command's streams to qrsh. It runs as the job's owner, so root reads nothing from the
 * network. On its line to the shepherd it sends the 16 bits of its X11 display's number, or of 0, once qrsh is there,
 * and then a byte for each signal to the job. It gets the exit status, and hangs up when it is done or qrsh is gone. */
#pragma once

#include "base/buf.h"

#define STREAMER_GAVE_UP (-1) /* a last byte: nobody has resumed the session in time */

struct streamer_ends {
    int listener, shepherd;
    int input, output, errors; /* on a terminal the first two are its master, and the third is -1 */
    int door;                  /* each message is a key with a listener, for qrsh -reconnect; -1 if that is off */
    uint32_t reconnect_seconds;
    bool terminal;
    bool is_attached; /* the line ends without a status if the job does */
    const char *tmpdir;
};

void streamer_run(struct streamer_ends ends, const struct buf *key);
