/* qrsh -attach and -reconnect: a further command in a running job, and a session that was cut off. */
#include "client/attach.h"
#include "qrsh.h"

int attach_run(struct qrsh *qrsh, const char *target, enum attach_purpose purpose, struct error *err)
{
    AUTO(attach_request_clear) struct attach_request request = { xstrdup(target), purpose };
    AUTO(attach_answer_clear) struct attach_answer answer = { 0 };
    struct job_spec *spec = &qrsh->submission.spec;
    if (purpose == ATTACH_COMMAND)
        object_pack(&job_spec_type, spec, &request.command);
    if (job_spec_check_sizes(spec, 0, err) < 0 || attach_ask(&qrsh->session, &request, false, &answer, err) < 0)
        return -EPERM;
    if (qrsh->submission.verbose)
        fprintf(stderr, "Establishing builtin session to host %s ...\n", answer.host);
    buf_resize(&spec->stream_key, 0);
    buf_append(&spec->stream_key, request.key.data, request.key.size);
    qrsh->job = answer.job;
    qrsh->resumes = purpose == ATTACH_SESSION;
    qrsh->address = (struct stream_address){ TAKE(answer.host), TAKE(answer.address), answer.port };
    int status = attend(qrsh, err);
    qrsh->session.status = MAX(0, status);
    return status;
}
