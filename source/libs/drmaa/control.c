#include "control.h"

#include "model/task.h"

#define MOST_TARGETS 50000 /* of one request */

int read_job_id(const char *text, struct task_id *ret, struct diagnosis why)
{
    if (!text || !task_id_parse(text, ret))
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "Job id, \"%s\", is not a valid job id", text_or(text, "NULL"));
    return 0;
}

int fail_no_job(struct task_id id, struct diagnosis why)
{
    return fail(why, DRMAA_ERRNO_INVALID_JOB, "job %s does not exist", task_name(id).text);
}

static bool keep_standing(unsigned type, void *message, void *ret)
{
    if (type == MSG_STANDING)
        *(struct standing *)ret = *(struct standing *)message;
    return type == MSG_STANDING;
}

int ask_standing(struct membership *membership, struct task_id id, struct standing *ret, struct diagnosis why)
{
    *ret = (struct standing){ 0 };
    return membership_call(membership, MSG_STANDING, &(struct standing){ id.job, id.task }, keep_standing, ret, why);
}

static int state_of(const struct standing *standing)
{
    enum { BY_SYSTEM = 1, BY_USER = 2 }; /* as the DRMAA_PS numbers have them */
    if (standing->state & TASK_ERROR)
        return DRMAA_PS_FAILED;
    if (standing->state & TASK_RUNNING)
        return DRMAA_PS_RUNNING | (standing->suspended ? BY_USER : 0) |
               (standing->suspended_with_queue ? BY_SYSTEM : 0);
    return DRMAA_PS_QUEUED_ACTIVE | (standing->state & TASK_HOLD_USER ? BY_USER : 0) |
           (standing->waits || (standing->state & (TASK_HOLDS ^ TASK_HOLD_USER)) ? BY_SYSTEM : 0);
}

/* Whether the task is the session's, and has ended. */
static bool has_ended(struct membership *membership, struct task_id id, int *ret_state)
{
    HOLD_LOCK(membership);
    const struct task *task = roster_find(&membership->roster, id);
    if (!task || !task->result)
        return false;
    const struct ending *ending = &task->result->ending;
    /* To Grid Engine a job that a signal or a limit has killed is done, and one that was deleted has failed. */
    bool done =
        ending->kind == OUTCOME_SIGNALLED ? !ending->deleted : ending->kind == OUTCOME_EXITED && !ending->report.failed;
    *ret_state = done ? DRMAA_PS_DONE : DRMAA_PS_FAILED;
    return true;
}

/* For a task that qmaster no longer has. If it is the session's, its ending is on the way: it was quick, and not lost.
 */
static int await_ending(struct membership *membership, struct task_id id, int *ret_state, struct diagnosis why)
{
    uint64_t deadline = monotonic_usec() + PATIENCE_USEC;
    const struct task *task;
    int code = 0;
    membership_lock(membership);
    while (code == 0 && (task = roster_find(&membership->roster, id)) && !task->result)
        code = membership_await_news(membership, deadline, why);
    membership_unlock(&membership);
    if (code == DRMAA_ERRNO_EXIT_TIMEOUT)
        return fail(why, DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE, "qmaster has not told how job %s ended",
                    task_name(id).text);
    return code || has_ended(membership, id, ret_state) ? code : fail_no_job(id, why);
}

int drmaa_job_ps(const char *job_id, int *state, char *diagnosis, size_t diagnosis_size)
{
    AUTO(membership_release) struct membership *membership = membership_acquire(DIAGNOSIS);
    struct standing standing;
    struct task_id id;
    if (!membership)
        return DRMAA_ERRNO_NO_ACTIVE_SESSION;
    int code = state ? read_job_id(job_id, &id, DIAGNOSIS) : fail_null(DIAGNOSIS);
    if (code || has_ended(membership, id, state) || (code = ask_standing(membership, id, &standing, DIAGNOSIS)))
        return code;
    if (!standing.job)
        return await_ending(membership, id, state, DIAGNOSIS);
    if (standing.whole_array)
        return fail(DIAGNOSIS, DRMAA_ERRNO_INVALID_JOB, "job %u is an array; ask for one of its tasks", id.job);
    *state = state_of(&standing);
    return 0;
}

/* A job may end at any moment, and then needs nothing done to it. */
static bool pass_over_gone(unsigned type, void *message, UNUSED void *context)
{
    uint32_t code = type == MSG_NOTE ? ((struct note *)message)->reason.code : 0;
    return code == REPLY_NO_SUCH_JOB || code == REPLY_NO_SUCH_TASK || code == REPLY_NO_SUCH_QUEUE_OR_JOB ||
           code == REPLY_NO_SUCH_JOB_OF_USERS;
}

static void add_target(struct strv *targets, struct task_id id)
{
    strv_push_owned(targets, xasprintf(id.task ? "%u/%u" : "%u", id.job, id.task));
}

static int act(struct membership *membership, enum verb verb, const struct strv *targets, struct diagnosis why)
{
    int code = 0;
    for (uint32_t done = 0; code == 0 && done < targets->count; done += MOST_TARGETS) {
        AUTO(action_clear) struct action action = { .verb = verb, .holds = TASK_HOLD_USER };
        for (uint32_t i = done; i < MIN(targets->count, done + MOST_TARGETS); i++)
            strv_push(&action.targets, targets->items[i]);
        code = membership_call(membership, MSG_ACTION, &action, pass_over_gone, NULL, why);
    }
    return code;
}

/* An array is named once, and not task by task. */
static int act_on_all(struct membership *membership, enum verb verb, struct diagnosis why)
{
    AUTO(strv_free) struct strv targets = { 0 };
    const struct task *task;
    uint32_t last = 0;
    membership_lock(membership);
    TAILQ_FOREACH (task, &membership->roster.lasting, link) {
        if (task->id.job != last)
            add_target(&targets, (struct task_id){ task->id.job });
        last = task->id.job;
    }
    membership_unlock(&membership);
    return act(membership, verb, &targets, why);
}

static int act_on_one(struct membership *membership, int action, enum verb verb, struct task_id id,
                      struct diagnosis why)
{
    static const int too_late[] = { DRMAA_ERRNO_SUSPEND_INCONSISTENT_STATE, DRMAA_ERRNO_RESUME_INCONSISTENT_STATE,
                                    DRMAA_ERRNO_HOLD_INCONSISTENT_STATE, DRMAA_ERRNO_RELEASE_INCONSISTENT_STATE, 0 };
    AUTO(strv_free) struct strv targets = { 0 };
    struct standing standing;
    int code = ask_standing(membership, id, &standing, why);
    if (code || (!standing.job && (code = await_ending(membership, id, &(int){ 0 }, why))))
        return code;
    if (!standing.job)
        return fail(why, too_late[action], "job %s has ended", task_name(id).text);
    bool runs = (standing.state & TASK_RUNNING) && !standing.suspended;
    if (!standing.whole_array && verb == VERB_SUSPEND_JOB && !runs)
        return fail(why, DRMAA_ERRNO_SUSPEND_INCONSISTENT_STATE, "job %s is not running", task_name(id).text);
    if (!standing.whole_array && verb == VERB_RESUME_JOB && !standing.suspended)
        return fail(why, DRMAA_ERRNO_RESUME_INCONSISTENT_STATE, "job %s is not suspended", task_name(id).text);
    add_target(&targets, id);
    return act(membership, verb, &targets, why);
}

int drmaa_control(const char *job_id, int action, char *diagnosis, size_t diagnosis_size)
{
    static const enum verb verbs[] = { VERB_SUSPEND_JOB, VERB_RESUME_JOB, VERB_HOLD, VERB_RELEASE, VERB_DELETE };
    AUTO(membership_release) struct membership *membership = membership_acquire(DIAGNOSIS);
    struct task_id id;
    if (!membership)
        return DRMAA_ERRNO_NO_ACTIVE_SESSION;
    if (action < DRMAA_CONTROL_SUSPEND || action > DRMAA_CONTROL_TERMINATE)
        return fail(DIAGNOSIS, DRMAA_ERRNO_INVALID_ARGUMENT, "%d is none of the DRMAA_CONTROL actions", action);
    if (streq(job_id, DRMAA_JOB_IDS_SESSION_ALL))
        return act_on_all(membership, verbs[action], DIAGNOSIS);
    int code = read_job_id(job_id, &id, DIAGNOSIS);
    return code ? code : act_on_one(membership, action, verbs[action], id, DIAGNOSIS);
}
