#include "core/resubmit.h"

#include "base/number.h"
#include "core/alter.h"
#include "core/audit.h"
#include "core/finished.h"
#include "core/names.h"
#include "core/output.h"
#include "core/task_ends.h"
#include "core/verbs.h"

#define MOST_SHOWN_TASK_BYTES 200
#define MOST_RERUNS_FOLLOWED 1000

/* What the command line asks of one job. */
struct original {
    uint32_t job, reference; /* the second is the first word that names it */
    struct ranges tasks;
    bool by_number;
};

/* It selects all jobs first, and copies them by their numbers: a predecessor comes before those that wait for it. */
struct resubmission {
    struct operation operation;
    struct action action;
    struct target target; /* for its replies and its admission */
    /* The word of the command line whose jobs are being selected. */
    uint32_t reference;
    char *name;
    struct ranges tasks;
    struct roundup roundup;

    struct idmap originals;
    struct ids named;          /* the words that have named a job */
    struct ids served;         /* and those that have got an answer */
    struct original *original; /* whose turn it is */
    uint32_t last;
    bool takes_all; /* of that job's failed tasks */
};

static void original_free(struct original *original)
{
    if (original)
        ranges_free(&original->tasks);
    free(original);
}

static void add_original(struct resubmission *own, uint32_t id, bool by_number)
{
    struct original *original = idmap_get(&own->originals, id);
    if (!original) {
        idmap_set(&own->originals, id, original = xmalloc(sizeof *original));
        *original = (struct original){ id, own->reference };
    }
    ids_add(original->reference == own->reference ? &own->named : &own->served, own->reference);
    original->by_number |= by_number;
    for (uint32_t i = 0; i < own->tasks.count; i++)
        ranges_push(&original->tasks, own->tasks.items[i]);
}

/* Returns STEP_DONE, STEP_MORE if the word is a name, or an error. */
static int open_reference(const struct core *core, struct resubmission *own, struct error *err)
{
    const char *text = own->action.targets.items[own->reference], *slash = strchr(text, '/');
    uint32_t id = 0;
    own->name = xstrndup(text, strcspn(text, "/"));
    if (!slash)
        ranges_push(&own->tasks, ALL_TASKS);
    else if (ranges_parse(slash + 1, RANGE_TASKS, &own->tasks, err) < 0)
        return -EINVAL;
    if (!text_is_number(own->name)) {
        roundup_begin(&own->roundup, own->operation.caller.who->user, own->name);
        return STEP_MORE;
    }
    if (parse_u32(own->name, &id) && (job_find(core, id) || core_finished(core, id)))
        add_original(own, id, true);
    else if (core_verdict(core, id, &(bool){ false }))
        return error_refuse(err, REPLY_END_FORGOTTEN, "%u", id);
    return STEP_DONE;
}

static void close_reference(struct resubmission *own)
{
    text_replace(&own->name, NULL);
    ranges_free(&own->tasks);
    roundup_clear(&own->roundup);
    own->reference++;
}

static void refuse(struct core *core, struct resubmission *own, uint32_t reference, struct error *err)
{
    err->exit_status = QRESUB_REFUSED;
    reply_error(core, own->operation.caller, err);
    ids_add(&own->served, reference);
}

static void select_some(struct core *core, struct resubmission *own)
{
    struct error err;
    int rc = own->name ? STEP_MORE : open_reference(core, own, &err);
    uint32_t id = rc == STEP_MORE ? roundup_next(core, &own->roundup) : 0;
    if (id)
        add_original(own, id, false);
    if (rc < 0)
        refuse(core, own, own->reference, &err);
    if (rc != STEP_MORE || own->roundup.done)
        close_reference(own);
}

/* A name leaves out what has been submitted again already. Says whether no other failed task is left out. */
static bool list_failed(const struct original *original, const struct job_summary *summary, struct ranges *out)
{
    AUTO(ranges_free) struct ranges failed = { 0 };
    AUTO(taskset_free) struct taskset set = { 0 };
    EACH (struct end_group, group, &summary->groups)
        if (end_group_failed(group) && (original->by_number || !group->rerun_as))
            end_group_add_tasks(group, &failed);
    if (failed.count == 0)
        return false;
    taskset_init_with_step(&set, &failed, 0, MAX(summary->step, 1));
    for (uint32_t i = 0; i < original->tasks.count; i++)
        taskset_change(&set, original->tasks.items[i], (struct task_change){ .set = 1 }, NULL);
    taskset_select(&set, ALL_TASKS, 1, 0, out);
    return !taskset_first(&set, ALL_TASKS, 0, 1);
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
    if (!job_ends_find(core, id, &summary))
        return error_refuse(err, REPLY_END_FORGOTTEN, "%u", id);
    const char *owner = job_find(core, id) ? job_owner(job_find(core, id)) : core_finished(core, id)->owner;
    if (!streq(owner, who->user) && !core_is_manager(core, who))
        return error_refuse(err, REPLY_MAY_NOT_RESUBMIT, "%s%s%s", who->user, who->host, owner);
    own->takes_all = list_failed(own->original, &summary, &tasks);
    if (tasks.count == 0)
        return STEP_DONE;
    int rc = fetch(core, admission, id, own->action.holds & TASK_HOLDS_OF_PEOPLE, err);
    if (rc < 0)
        return rc == -EAGAIN ? (int)operation_await_news(core, &own->operation) : rc;
    admission->validation = own->action.spec.validation;
    narrow(&admission->spec, &tasks);
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        follow_reruns(core, (struct strv *)dependency_references(&admission->spec, kind));
    if (spec_alter(core, &own->action, &admission->spec, err) < 0)
        return -EINVAL;
    name_stay_unwaited(core, owner, admission->spec.name);
    return STEP_MORE;
}

static void note_copy(const struct resubmission *own, const struct admission *admission)
{
    const struct identity *who = own->operation.caller.who;
    const struct job *job = job_find(own->target.core, admission->original);
    const struct finished_job *finished = core_finished(own->target.core, admission->original);
    const char *owner = job ? job_owner(job) : finished ? finished->owner : NULL;
    AUTO(freep) char *id = xasprintf("%u", admission->original), *detail = xasprintf("as %u", admission->id);
    struct audit_entry entry = {
        .kind = AUDIT_JOB, .object = id, .action = "resubmitted", .detail = detail, .owners = (char *)owner
    };
    if (owner && !streq(owner, who->user))
        audit_put(own->target.core, who, entry, 0);
}

static void announce(const struct resubmission *own, const struct admission *admission)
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
}

/* Whoever goes by its name must come to wait for all that failed. */
static void take_place(struct core *core, const struct admission *admission)
{
    const struct job *job = job_find(core, admission->original);
    const struct finished_job *finished = job ? NULL : core_finished(core, admission->original);
    if (job && streq(job->name, admission->spec.name))
        task_ends_note_rerun(core, admission->original, admission->id);
    if (finished && streq(finished_name(finished), admission->spec.name)) {
        finished_note_rerun(core, admission->original, admission->id);
        name_forgive(core, finished);
    }
}

static enum progress resubmit(struct core *core, struct resubmission *own)
{
    struct admission *admission = &own->target.admission;
    struct error err;
    int rc = admission->original ? STEP_MORE : prepare(core, own, own->original->job, &err);
    if (rc == STEP_MORE)
        rc = admission_step(core, &own->operation, admission, &err);
    if (rc > STEP_DONE)
        return (enum progress)rc;
    if (rc < 0)
        refuse(core, own, own->original->reference, &err);
    else if (admission->original)
        ids_add(&own->served, own->original->reference);
    if (rc == STEP_DONE && admission->id) {
        announce(own, admission);
        note_copy(own, admission);
        if (own->takes_all)
            take_place(core, admission);
    }
    admission_free(core, admission);
    idmap_set(&own->originals, own->last, NULL);
    original_free(TAKE(own->original));
    return STEP_MORE;
}

static void report_unserved(const struct resubmission *own)
{
    for (uint32_t i = 0; i < own->action.targets.count; i++) {
        AUTO(freep) char *word = xstrdup(own->action.targets.items[i]);
        if (strchr(word, '/'))
            *strchr(word, '/') = '.';
        if (!ids_contain(&own->served, i))
            target_reply(&own->target, QRESUB_REFUSED,
                         ids_contain(&own->named, i) ? REPLY_NO_FAILED_TASKS : REPLY_NO_JOB_TO_RESUBMIT, "%s", word);
    }
}

static enum progress resubmission_step(struct core *core, struct operation *operation)
{
    struct resubmission *own = CONTAINER_OF(operation, struct resubmission, operation);
    if (own->reference == 0 && !own->name && !holds_may_change(&own->target, own->action.holds, true))
        return STEP_DONE;
    if (own->reference < own->action.targets.count) {
        select_some(core, own);
        return STEP_MORE;
    }
    if (own->original || (own->original = idmap_next(&own->originals, &own->last)))
        return resubmit(core, own);
    report_unserved(own);
    return STEP_DONE;
}

static void resubmission_free(struct core *core, struct operation *operation)
{
    struct resubmission *own = CONTAINER_OF(operation, struct resubmission, operation);
    struct original *original;
    close_reference(own);
    for (uint32_t id = 0; (original = idmap_next(&own->originals, &id));)
        original_free(original);
    idmap_free(&own->originals);
    ids_free(&own->named);
    ids_free(&own->served);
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
