/* The X11 display that qrsh -X gives a command: a port on loopback, with a cookie of its own. The streamer serves it. A
 * caller that has the cookie is passed to qrsh, which alone knows the real one. */
#pragma once

#include "stream/tunnel.h"

#define DISPLAY_MOST_CALLERS 64 /* that have yet to show the cookie */
#define DISPLAY_SOURCES (2 + DISPLAY_MOST_CALLERS)

struct display {
    uint16_t number; /* 0 if it is not open */
    int listeners[2];
    unsigned char cookie[X11_COOKIE_BYTES];
    char *authority;
    struct display_caller {
        int fd;
        size_t size;
        unsigned char setup[X11_SETUP_BYTES];
    } callers[DISPLAY_MOST_CALLERS];
    uint32_t accepted, passed;
};

/* The XAUTHORITY of a display, in the job's TMPDIR. The caller frees it. */
char *display_authority(const char *tmpdir, unsigned number);
int display_open(struct display *display, const char *tmpdir, struct error *err);
void display_close(struct display *display);
/* As for a tunnel. Without a stream, callers are turned away. */
size_t display_sources(const struct display *display, struct pollfd *ret);
void display_serve(struct display *display, struct tunnel *tunnel, struct stream *stream, const struct pollfd *sources);
