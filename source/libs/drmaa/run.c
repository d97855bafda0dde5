/* Submitting jobs. */
#include "membership.h"
#include "template.h"

#include "client/jsv.h"
#include "client/submit.h"

static int code_of_refusal(int rc, const struct error *err)
{
    if (rc != -EPERM && rc != -ENOEXEC && rc != -EMSGSIZE)
        return DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE;
    return err->exit_status == JSV_TRY_AGAIN_LATER ? DRMAA_ERRNO_TRY_LATER : DRMAA_ERRNO_DENIED_BY_DRM;
}

static int send_job(struct membership *membership, struct submission *submission, const struct buf *script,
                    const char *tasks, uint32_t *ret_job, struct diagnosis why)
{
    struct session *connection = connection_take(membership);
    struct error err;
    membership_lock(membership)->roster.submitting++;
    membership_unlock(&membership);
    int rc = submit_job_patiently(connection, submission, script, PATIENCE_USEC, ret_job, &err);
    connection_give_back(membership, connection);

    HOLD_LOCK(membership);
    if (*ret_job)
        roster_enter(&membership->roster, *ret_job, tasks);
    membership->roster.submitting--;
    roster_confirm_forgotten(&membership->roster, &(struct ids){ 0 });
    if (rc < 0)
        return fail(why, code_of_refusal(rc, &err), "%s", err.text);
    return *ret_job ? 0 : fail(why, DRMAA_ERRNO_DENIED_BY_DRM, "a JSV had the job only verified");
}

static int run(const drmaa_job_template_t *jt, const char *tasks, uint32_t *ret_job, struct diagnosis why)
{
    AUTO(membership_release) struct membership *membership = membership_acquire(why);
    USE_PLAIN_NUMBERS();
    AUTO(settings_free) struct settings settings = { 0 };
    AUTO(submission_free) struct submission submission = { 0 };
    AUTO(buf_free) struct buf script = { 0 };
    if (!membership)
        return DRMAA_ERRNO_NO_ACTIVE_SESSION;
    if (!jt)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the job template is NULL");
    if (geteuid() != membership->user)
        return fail(why, DRMAA_ERRNO_AUTH_FAILURE, "the session belongs to user id %u; user id %u needs one of its own",
                    membership->user, geteuid());
    membership_lock(membership);
    template_read(jt, &settings);
    membership_unlock(&membership);
    int code = job_build(&membership->cell, &settings, tasks, &submission, &script, why);
    if (code)
        return code;
    submission.spec.session = xstrdup(membership->name);
    return send_job(membership, &submission, &script, tasks, ret_job, why);
}

int drmaa_run_job(char *job_id, size_t size, const drmaa_job_template_t *jt, char *diagnosis, size_t diagnosis_size)
{
    struct task_id id = { 0 };
    int code = run(jt, NULL, &id.job, DIAGNOSIS);
    if (code == 0 && job_id && copy_out(task_name(id).text, job_id, size, DIAGNOSIS))
        return fail(DIAGNOSIS, DRMAA_ERRNO_INVALID_ARGUMENT,
                    "job %u has been submitted, but its id does not fit into %zu bytes", id.job, size);
    return code;
}

int drmaa_run_bulk_jobs(drmaa_job_ids_t **job_ids, const drmaa_job_template_t *jt, unsigned first, unsigned last,
                        int step, char *diagnosis, size_t diagnosis_size)
{
    struct strv names = { 0 };
    struct task_id id = { 0 };
    if (!job_ids)
        return fail_null(DIAGNOSIS);
    if (first < 1 || last < first || last > RANGE_MAX || step < 1)
        return fail(DIAGNOSIS, DRMAA_ERRNO_INVALID_ARGUMENT, "%u-%u:%d is not a rising range of tasks from 1 to %u",
                    first, last, step, RANGE_MAX);
    AUTO(freep) char *tasks = xasprintf("%u-%u:%d", first, last, step);
    int code = run(jt, tasks, &id.job, DIAGNOSIS);
    if (code)
        return code;
    for (id.task = first; id.task <= last; id.task += (uint32_t)step)
        strv_push(&names, task_name(id).text);
    *job_ids = list_out(&names);
    return 0;
}
