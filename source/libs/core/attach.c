/* Finding the run that qrsh -attach, qrsh -reconnect or qlog names. It looks at no other job. */
#include "base/number.h"
#include "core/job.h"
#include "core/names.h"
#include "core/run.h"

/* Returns a refusal, or 0. A name is that of one of the caller's own jobs. */
static uint32_t find_job(const struct core *core, const char *user, const char *word, struct job **ret)
{
    uint32_t id;
    if (text_is_number(word))
        return parse_u32(word, &id) && (*ret = job_find(core, id)) ? 0 : REPLY_ATTACH_NO_JOB;
    const struct owner *owner = owner_find(core, user);
    const struct job_name *name = name_find(owner, word);
    if (!name || name->jobs.count != 1)
        return name && name->jobs.count ? REPLY_ATTACH_AMBIGUOUS : REPLY_ATTACH_NO_JOB;
    *ret = members_next(core, owner, name, 0);
    return *ret ? 0 : REPLY_ATTACH_NO_JOB;
}

/* `given` is NULL if no task was named. */
static uint32_t find_task(const struct job *job, const char *given, uint32_t *ret)
{
    struct range all = job_is_array(job) ? job->array : one_task(1);
    *ret = all.first;
    if (!given)
        return all.last - all.first < all.step ? 0 : REPLY_ATTACH_WHOLE_ARRAY;
    return parse_u32(given, ret) && *ret >= all.first && *ret <= all.last && (*ret - all.first) % all.step == 0
               ? 0
               : REPLY_ATTACH_NO_TASK;
}

static uint32_t judge_run(const struct run *run, enum attach_purpose purpose)
{
    if (run->record.simulated)
        return REPLY_ATTACH_SIMULATED;
    if (purpose == ATTACH_SESSION && !run->job->interactive)
        return REPLY_ATTACH_NO_SESSION;
    if (purpose == ATTACH_COMMAND && run_wish(run) == WISH_SUSPEND)
        return REPLY_ATTACH_SUSPENDED;
    return purpose <= ATTACH_SESSION && run_wish(run) == WISH_TERMINATE ? REPLY_ATTACH_ENDING : 0;
}

uint32_t core_find_attached(struct core *core, const struct identity *who, const struct attach_request *request,
                            struct attach_target *ret)
{
    const char *dot = strrchr(request->target, '.'), *given = NULL;
    struct job *job = NULL;
    uint32_t task, refusal = find_job(core, who->user, request->target, &job);
    *ret = (struct attach_target){ 0 };
    if (refusal == REPLY_ATTACH_NO_JOB && dot && text_is_number(dot + 1)) { /* a name may have dots too */
        AUTO(freep) char *word = xstrndup(request->target, (size_t)(dot - request->target));
        given = dot + 1;
        refusal = find_job(core, who->user, word, &job);
    }
    if (refusal || !job)
        return refusal;
    if (!streq(job_owner(job), who->user))
        return REPLY_ATTACH_STRANGER;
    if ((refusal = find_task(job, given, &task)))
        return refusal;
    const struct task_span *span = taskset_find(&job->tasks, task);
    *ret = (struct attach_target){ job_id(job), job_is_array(job) ? task : 0, run_of(core, job, task) };
    if (!ret->run)
        return !span ? REPLY_ATTACH_ENDED : span->state & TASK_ERROR ? REPLY_ATTACH_IN_ERROR : REPLY_ATTACH_WAITING;
    return judge_run(ret->run, request->purpose);
}
