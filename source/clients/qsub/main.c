/* qsub: submits a job. */
#include "base/text.h"
#include "client/details.h"
#include "client/submission.h"
#include "client/submit.h"
#include "wait.h"

static int submit(struct session *session, struct submission *submission, const struct buf *script, struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    uint32_t job = 0;
    if (submission->terse && spec->validation == VALIDATE_WARN) /* nothing may stand before the number */
        session->successes = stderr;
    int rc = submit_job(session, submission, script, &job, err);
    if (rc == -ENOEXEC) {
        error_prefix(err, "qsub: ");
        return rc;
    }
    if (rc < 0) {
        fflush(stdout);
        fprintf(stderr, "Unable to run job: %s\nExiting.\n", err->text);
        session->status = err->exit_status;
    }
    if (job == 0)
        return 0;
    AUTO(freep) char *announcement = job_spec_announcement(spec, job, submission->terse);
    printf("%s\n", announcement);
    return spec->sync || spec->sync_start || spec->request.immediate ? wait_for_job(session, submission, job, err) : 0;
}

int main(int argc, char **argv)
{
    AUTO(submission_free) struct submission submission = { 0 };
    AUTO(buf_free) struct buf script = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = 0;
    if (argc == 2 && streq(argv[1], "-help")) /* it needs no cluster */
        options_print_help(COMMAND_QSUB);
    else if ((rc = session_open(&session, &err)) == 0 &&
             (rc = submission_build(&session.cell, argv + 1, &submission, &script, &err)) == 0 && !submission.verify)
        rc = submit(&session, &submission, &script, &err);
    else if (rc == 0 && (rc = submission_take_class(&session.cell, &submission, &err)) == 0)
        details_print_unsent(&session.cell, &submission.spec, &script);
    return command_finish(&session, rc, &err);
}
