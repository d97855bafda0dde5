/* The process that carries a command's streams to qrsh. It runs as the job's owner, so root reads nothing from the
 * network. On its line to the shepherd it sends a 0 once qrsh is there, and then signals for the job; it gets the exit
 * status, and hangs up when it is done or qrsh is gone. */
#pragma once

#include "base/buf.h"

struct streamer_ends {
    int listener, shepherd;
    int input, output, errors; /* on a terminal the first two are its master, and the third is -1 */
    bool terminal;
};

void streamer_run(struct streamer_ends ends, const struct buf *key);
