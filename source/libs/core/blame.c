#include "core/blame.h"

#include "core/job.h"
#include "core/lifecycle.h"
#include "core/queues.h"
#include "core/setbacks.h"
#include "core/terms.h"

/* A pause is a second at first, and doubles up to this. */
#define MOST_PAUSE_SECONDS 300U
/* A job may have one for each host, in its own record. */
#define MOST_REASON_BYTES 200
/* A run that lasted this long did some work, so it is no try in a row of failures. */
#define REAL_RUN_USEC (60 * USEC_PER_SEC)

/* By the stage that failed. The blame is the usual one; a report may state another. All others end the task. */
/* clang-format off */
static const struct judgement stages[FAILED_AFTER_JOB] = {
    /*                             fate        blame              needs_rerun  lasts */
    [FAILED_BEFORE_JOB]        = { FATE_AGAIN, BLAME_HOST },
    [FAILED_IN_PROLOG]         = { FATE_AGAIN, BLAME_HOST },
    [FAILED_IN_PE_START]       = { FATE_AGAIN, BLAME_HOST },
    [FAILED_TO_START]          = { FATE_AGAIN, BLAME_JOB },
    [FAILED_TO_OPEN_FILE]      = { FATE_AGAIN, BLAME_JOB,         false,       true },
    [FAILED_NO_SHELL]          = { FATE_AGAIN, BLAME_JOB },
    [FAILED_NO_DIRECTORY]      = { FATE_AGAIN, BLAME_JOB },
    [FAILED_APPLICATION_ERROR] = { FATE_ERROR, BLAME_JOB },
    [FAILED_RESCHEDULED]       = { FATE_AGAIN, BLAME_JOB_ON_HOST },
    [FAILED_MIGRATING]         = { FATE_AGAIN },
    [FAILED_NO_EXIT_STATUS]    = { FATE_AGAIN, BLAME_BY_STAGE,    true },
    [FAILED_UNKNOWN_TO_HOST]   = { FATE_AGAIN, BLAME_BY_STAGE,    true },
    [FAILED_IN_PE_STOP]        = { FATE_OVER,  BLAME_HOST },
    [FAILED_IN_EPILOG]         = { FATE_OVER,  BLAME_HOST },
};
/* clang-format on */

struct judgement blame_judge(uint32_t failed, uint32_t blame)
{
    struct judgement judgement = failed < ARRAY_SIZE(stages) ? stages[failed] : (struct judgement){ FATE_OVER };
    if (failed == FAILED_LIMIT && blame == BLAME_JOB) /* it was warned, and exited 100 */
        return stages[FAILED_APPLICATION_ERROR];
    bool is_asked_for = failed == FAILED_RESCHEDULED || failed == FAILED_APPLICATION_ERROR;
    if (judgement.blame && !is_asked_for && blame && blame <= BLAME_JOB_ON_HOST)
        judgement.blame = blame;
    if (judgement.fate == FATE_AGAIN && judgement.blame == BLAME_JOB)
        judgement.fate = FATE_ERROR;
    return judgement;
}

static struct refusal *refusal_find(const struct job *job, const char *host)
{
    EACH (struct refusal, refusal, job->extras ? &job->extras->refusals : &(struct vec){ 0 })
        if (streq(refusal->host, host))
            return refusal;
    return NULL;
}

static struct refusal *refusal_get(struct job *job, const char *host)
{
    struct refusal *refusal = refusal_find(job, host);
    if (!refusal) {
        vec_push(&job_extras(job)->refusals, refusal = object_new(&refusal_type));
        refusal->host = xstrdup(host);
    }
    return refusal;
}

bool blame_close_queue(struct core *core, const struct run *run, const char *host)
{
    sched_instances(core->sched); /* takes in any change of the configuration */
    struct instance *instance = allocation_share_on(run->allocation, host).instance;
    if (instance_state(instance) & INSTANCE_ERROR)
        return true;
    EACH (struct refusal, other, &job_extras(run->job)->refusals)
        if (other->closed && !streq(other->host, host))
            return false;
    AUTO(freep) char *error = xasprintf("queue %s marked QERROR as result of job %u's failure at host %s",
                                        instance_values(instance)->name, run->record.job, host);
    refusal_get(run->job, host)->closed = true;
    queue_state_fail(core, instance, error);
    return true;
}

static uint64_t pause_after(uint32_t tries)
{
    return MIN(1U << MIN(tries - 1, 16), MOST_PAUSE_SECONDS) * USEC_PER_SEC;
}

/* All hosts are avoided until the same time, so that the job comes to try each in turn. Tasks that were sent together
 * count as one try. */
uint64_t blame_avoid_host(struct core *core, struct job *job, const char *host, const char *reason, bool lasts)
{
    struct refusal *refusal = refusal_get(job, host);
    struct job_extras *extras = job->extras;
    if (core->now_usec >= extras->avoids_until_usec)
        EACH (struct refusal, other, &extras->refusals)
            other->avoided = false;
    refusal->tries += !refusal->avoided;
    refusal->avoided = true;
    refusal->lasts = lasts;
    free(refusal->reason);
    refusal->reason = xstrndup(text_or(reason, "no reason is known"), MOST_REASON_BYTES);
    uint64_t pause = pause_after(refusal->tries);
    extras->avoids_until_usec = MAX(extras->avoids_until_usec, core->now_usec + 2 * (pause + USEC_PER_SEC));
    alarm_set(core, job, 0, extras->avoids_until_usec);
    return pause;
}

void blame_forgive_host(struct job *job, const char *host)
{
    AUTO(refusal_freep) struct refusal *refusal = refusal_find(job, host);
    if (refusal)
        vec_remove(&job->extras->refusals, refusal);
}

bool blame_has_other_host(struct core *core, const struct job *job, bool at_once)
{
    AUTO(strv_free) struct strv hosts = { 0 };
    struct request request = *job_request(job);
    EACH (struct refusal, refusal, &job->extras->refusals)
        if (at_once ? refusal->avoided : refusal->lasts)
            strv_push(&hosts, refusal->host);
    request.avoided_hosts = hosts;
    return sched_would_fit(core->sched, &request, VIEW_EMPTY, NULL);
}

uint64_t blame_let_others_first(struct core *core, struct job *job, uint32_t task, uint64_t pause_usec)
{
    if (!taskset_first_ready(&job->tasks))
        return pause_usec;
    uint32_t tries = ++setback_get(job, task)->tries;
    if (tries == 1 && blame_has_other_host(core, job, true))
        return pause_usec;
    return job->extras->avoids_until_usec - core->now_usec + pause_after(tries + 1);
}

static void pause_task(struct core *core, struct job *job, uint32_t task, uint64_t usec, const char *avoided)
{
    struct setback *setback = setback_get(job, task);
    text_replace(&setback->host, avoided);
    setback->resume_usec = core->now_usec + usec;
    setback_save(core, job, setback);
    tasks_apply(core, job, one_task(task), TASK_PAUSES);
    alarm_set(core, job, task, setback->resume_usec);
}

void task_pause(struct core *core, struct job *job, uint32_t task, uint64_t usec)
{
    pause_task(core, job, task, usec, NULL);
}

void task_pause_for_rerun(struct core *core, struct job *job, uint32_t task, const char *host, uint64_t ran_usec)
{
    struct setback *setback = setback_get(job, task);
    setback->tries = ran_usec >= REAL_RUN_USEC ? 1 : setback->tries + 1;
    pause_task(core, job, task, pause_after(setback->tries), host);
    alarm_set(core, job, 0, setback->resume_usec + OTHER_HOST_FIRST_USEC);
}

bool pauses_work(struct core *core)
{
    uint32_t id, task;
    if (!alarm_take(core, &id, &task))
        return false;
    struct job *job = job_find(core, id);
    const struct setback *setback = job ? setback_find(job, task) : NULL;
    if (setback && setback->resume_usec <= core->now_usec) {
        tasks_apply(core, job, one_task(task), TASK_RESUMES);
        job_touch(core, job);
    } else if (job) {
        job_reconsider(core, job);
    }
    return true;
}
