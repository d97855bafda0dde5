/* qrsh -inherit: a task of the job that the environment names. */
#include "base/clock.h"
#include "base/number.h"
#include "client/aliases.h"
#include "client/submit.h"
#include "qrsh.h"

#include <signal.h>

/* The slot of a task that has just ended is free only once qmaster has heard of that. qmake never asks for more than
 * it has, so it can wait for as long as an epilog takes. */
#define BUSY_PATIENCE_USEC (is_recipe() ? SUBMIT_RETRY_USEC : 2 * USEC_PER_SEC)

static bool on_address(unsigned type, void *message, void *context)
{
    struct stream_address *address = context;
    if (type != MSG_STREAM)
        return false;
    *address = *(struct stream_address *)message;
    *(struct stream_address *)message = (struct stream_address){ 0 };
    return true;
}

/* The key makes it safe to ask again, so this rides out a restart of qmaster or execd. */
static int request_task(struct qrsh *qrsh, const struct task_request *request, struct error *err)
{
    struct stream_address *address = &qrsh->address;
    uint64_t start = monotonic_usec(), outage = 0;
    for (struct backoff backoff = { 1000 };; backoff_sleep(&backoff)) {
        stream_address_clear(address);
        int rc = session_call(&qrsh->session, MSG_TASK, request, on_address, address, err);
        uint64_t waited = monotonic_usec() - start;
        bool again = rc < 0 ? rc == -ECONNRESET || rc == -ECONNREFUSED || rc == -EINTR : address->try_again;
        outage = again ? waited : outage;
        if (again ? waited > SUBMIT_RETRY_USEC
                  : (address->reason.code != REPLY_TASK_SLOTS_BUSY && address->reason.code != REPLY_DAEMON_FORKS) ||
                        waited - outage > BUSY_PATIENCE_USEC)
            return rc;
    }
}

int task_run(struct qrsh *qrsh, const char *host, struct error *err)
{
    AUTO(freep) char *label = host_find(&qrsh->session.cell, host);
    struct task_request request = { .host = label, .command = qrsh->submission.spec };
    if (!getenv("JOB_ID"))
        return error_set(err, -EINVAL,
                         "error: \"qrsh\" called with option \"-inherit\", but \"JOB_ID\" not set in environment");
    if (!parse_u32(getenv("JOB_ID"), &request.job))
        return error_set(err, -EINVAL, "error: invalid JOB_ID \"%s\"", getenv("JOB_ID"));
    parse_u32(text_or(getenv("SGE_TASK_ID"), ""), &request.task);
    signal(SIGUSR1, SIG_IGN); /* the job's warnings are for the task, once there is one */
    signal(SIGUSR2, SIG_IGN);
    signal(SIGXCPU, SIG_IGN); /* a warning to the script must not end its tasks, which get their own */
    if (qrsh->submission.verbose)
        fprintf(stderr, "Starting server daemon at host \"%s\"\n", host);
    if (job_spec_check_sizes(&request.command, 0, err) < 0 || request_task(qrsh, &request, err) < 0)
        return -EIO;
    if (!qrsh->address.port) {
        fprintf(stderr, "error: executing task of job %u failed: execution daemon on host \"%s\" didn't accept task\n",
                request.job, host);
        const char *reason = text_or(qrsh->address.refusal, "the host cannot be reached");
        if (qrsh->submission.verbose)
            fprintf(stderr, "%s\n", reason);
        else
            advise("%s", reason);
        qrsh->session.status = 1;
        return 0;
    }
    int status = attend(qrsh, err);
    qrsh->session.status = MAX(0, status);
    return status;
}
