/* The streams of qrsh and qlogin: through a streamer, or through a daemon of the site's choice, such as sshd -i. */
#pragma once

#include "fault.h"

/* The first four do nothing for a run without streams. */
struct fault interactive_check(const struct shepherd *shepherd, struct error *err);
struct fault interactive_open(struct shepherd *shepherd, struct error *err); /* returns once qrsh is there */
void interactive_release(struct shepherd *shepherd);                         /* the job has its ends now */
void interactive_close(struct shepherd *shepherd);
bool interactive_by_daemon(const struct shepherd *shepherd);
/* The command's wait status, given that of the process that the shepherd started. */
int interactive_status(const struct shepherd *shepherd, int status);
/* Returns a signal that the client passes on, or 0. */
int interactive_hear(struct shepherd *shepherd);
/* These two are for the job's own process. */
int interactive_attach(struct shepherd *shepherd, struct error *err);
void interactive_exec(const struct shepherd *shepherd, const struct program *program, struct error *err);
