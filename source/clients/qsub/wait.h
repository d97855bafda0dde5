/* qsub -sync y and -now y. */
#pragma once

#include "client/options.h"
#include "client/session.h"

/* Reports what becomes of the job, and sets session->status. It rides out any outage of qmaster.
 * SIGINT and SIGTERM delete the job. */
int wait_for_job(struct session *session, const struct submission *submission, uint32_t job, struct error *err);
