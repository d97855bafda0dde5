#include "core/resubmit.h"

#include "base/number.h"
#include "core/alter.h"
#include "core/finished.h"
#include "core/names.h"
#include "core/output.h"
#include "core/task_ends.h"
#include "core/verbs.h"

#define MOST_SHOWN_TASK_BYTES 200
#define MOST_RERUNS_FOLLOWED 1000

struct resubmission {
    struct operation operation;
    struct action action;
    struct target target; /* for its replies and its admission */
    /* The word of the command line whose turn it is. */
    uint32_t reference;
    char *name;
    struct ranges tasks;
    bool by_name, selects;
    struct roundup roundup;
    struct ids jobs;
    uint32_t job, made; /* how many of those are done, and how many new ones there are */
};

static int open_reference(struct resubmission *own, struct error *err)
{
    const char *text = own->action.targets.items[own->reference], *slash = strchr(text, '/');
    uint32_t id;
    own->name = xstrndup(text, strcspn(text, "/"));
    own->target.whole = !slash;
    if (!slash)
        ranges_push(&own->tasks, ALL_TASKS);
    else if (ranges_parse(slash + 1, RANGE_TASKS, &own->tasks, err) < 0)
        return -EINVAL;
    own->by_name = own->selects = !text_is_number(own->name);
    if (own->by_name)
        roundup_begin(&own->roundup, own->operation.caller.who->user, own->name);
    else
        ids_push(&own->jobs, parse_u32(own->name, &id) ? id : 0);
    return 0;
}

static void close_reference(struct resubmission *own)
{
    text_replace(&own->name, NULL);
    ranges_free(&own->tasks);
    ids_free(&own->jobs);
    roundup_clear(&own->roundup);
    own->job = own->made = 0;
    own->reference++;
}

/* A name leaves out what has been submitted again already. */
static void list_failed(const struct resubmission *own, const struct job_summary *summary, struct ranges *out)
{
    AUTO(ranges_free) struct ranges failed = { 0 };
    AUTO(taskset_free) struct taskset set = { 0 };
    EACH (struct end_group, group, &summary->groups)
        if (end_group_failed(group) && !(own->by_name && group->rerun_as))
            end_group_add_tasks(group, &failed);
    if (failed.count)
        taskset_init_with_step(&set, &failed, 0, MAX(summary->step, 1));
    for (uint32_t i = 0; failed.count && i < own->tasks.count; i++) {
        AUTO(ranges_free) struct ranges some = { 0 };
        taskset_select(&set, own->tasks.items[i], 0, 0, &some);
        for (uint32_t j = 0; j < some.count; j++)
            ranges_push(out, some.items[j]);
    }
}

/* So a pipeline that goes by numbers runs again as a whole. */
static void follow_reruns(const struct core *core, struct strv *references)
{
    for (uint32_t i = 0, id; i < references->count; i++) {
        const struct finished_job *job;
        for (int steps = 0; steps < MOST_RERUNS_FOLLOWED && parse_u32(references->items[i], &id) &&
                            !job_find(core, id) && (job = core_finished(core, id)) && job->rerun_as;
             steps++) {
            free(references->items[i]);
            references->items[i] = xasprintf("%u", job->rerun_as);
        }
    }
}

/* The tasks keep their first, last and step, which scripts divide their work by. */
static void narrow(struct job_spec *spec, const struct ranges *tasks)
{
    struct range whole = job_spec_array(spec);
    struct buf text = { 0 };
    if (!whole.step)
        return;
    ranges_format_tasks(tasks, &text);
    free(spec->tasks);
    free(spec->array);
    spec->tasks = buf_take(&text);
    spec->array = xasprintf("%u-%u:%u", whole.first, whole.last, whole.step);
}

static int fetch(struct core *core, struct admission *admission, uint32_t id, uint32_t holds, struct error *err)
{
    const struct job *job = job_find(core, id);
    const struct finished_job *finished = core_finished(core, id);
    int rc = job ? 0 : core_finished_spec(core, finished, &admission->spec);
    if (rc == -ENOENT)
        return error_refuse(err, REPLY_SCRIPT_NOT_KEPT, "%u", id);
    if (job)
        spec_unpack(job->spec, job->environment, &admission->spec);
    if (rc == 0)
        admission_copy(admission, id, job ? job->script : finished->parts[KEPT_SCRIPT], holds);
    return rc;
}

/* Returns STEP_MORE if the admission can begin, STEP_DONE if there is nothing to do, STEP_WAIT, or an error. */
static int prepare(struct core *core, struct resubmission *own, uint32_t id, struct error *err)
{
    const struct identity *who = own->operation.caller.who;
    struct admission *admission = &own->target.admission;
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (id > RANGE_MAX || !job_ends_find(core, id, &summary))
        return own->by_name ? STEP_DONE
               : core_verdict(core, id, &(bool){ false })
                   ? error_refuse(err, REPLY_END_FORGOTTEN, "%u", id)
                   : error_refuse(err, REPLY_NO_JOB_TO_RESUBMIT, "%s", own->name);
    const char *owner = job_find(core, id) ? job_owner(job_find(core, id)) : core_finished(core, id)->owner;
    if (!streq(owner, who->user) && !core_is_manager(core, who))
        return error_refuse(err, REPLY_MAY_NOT_RESUBMIT, "%s%s%s", who->user, who->host, owner);
    list_failed(own, &summary, &tasks);
    if (tasks.count == 0)
        return STEP_DONE;
    int rc = fetch(core, admission, id, own->action.holds & TASK_HOLDS_OF_PEOPLE, err);
    if (rc < 0)
        return rc == -EAGAIN ? (int)operation_await_reading(core, &own->operation) : rc;
    admission->validation = own->action.spec.validation;
    narrow(&admission->spec, &tasks);
    follow_reruns(core, &admission->spec.after_success);
    follow_reruns(core, &admission->spec.after_task_success);
    follow_reruns(core, &admission->spec.after_failure);
    if (spec_alter(core, &own->action, &admission->spec, err) < 0)
        return -EINVAL;
    name_stay_unwaited(core, owner, admission->spec.name);
    return STEP_MORE;
}

static void announce(struct core *core, struct resubmission *own, const struct admission *admission)
{
    const struct job_spec *spec = &admission->spec;
    const char *tasks = text_or(spec->tasks, "");
    size_t shown = strlen(tasks);
    while (shown > MOST_SHOWN_TASK_BYTES || (tasks[shown] && tasks[shown] != ','))
        shown = MIN(shown - 1, MOST_SHOWN_TASK_BYTES);
    AUTO(freep) char *text = xasprintf("%.*s%s", (int)shown, tasks, tasks[shown] ? ",..." : "");
    if (spec->tasks)
        target_reply(&own->target, 0, REPLY_TASKS_SUBMITTED, "%u%s%s", admission->id, text, spec->name);
    else
        target_reply(&own->target, 0, REPLY_JOB_SUBMITTED, "%u%s", admission->id, spec->name);
    if (!own->target.whole)
        return;
    if (job_find(core, admission->original)) {
        task_ends_note_rerun(core, admission->original, admission->id);
    } else {
        finished_note_rerun(core, admission->original, admission->id);
        name_forgive(core, core_finished(core, admission->original));
    }
}

static enum progress resubmit(struct core *core, struct resubmission *own, uint32_t id)
{
    struct admission *admission = &own->target.admission;
    struct error err;
    int rc = admission->original ? STEP_MORE : prepare(core, own, id, &err);
    if (rc == STEP_MORE)
        rc = admission_step(core, &own->operation, admission, &err);
    if (rc > STEP_DONE)
        return (enum progress)rc;
    own->made += rc < 0 || admission->original;
    if (rc < 0) {
        err.exit_status = QRESUB_REFUSED;
        reply_error(core, own->operation.caller, &err);
    } else if (admission->id) {
        announce(core, own, admission);
    }
    admission_free(core, admission);
    own->job++;
    return STEP_MORE;
}

static enum progress resubmission_step(struct core *core, struct operation *operation)
{
    struct resubmission *own = CONTAINER_OF(operation, struct resubmission, operation);
    struct error err;
    if (own->reference == own->action.targets.count ||
        (own->reference == 0 && !own->name && !holds_may_change(&own->target, own->action.holds, true)))
        return STEP_DONE;
    if (!own->name && open_reference(own, &err) < 0) {
        reply_error(core, operation->caller, &err);
        close_reference(own);
    } else if (own->selects) {
        uint32_t id = roundup_next(core, &own->roundup);
        if (id)
            ids_push(&own->jobs, id);
        if (!(own->selects = !own->roundup.done))
            ids_sort(&own->jobs);
    } else if (own->job < own->jobs.count) {
        return resubmit(core, own, own->jobs.items[own->job]);
    } else {
        if (own->made == 0)
            target_reply(&own->target, QRESUB_REFUSED,
                         own->jobs.count ? REPLY_NO_FAILED_TASKS : REPLY_NO_JOB_TO_RESUBMIT, "%s", own->name);
        close_reference(own);
    }
    return STEP_MORE;
}

static void resubmission_free(struct core *core, struct operation *operation)
{
    struct resubmission *own = CONTAINER_OF(operation, struct resubmission, operation);
    close_reference(own);
    admission_free(core, &own->target.admission);
    action_clear(&own->action);
    free(own);
}

struct operation *resubmission_begin(struct core *core, struct caller caller, struct action *action)
{
    if (!core_is_submit_host(core, caller.who->host)) {
        reply(core, caller, QRESUB_REFUSED, REPLY_NO_SUBMIT_HOST, "%s", caller.who->host);
        return NULL;
    }
    struct resubmission *own = xmalloc(sizeof *own);
    *own = (struct resubmission){ { resubmission_step, resubmission_free, caller }, *action };
    *action = (struct action){ 0 };
    own->target = (struct target){ core, &own->operation, &own->action };
    return operation_begin(core, &own->operation);
}
