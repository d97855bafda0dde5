/* An action on jobs first selects all that it names, and then deals with them one by one. Those that it is to delete or
 * hold are pinned meanwhile, so none starts because its predecessor was deleted first. */
#include "base/number.h"
#include "base/pattern.h"
#include "core/alter.h"
#include "core/checks.h"
#include "core/content.h"
#include "core/filters.h"
#include "core/job.h"
#include "core/output.h"
#include "core/preempt_action.h"
#include "core/queue_actions.h"
#include "core/resubmit.h"
#include "core/run.h"
#include "core/verbs.h"
#include "model/difference.h"

#define SELECTIONS_A_STEP 64
#define RUNS_A_STEP 16
#define NOTED_JOBS_A_STEP 16
#define PINNED (RANGE_MAX + 1)

static const struct job_verb *const verbs[VERB_COUNT] = {
    [VERB_DELETE] = &verb_delete,
    [VERB_ALTER] = &verb_alter,
    [VERB_HOLD] = &verb_hold,
    [VERB_RELEASE] = &verb_hold,
    [VERB_SUSPEND_JOB] = &verb_suspend,
    [VERB_RESUME_JOB] = &verb_suspend,
    [VERB_CLEAR_JOB] = &verb_clear_error,
    [VERB_RESCHEDULE_JOB] = &verb_reschedule,
    [VERB_RESUBMIT] = &verb_resubmit,
};

/* What one word of the command line names. */
struct reference {
    char *name;
    struct ranges tasks; /* none if they cannot be read */
    const char *tasks_text;
    uint32_t end;         /* of its jobs among all that are selected */
    bool in_other_states; /* it names a job that -s has left out */
};

struct job_action {
    struct operation operation;
    struct action action;
    bool users_named; /* with -u */
    bool names_all;   /* of those users' jobs, as it has no other targets */
    struct reference *references;
    uint32_t reference_count; /* whose selection has begun */
    struct selector selector;
    struct ids jobs;   /* some with PINNED */
    struct vec chosen; /* under -s: a taskset for each. Deleting one job may change the state of the next */

    /* How far the action has come. */
    uint32_t reference, range, job, found;
    enum { TARGET_NEW, TARGET_BEGINS, TARGET_RUNS } stage;
    struct target target;
    uint32_t running_index;
    struct job_audit audit;
};

static bool may_touch(const struct core *core, const struct job_action *own, const struct job *job)
{
    const struct identity *who = own->operation.caller.who;
    return streq(job_owner(job), who->user) ||
           (own->action.verb == VERB_RESUBMIT ? core_is_manager(core, who) : core_is_operator(core, who));
}

static void select_job(struct core *core, struct job_action *own, struct job *job)
{
    uint32_t verb = own->action.verb;
    bool pins = (verb == VERB_DELETE || verb == VERB_HOLD || (verb == VERB_ALTER && own->action.holds)) &&
                may_touch(core, own, job);
    struct taskset *chosen = own->action.states ? tasks_in_states(core, job, own->action.states) : NULL;
    if (chosen) {
        vec_push(&own->chosen, chosen);
    } else if (own->action.states) {
        own->references[own->reference_count - 1].in_other_states = true;
        return;
    }
    ids_push(&own->jobs, job_id(job) | (pins ? PINNED : 0));
    own->references[own->reference_count - 1].end = own->jobs.count;
    if (pins && job->pins++ == 0)
        job_reconsider(core, job);
}

static void open_reference(struct core *core, struct job_action *own)
{
    const char *text = own->action.targets.items[own->reference_count], *slash = strchr(text, '/');
    struct reference *reference = &own->references[own->reference_count++];
    uint32_t id;
    *reference = (struct reference){ xstrndup(text, strcspn(text, "/")), .tasks_text = slash ? slash + 1 : NULL,
                                     .end = own->jobs.count };
    if (!slash)
        ranges_push(&reference->tasks, ALL_TASKS);
    else if (ranges_parse(slash + 1, RANGE_TASKS, &reference->tasks, &(struct error){ 0 }) < 0)
        return;
    struct job *job = parse_u32(reference->name, &id) ? job_find(core, id) : NULL;
    if (job && (!own->users_named || pattern_match_any(&own->action.users, job_owner(job))))
        select_job(core, own, job);
    else if (!text_is_number(reference->name) && own->action.users.count)
        own->selector = (struct selector){ &own->action.users, reference->name };
}

/* Says whether all are selected. */
static bool select_some(struct core *core, struct job_action *own)
{
    for (int count = 0; count < SELECTIONS_A_STEP; count++) {
        if (!own->selector.name && own->reference_count == own->action.targets.count)
            return true;
        if (!own->selector.name) {
            open_reference(core, own);
            continue;
        }
        const struct job *job = selector_next(core, &own->selector);
        if (job)
            select_job(core, own, job_find(core, job_id(job)));
        else if (own->selector.done)
            selector_clear(&own->selector);
        else
            break;
    }
    return false;
}

static void refuse_stranger(const struct target *target)
{
    const struct identity *who = target_who(target);
    uint32_t id = job_id(target->job), verb = target->action->verb;
    if (verb == VERB_DELETE)
        target_reply(target, 1, REPLY_MAY_NOT_DELETE, "%s%u", who->user, id);
    else if (verb <= VERB_RELEASE)
        target_reply(target, verb == VERB_ALTER ? 1 : QHOLD_NOT_OWNER, REPLY_MAY_NOT_ALTER, "%s%u", who->user, id);
    else if (verb == VERB_RESUBMIT)
        target_reply(target, QRESUB_REFUSED, REPLY_MAY_NOT_RESUBMIT, "%s%s%s", who->user, who->host,
                     job_owner(target->job));
    else
        target_reply(target, 1, REPLY_MAY_NOT_MODIFY, "%s%u", who->user, id);
}

static void report_missing(const struct job_action *own, const char *name)
{
    const struct target *target = &own->target;
    uint32_t verb = own->action.verb, id;
    AUTO(buf_free) struct buf users = { 0 };
    strv_join(&own->action.users, ",", &users);
    bool is_unused_number = text_is_number(name) && !(parse_u32(name, &id) && job_find(target->core, id));
    if (own->names_all && verb == VERB_DELETE)
        target_reply(target, 1, REPLY_NO_JOBS_OF_USERS, "%s", buf_text(&users));
    else if (!is_unused_number && (verb == VERB_DELETE || own->users_named || own->names_all))
        target_reply(target, own->names_all && verb != VERB_ALTER ? QHOLD_NO_JOB : 1, REPLY_NO_SUCH_JOB_OF_USERS,
                     "%s%s", name, buf_text(&users));
    else if (verb == VERB_RESUBMIT)
        target_reply(target, QRESUB_REFUSED, REPLY_NO_JOB_TO_RESUBMIT, "%s", name);
    else if (verb > VERB_RELEASE)
        target_reply(target, 1, REPLY_NO_SUCH_QUEUE_OR_JOB, "%s", name);
    else
        target_reply(target, verb <= VERB_ALTER ? 1 : QHOLD_NO_JOB, REPLY_NO_SUCH_JOB, "%s", name);
}

static bool scatters(const struct target *target)
{
    const struct taskset *tasks = &target->job->tasks;
    AUTO(ranges_free) struct ranges named = { 0 };
    uint64_t count = 0;
    if (target->tasks.step > 1)
        taskset_select(tasks, target->tasks, 0, 0, &named);
    for (const struct range *range = named.items; range < named.items + named.count; range++)
        count += range->step > tasks->step ? range_size(*range) : 1;
    return count > MOST_SCATTERED_TASKS;
}

/* Says why not, if not. */
static bool may_act(const struct job_action *own)
{
    const struct target *target = &own->target;
    struct range tasks = target->tasks;
    uint32_t id = job_id(target->job);
    bool has_any = taskset_first(&target->job->tasks, tasks, 0, 0);
    if (!may_touch(target->core, own, target->job))
        refuse_stranger(target);
    else if (!has_any && tasks.first == tasks.last)
        target_reply(target, 1, REPLY_NO_SUCH_TASK, "%u%u", id, tasks.first);
    else if (!has_any)
        target_reply(target, 1, REPLY_NO_TASKS_IN_RANGE, "%u%u%u%u", id, tasks.first, tasks.last, tasks.step);
    else if (target->chosen && !taskset_first(target->chosen, tasks, 0, 0))
        target_reply(target, 1, REPLY_NONE_IN_STATES, "%s", task_name(target->job, tasks.first).text);
    else if (scatters(target))
        target_reply(target, 1, REPLY_TOO_MANY_SCATTERED_TASKS, "%u%u", MOST_SCATTERED_TASKS, id);
    else
        return true;
    return false;
}

/* Says whether all runs have had their turn. */
static bool act_on_runs(struct core *core, struct job_action *own, uint32_t id)
{
    struct target *target = &own->target;
    for (int count = 0; target->job && own->running_index < target->running.count; count++) {
        struct range *range = &target->running.items[own->running_index];
        if (count == RUNS_A_STEP)
            return false;
        struct run *run = run_of(core, target->job, range->first);
        own->running_index += (range->first += range->step) > range->last;
        if (run)
            verbs[own->action.verb]->each_run(target, run);
        target->job = job_find(core, id);
    }
    return true;
}

/* The history gets whatever a step of qalter has changed in another's job. */
static enum progress alter_and_note(struct target *target)
{
    struct core *core = target->core;
    uint32_t id = job_id(target->job);
    struct content *spec = content_hold(target->job->spec), *environment = content_hold(target->job->environment);
    enum progress progress = verb_alter.begin(target);
    const struct job *job = job_find(core, id);
    if (job && job->spec != spec) {
        AUTO(job_spec_clear) struct job_spec old = { 0 }, new = { 0 };
        AUTO(differences_free) struct vec differences = { 0 };
        bool has_variables = job->environment != environment;
        spec_unpack(spec, has_variables ? environment : NULL, &old);
        spec_unpack(job->spec, has_variables ? job->environment : NULL, &new);
        job_differences(&old, &new, &differences);
        EACH (struct difference, difference, &differences) {
            difference_abridge(difference);
            target_note(
                target, job,
                (struct audit_entry){
                    .action = "altered", .key = difference->key, .old = difference->old, .new = difference->new });
        }
    }
    content_release(core, spec);
    content_release(core, environment);
    return progress;
}

static enum progress act_on_job(struct core *core, struct job_action *own, uint32_t id)
{
    const struct job_verb *verb = verbs[own->action.verb];
    struct target *target = &own->target;
    target->job = job_find(core, id);
    if (own->stage == TARGET_NEW) {
        own->found += target->job != NULL;
        if (!target->job || !may_act(own))
            return STEP_DONE;
        if (verb->each_run && target->job->run_count)
            target_select(target, true, &target->running);
        own->stage = TARGET_BEGINS;
    }
    if (own->stage == TARGET_BEGINS) {
        bool alters_anothers = verb == &verb_alter && target->job && target_is_anothers(target, target->job);
        enum progress progress = alters_anothers ? alter_and_note(target)
                                 : verb->begin   ? verb->begin(target)
                                                 : STEP_DONE;
        target->resumes = true;
        if (progress != STEP_DONE)
            return progress;
        own->stage = TARGET_RUNS;
    }
    if (!act_on_runs(core, own, id))
        return STEP_MORE;
    if (target->job && verb->end)
        verb->end(target);
    const struct job *left = job_find(core, id);
    if (left && own->action.verb != VERB_RESUBMIT)
        emit(core, (struct core_event){ CORE_JOB_CHANGED, .job = left,
                                        .tasks = target->whole ? left->array : target->tasks });
    return STEP_DONE;
}

static void reset_target(struct core *core, struct job_action *own)
{
    ranges_free(&own->target.running);
    if (own->action.verb == VERB_ALTER || own->action.verb == VERB_RESUBMIT)
        admission_free(core, &own->target.admission);
    own->target.resumes = false;
    ranges_free(&own->target.amending.left);
    own->target.amending = (struct amending){ 0 };
    own->stage = TARGET_NEW;
    own->running_index = 0;
}

static void unpin(struct core *core, uint32_t entry)
{
    struct job *job = entry & PINNED ? job_find(core, entry & RANGE_MAX) : NULL;
    if (job && job->pins && --job->pins == 0)
        job_reconsider(core, job);
}

/* Each range of a reference goes through all its jobs. */
static void finish_range(struct core *core, struct job_action *own)
{
    const struct reference *reference = &own->references[own->reference];
    AUTO(ranges_free) struct ranges unread = { 0 };
    struct error err;
    if (reference->tasks.count == 0 && ranges_parse(reference->tasks_text, RANGE_TASKS, &unread, &err) < 0)
        reply_error(core, own->operation.caller, &err);
    else if (own->found == 0 && own->action.states && (own->names_all || reference->in_other_states))
        target_reply(&own->target, 1, REPLY_NONE_IN_STATES, "%s", own->names_all ? "" : reference->name);
    else if (own->found == 0)
        report_missing(own, reference->name);
    own->found = 0;
    if (++own->range < reference->tasks.count) {
        own->job = own->reference ? reference[-1].end : 0;
    } else {
        own->range = 0;
        own->reference++;
    }
}

static enum progress advance(struct core *core, struct job_action *own)
{
    if (!select_some(core, own))
        return STEP_MORE;
    if (own->reference == own->reference_count)
        return STEP_DONE;
    const struct reference *reference = &own->references[own->reference];
    if (own->job == reference->end) {
        finish_range(core, own);
        return STEP_MORE;
    }
    own->target.tasks = reference->tasks.items[own->range];
    own->target.chosen = own->action.states ? own->chosen.items[own->job] : NULL;
    own->target.whole = !reference->tasks_text;
    enum progress progress = act_on_job(core, own, own->jobs.items[own->job] & RANGE_MAX);
    if (progress != STEP_DONE)
        return progress;
    if (own->range + 1 == reference->tasks.count)
        unpin(core, own->jobs.items[own->job]);
    reset_target(core, own);
    own->job++;
    return STEP_MORE;
}

/* An entry of the history is written after each step, so some small jobs share one. */
static enum progress action_step(struct core *core, struct operation *operation)
{
    struct job_action *own = CONTAINER_OF(operation, struct job_action, operation);
    enum progress progress = advance(core, own);
    for (int count = 1; count < NOTED_JOBS_A_STEP && progress == STEP_MORE && own->audit.unsaved.count; count++) {
        const struct job *next =
            own->job < own->jobs.count ? job_find(core, own->jobs.items[own->job] & RANGE_MAX) : NULL;
        if (!next || job_is_array(next) || own->stage != TARGET_NEW)
            break;
        progress = advance(core, own);
    }
    job_audit_save(core, operation->caller.who, &own->audit);
    return progress;
}

static void action_free(struct core *core, struct operation *operation)
{
    struct job_action *own = CONTAINER_OF(operation, struct job_action, operation);
    reset_target(core, own);
    for (uint32_t i = 0; i < own->reference_count; i++) {
        free(own->references[i].name);
        ranges_free(&own->references[i].tasks);
    }
    free(own->references);
    EACH (struct taskset, chosen, &own->chosen) {
        taskset_free(chosen);
        free(chosen);
    }
    vec_free(&own->chosen);
    job_audit_free(&own->audit);
    selector_clear(&own->selector);
    ids_free(&own->jobs);
    action_clear(&own->action);
    free(own);
}

struct operation *core_act(struct core *core, struct caller caller, struct action *action)
{
    if (strv_contains(&action->users, "*") && !core_is_manager(core, caller.who)) {
        reply(core, caller, 1, REPLY_ALL_JOBS_NEED_MANAGER, "%s", caller.who->user);
        return NULL;
    }
    if (action->verb == VERB_PREEMPT) {
        preempt_by_hand(core, caller, action);
        return NULL;
    }
    if (action->verb == VERB_RESUBMIT_FAILED)
        return resubmission_begin(core, caller, action);
    if (action->verb >= VERB_COUNT || !verbs[action->verb])
        return queue_action_begin(core, caller, action);
    struct job_action *own = xmalloc(sizeof *own);
    *own = (struct job_action){
        { action_step, action_free, caller }, *action, action->users.count > 0, action->targets.count == 0
    };
    *action = (struct action){ 0 };
    own->target = (struct target){ core, &own->operation, &own->action, .audit = &own->audit };
    /* An operator's names and patterns reach everybody's jobs, except to delete or to copy them. */
    bool for_all =
        core_is_operator(core, caller.who) && own->action.verb != VERB_DELETE && own->action.verb != VERB_RESUBMIT;
    if (own->names_all)
        strv_push(&own->action.targets, "*");
    if (!own->users_named && (!own->names_all || own->action.states))
        strv_push(&own->action.users, for_all ? "*" : caller.who->user);
    own->references = xcalloc(own->action.targets.count, sizeof *own->references);
    return operation_begin(core, &own->operation);
}
