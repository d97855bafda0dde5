/* qrsh, qlogin and qsh. */
#pragma once

#include "base/text.h"
#include "client/options.h"
#include "client/session.h"

#define STATUS_LOST 255 /* as ssh has it */

struct qrsh {
    struct session session;
    struct submission submission;
    struct buf script;
    struct stream_address address;
};

/* job.c and task.c: these get the command started, attend to it, and set session.status. */
int job_run(struct qrsh *qrsh, struct error *err);
int task_run(struct qrsh *qrsh, const char *host, struct error *err);

/* connect.c: attends to the command at qrsh->address. Returns its exit status, or fails if it was lost. */
int attend(struct qrsh *qrsh, struct error *err);
/* carry.c: the same on a connected socket, which it takes. */
int carry_streams(const struct submission *submission, int fd, struct error *err);
/* escort.c: runs a program that must not outlive qrsh, and returns its exit status as a shell would. */
int escort_run(char *const *words, struct error *err);
