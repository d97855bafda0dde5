/* Handing a job to qmaster. */
#pragma once

#include "client/options.h"
#include "client/session.h"

struct backoff {
    unsigned usec;
};
/* Longer each time, up to a second. */
void backoff_sleep(struct backoff *backoff);

/* Whether session_call() failed in a way that passes. */
static inline bool is_outage(int rc)
{
    return rc == -ECONNRESET || rc == -ECONNREFUSED || rc == -EINTR;
}

/* Gives the job the caller's names, as qmaster will. */
void submit_guess_owner(const struct cell *cell, struct job_spec *spec);
/* Runs the job's client JSVs, which may change it, and submits it. *ret_job stays 0 if it was only verified.
 * It rides out a restart of qmaster, and makes no second job. A refusal fails with -EPERM. */
int submit_job(struct session *session, struct submission *submission, const struct buf *script, uint32_t *ret_job,
               struct error *err);
/* The same, but it also waits this long for a qmaster that is down from the start. */
int submit_job_patiently(struct session *session, struct submission *submission, const struct buf *script,
                         uint64_t patience_usec, uint32_t *ret_job, struct error *err);
