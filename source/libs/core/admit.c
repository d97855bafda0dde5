#include "core/admit.h"

#include "core/check_values.h"
#include "core/checks.h"
#include "core/classes.h"
#include "core/content.h"
#include "core/history.h"
#include "core/job.h"
#include "core/lifecycle.h"
#include "core/named_keys.h"
#include "core/objects.h"
#include "core/output.h"
#include "core/receipts.h"

#define MOST_VERIFYING 1000

struct submission {
    struct operation operation;
    struct admission admission;
    bool borrows_script;
};

void admission_copy(struct admission *admission, uint32_t original, const struct content *script, uint32_t holds)
{
    struct job_spec *spec = &admission->spec;
    text_replace(&spec->session, NULL);
    spec->hold = spec->sync = spec->sync_start = spec->request.immediate = false;
    if (script)
        buf_append(&admission->digest, script->digest, DIGEST_BYTES);
    admission->original = original;
    admission->holds = holds;
}

void admission_free(struct core *core, struct admission *admission)
{
    job_spec_clear(&admission->spec);
    buf_free(&admission->key);
    buf_free(&admission->script);
    buf_free(&admission->digest);
    free(admission->rejection);
    free(admission->job_class);
    resolution_free(core, &admission->resolution);
    *admission = (struct admission){ 0 };
}

static int ask_jsv(struct core *core, struct operation *operation, struct admission *admission, struct error *err)
{
    struct job_spec *spec = &admission->spec;
    if (core->verifying >= MOST_VERIFYING)
        return error_refuse_with(err, TRY_AGAIN_LATER, REPLY_JSV_BUSY, "%d", MOST_VERIFYING);
    /* A JSV sees full names where there are any. What is wrong, it may yet mend. */
    core_check_resources(&core->catalog, &spec->request.hard, spec, err);
    core_check_resources(&core->catalog, &spec->request.soft, spec, err);
    core_check_resources(&core->catalog, &spec->request.master_hard, spec, err);
    core_check_resources(&core->catalog, &spec->request.slave_hard, spec, err);
    admission->job_class = xstrdup(spec->request.job_class);
    if (!spec->account)
        spec->account = xstrdup("sge");
    if (!admission->submitted_usec)
        admission->id = job_next_id(core);
    operation->verified = admission;
    core->verifying++;
    core->output.verify(operation, spec, admission->id, core->output.context);
    return STEP_WAIT;
}

void core_verified(struct core *core, struct operation *operation, const struct error *rejection)
{
    struct admission *admission = TAKE(operation->verified);
    struct error why;
    if (!rejection && !streq(admission->job_class, admission->spec.request.job_class) &&
        class_impose(core, &admission->spec, &why) < 0)
        rejection = &why;
    if (rejection)
        *(admission->rejection = xmalloc(sizeof *rejection)) = *rejection;
    core->verifying--;
    operation_resume(core, operation);
}

/* This comes before the site's JSV, which may overrule a class. A copy or an imported job keeps what it had. */
static int check_class(const struct core *core, struct admission *admission, struct error *err)
{
    const char *usual = core->catalog.config->default_class;
    if (admission->original || admission->submitted_usec)
        return 0;
    if (!admission->spec.request.job_class)
        return usual ? error_refuse(err, REPLY_CLASS_IS_DUE, "%s", usual) : 0;
    return class_check_access(core, &admission->spec, err) < 0 ? -EPERM
                                                               : class_check_job(core, NULL, &admission->spec, err);
}

static int check(struct core *core, const struct operation *operation, struct admission *admission, struct error *err)
{
    size_t size = admission->digest.size ? admission->spec.script_size : admission->script.size;
    if (admission->digest.size && !content_has_script(core, &admission->digest))
        return error_refuse(err, REPLY_NO_JOB_TO_RESUBMIT, "%u", admission->original);
    return check_new_job(core, operation->caller.who, &admission->spec, size, err);
}

static void make_job(struct core *core, struct admission *admission)
{
    const struct job_spec *spec = &admission->spec;
    struct dependencies *dependencies = &admission->resolution.dependencies;
    struct content *script = spec->binary ? NULL
                             : admission->original
                                 ? content_find(core, &admission->digest, true)
                                 : content_intern(core, admission->script.data, admission->script.size, true);
    depend_close_batches(core, spec->request.owner.user, dependencies);
    if (!admission->id || job_find(core, admission->id))
        admission->id = job_next_id(core);
    struct job *job = job_create(core, admission->id, spec, script);
    if (admission->submitted_usec)
        job->submitted_usec = job->sched.since_usec = admission->submitted_usec;
    if (admission->holds)
        tasks_hold(core, job, ALL_TASKS, admission->holds, 0);
    history_add_job(core, job, spec->session);
    depend_attach(core, job, dependencies);
    objects_note_user(core, job_owner(job));
    receipt_add(core, &admission->key, admission->id);
    emit(core, (struct core_event){ CORE_JOB_ADDED, .job = job, .tasks = job->array });
    job_touch(core, job);
}

int admission_step(struct core *core, struct operation *operation, struct admission *admission, struct error *err)
{
    struct job_spec *spec = &admission->spec;
    uint32_t earlier = core_job_of_key(core, &admission->key); /* in each step: a retry may have overtaken it */
    if (earlier && named_key_is_reused(core, &admission->key))
        return error_refuse(err, REPLY_KEY_REUSED, "%u", earlier);
    if (earlier) {
        admission->id = earlier;
        return STEP_DONE;
    }
    if (admission->stage == ADMISSION_NEW) {
        admission->stage = ADMISSION_VERIFIED;
        if (!admission->submitted_usec)
            spec->request.override_tickets = spec->version = 0;
        if (!admission->original && !admission->submitted_usec)
            text_replace(&spec->array, NULL);
        strv_free(&spec->request.avoided_hosts);
        memset(admission->resolution.dependencies.changes, true, sizeof admission->resolution.dependencies.changes);
        if (check_class(core, admission, err) < 0)
            return -EPERM;
        if (core->catalog.config->jsv_url)
            return ask_jsv(core, operation, admission, err);
    }
    if (admission->rejection) {
        *err = *admission->rejection;
        return -EPERM;
    }
    bool resumes = admission->stage == ADMISSION_RESOLVING;
    admission->stage = ADMISSION_RESOLVING;
    if (!resumes && check(core, operation, admission, err) < 0)
        return -EINVAL;
    int rc = resolution_step(core, &admission->resolution, spec, err);
    if (rc != STEP_DONE)
        return rc;
    if (resumes && check(core, operation, admission, err) < 0) /* the cluster may have changed meanwhile */
        return -EINVAL;
    rc = check_fit(core, operation->caller, spec,
                   admission->original || admission->submitted_usec ? admission->validation : spec->validation,
                   admission->id ? admission->id : core->last.job + 1, err);
    if (rc == 0 && admission->resolution.unmatched && !admission->original)
        reply(core, operation->caller, 0, REPLY_NO_SUCH_PREDECESSOR, "%s", admission->resolution.unmatched);
    if (rc == 0)
        make_job(core, admission);
    else
        admission->id = 0;
    return rc < 0 ? rc : STEP_DONE;
}

static enum progress submission_step(struct core *core, struct operation *operation)
{
    struct admission *admission = &CONTAINER_OF(operation, struct submission, operation)->admission;
    struct error err;
    if (!operation->caller.client) /* it asks again, or wants no job */
        return STEP_DONE;
    int rc = admission_step(core, operation, admission, &err);
    if (rc < 0)
        reply_error(core, operation->caller, &err);
    else if (rc == STEP_DONE && admission->id)
        core->output.accepted(operation->caller.client, admission->id);
    return rc < 0 ? STEP_DONE : (enum progress)rc;
}

static void submission_free(struct core *core, struct operation *operation)
{
    struct submission *submission = CONTAINER_OF(operation, struct submission, operation);
    if (submission->borrows_script)
        submission->admission.script = (struct buf){ 0 };
    admission_free(core, &submission->admission);
    free(submission);
}

struct operation *core_submit(struct core *core, struct caller caller, struct job_spec *spec, const struct buf *script,
                              const struct buf *key)
{
    AUTO(freep) struct identity *owner = object_copy(&identity_type, caller.who);
    struct submission *submission = xmalloc(sizeof *submission);
    struct admission *admission = &submission->admission;
    *submission =
        (struct submission){ { submission_step, submission_free, caller }, { *spec, .script = *script }, true };
    *spec = (struct job_spec){ 0 };
    identity_clear(&admission->spec.request.owner);
    admission->spec.request.owner = *owner;
    buf_append(&admission->key, key->data, key->size);
    if (!operation_begin(core, &submission->operation))
        return NULL;
    admission->script = (struct buf){ 0 };
    buf_append(&admission->script, script->data, script->size);
    submission->borrows_script = false;
    return &submission->operation;
}
