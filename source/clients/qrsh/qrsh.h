/* qrsh, qlogin and qsh. */
#pragma once

#include "base/text.h"
#include "client/options.h"
#include "client/session.h"
#include "stream/tunnel.h"

#define STATUS_LOST 255 /* as ssh has it */

struct x11 {
    bool is_wanted, has_cookie;
    char *host; /* NULL for a local socket */
    uint32_t number;
    unsigned char cookie[X11_COOKIE_BYTES];
};

struct qrsh {
    struct session session;
    struct submission submission;
    struct buf script;
    struct stream_address address;
    struct x11 x11;
    uint32_t job;
    bool resumes;
};

/* Whether qmake has started it. */
static inline bool is_recipe(void)
{
    return getenv("SGE_QMAKE");
}

/* job.c, task.c and attach.c: these get the command started, attend to it, and set session.status. */
int job_run(struct qrsh *qrsh, struct error *err);
int task_run(struct qrsh *qrsh, const char *host, struct error *err);
int attach_run(struct qrsh *qrsh, const char *target, enum attach_purpose purpose, struct error *err);

/* connect.c: attends to the command at qrsh->address. Returns its exit status, or fails if it was lost: with
 * -ENOLINK if it goes on, and waits for qrsh -reconnect. */
int attend(struct qrsh *qrsh, struct error *err);
/* carry.c: the same on a connected socket, which it takes. */
int carry_streams(const struct qrsh *qrsh, int fd, struct error *err);
/* x11.c: the first finds the user's display, and the second answers a RECORD_X11. */
int x11_prepare(struct x11 *x11, struct error *err);
void x11_connect(const struct x11 *x11, struct tunnel *tunnel, struct stream *stream, const struct record *record);
/* escort.c: runs a program that must not outlive qrsh, and returns its exit status as a shell would. */
int escort_run(char *const *words, struct error *err);
