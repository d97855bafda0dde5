/* A site's program that a daemon runs beside its loop, in a session of its own, with the daemon's rights. */
#pragma once

#include "wire/cell.h"

#include <event2/event.h>

struct command_run;

/* `failure` is NULL after exit status 0. Else it is the first line of the output or, without one, what happened. */
struct command_result {
    const char *failure;
    bool was_killed; /* by somebody else's signal */
};
typedef void command_done(struct command_result result, void *context);

struct command_call {
    const struct strv *words;     /* the first is the path */
    const struct strv *variables; /* beside PATH, SGE_ROOT, SGE_CELL, SGE_QMASTER_PORT and SGE_BINARY_PATH; or NULL */
    uint32_t timeout_seconds;     /* after which it is killed, with its children; 0 for never */
    command_done *done;           /* is called once, from the loop */
    void *context;
    bool ends_with_daemon; /* its session is killed if the daemon ends first, in whatever way */
    const int *pid_file;   /* or else: a descriptor that gets a line with its process id before it runs */
};

/* If `place` is given, it has the run until the process is gone, which may be long after a time-out. */
void command_start(struct event_base *loop, const struct cell *cell, struct command_call call,
                   struct command_run **place);
/* Kills it and its children, and done() is not called. */
void command_cancel(struct command_run *run);
