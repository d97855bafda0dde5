/* A command's pipes or terminal, and the streamer at their other end. */
#pragma once

#include "fault.h"
#include "streamer.h"

struct streams {
    pid_t streamer;
    int line;       /* to it */
    int command[3]; /* the command's ends */
};

/* Makes the descriptors that `ends` lacks: all but its listener and its door, which stay the caller's. */
struct fault streams_start(struct shepherd *shepherd, struct streamer_ends ends, const struct buf *key,
                           struct streams *ret, struct error *err);
/* Reads the streamer's first word, and notes its display. False if it has hung up. */
bool streams_hear_arrival(struct shepherd *shepherd, int line);
