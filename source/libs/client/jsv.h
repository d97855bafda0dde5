/* Job submission verifiers: programs that see a job's parameters, and accept, correct or reject it. */
#pragma once

#include "model/job.h"

#define JSV_TRY_AGAIN_LATER 25 /* qsub's exit status */

/* A running verifier. A zeroed one is none. */
struct jsv {
    char *url;
    pid_t pid;
    int fd;
    int stderr_fd;            /* of a server's; -1 for a client's, and once it has ended */
    struct timespec modified; /* of its file, when it was started */
    struct buf input;
};

struct jsv_call {
    const char *url;     /* [script:][user@]path */
    const char *context; /* "client" or "server" */
    const char *client;
    uint32_t job; /* 0 in a client */
    uint32_t timeout_seconds;
    /* Gets its LOG lines. For a server also, as warnings, the first lines of its standard error for each job. */
    void (*log)(const char *level, const char *text);
    bool with_aliases; /* the site's scripts may know only Open Cluster Scheduler's names */
};

/* Starts the verifier, unless it runs and its file is unchanged. Fails if the job is rejected; the job may then be
 * half changed. It blocks, but no longer than twice the timeout. */
int jsv_verify(struct jsv *jsv, const struct jsv_call *call, struct job_spec *spec, struct error *err);
void jsv_stop(struct jsv *jsv);
