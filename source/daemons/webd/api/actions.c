/* Deleting, holding, releasing and rerunning jobs; closing and opening hosts. */
#include "api/api.h"
#include "api/body.h"
#include "api/found.h"
#include "base/number.h"

static bool note_new_job(unsigned type, void *message, void *job)
{
    const struct reason *reason = type == MSG_NOTE ? &((struct note *)message)->reason : NULL;
    if (reason && (reason->code == REPLY_JOB_SUBMITTED || reason->code == REPLY_TASKS_SUBMITTED) &&
        reason->arguments.count)
        parse_u32(reason->arguments.items[0], job);
    return false;
}

static int act(struct call *call, const struct action *action, struct error *err)
{
    uint32_t job = 0;
    if (call_master(call, MSG_ACTION, action, note_new_job, &job, err) < 0)
        return -EIO;
    json_open(&call->json, NULL, '{');
    if (job) {
        call->status = 201;
        call_add_header(call, "Location", "/api/v1/jobs/%u", job);
        json_put_integer(&call->json, "job", job);
    }
    call_put_messages(call, NULL);
    json_close(&call->json, '}');
    return 0;
}

static int act_on_job(struct call *call, enum verb verb, struct error *err)
{
    AUTO(action_clear) struct action action = { verb, .holds = verb == VERB_HOLD || verb == VERB_RELEASE
                                                                   ? TASK_HOLD_USER
                                                                   : 0 };
    const char *tasks = NULL;
    json_t *body;
    uint32_t job;
    if (call_job(call, &job, verb == VERB_RESUBMIT_FAILED ? NULL : &tasks, err) < 0 ||
        body_parse(call, "", &body, err) < 0)
        return -EINVAL;
    if (verb == VERB_RELEASE && call->session.user->is_operator)
        action.holds |= TASK_HOLD_OPERATOR;
    strv_push_owned(&action.targets, xasprintf("%u%s%s", job, tasks ? "/" : "", text_or(tasks, "")));
    return act(call, &action, err);
}

int serve_delete(struct call *call, struct error *err)
{
    return act_on_job(call, VERB_DELETE, err);
}

int serve_hold(struct call *call, struct error *err)
{
    return act_on_job(call, VERB_HOLD, err);
}

/* qmaster is silent if there was no hold to release. */
int serve_release(struct call *call, struct error *err)
{
    const struct found_job *job;
    const char *tasks;
    uint32_t id;
    if (act_on_job(call, VERB_RELEASE, err) < 0 || call_job(call, &id, &tasks, err) < 0)
        return -EINVAL;
    if (call->notes_size || tasks)
        return 0;
    if (found_fetch_one(call, id, 1, &job, err) < 0)
        return -EIO;
    return job->head.tasks.items[PHASE_HELD]
               ? call_fail(
                     call, PROBLEM_CONFLICT, err,
                     "job %u has no hold that you can release: it waits for other jobs, or an administrator holds it",
                     id)
               : 0;
}

int serve_rerun(struct call *call, struct error *err)
{
    return act_on_job(call, VERB_RESUBMIT_FAILED, err);
}

static int act_on_host(struct call *call, enum verb verb, struct error *err)
{
    AUTO(action_clear) struct action action = { verb };
    AUTO(freep) char *host = NULL;
    const char *reason = NULL;
    json_t *body;
    if (call_host(call, &host, err) < 0 ||
        body_parse(call, verb == VERB_DISABLE_QUEUE ? "reason" : "", &body, err) < 0 ||
        body_text(call, body, "reason", &reason, err) < 0)
        return -EINVAL;
    action.reason = xstrdup(reason);
    strv_push_owned(&action.targets, xasprintf("*@%s", host));
    return act(call, &action, err);
}

int serve_close(struct call *call, struct error *err)
{
    return act_on_host(call, VERB_DISABLE_QUEUE, err);
}

int serve_open(struct call *call, struct error *err)
{
    return act_on_host(call, VERB_ENABLE_QUEUE, err);
}
