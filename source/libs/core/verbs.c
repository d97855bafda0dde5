#include "core/verbs.h"

#include "core/finish.h"
#include "core/output.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/setbacks.h"

static char *name_caller(const struct target *target)
{
    return xasprintf("%s@%s", target_who(target)->user, target_who(target)->host);
}

static void note(const struct target *target, const struct job *job, const char *action, const char *detail)
{
    target_note(target, job, (struct audit_entry){ .action = (char *)action, .detail = (char *)detail });
}

static enum progress begin_deletion(struct target *target)
{
    struct core *core = target->core;
    const struct qmaster_params *params = &core->catalog.config->qmaster;
    const struct ranges *running = &target->running;
    bool all_in_deletion = true;
    target->force = target->action->force && (core_is_operator(core, target_who(target)) || params->enable_forced_qdel);
    for (const struct range *range = running->items; range < running->items + running->count; range++) {
        for (uint32_t task = range->first; task <= range->last; task += range->step) {
            const struct run *run = run_of(core, target->job, task);
            target->force |= params->forced_qdel_if_unknown && (instance_state(run_instance(run)) & INSTANCE_UNKNOWN);
            all_in_deletion &= run->record.deleted_by != NULL;
        }
    }
    if (running->count && all_in_deletion && !target->force) {
        target_reply(target, 0, REPLY_ALREADY_IN_DELETION, "%u", job_id(target->job));
    } else if (running->count && target->job->mails_on_abort) {
        AUTO(freep) char *by = name_caller(target), *reason = xasprintf("deleted by %s", by);
        emit(core, (struct core_event){ CORE_JOB_ABORTED, .job = target->job, .text = reason });
    }
    return STEP_DONE;
}

/* A host that is down kills a run that was forced when it comes back, and hears that we do not know it. */
static void delete_run(const struct target *target, struct run *run)
{
    const struct identity *who = target_who(target);
    AUTO(freep) char *by = name_caller(target);
    if (target->force)
        target_reply(target, 0, REPLY_DELETION_FORCED, "%s%s", who->user, task_name(run->job, run->record.task).text);
    else if (!run->record.deleted_by)
        target_reply(target, 0, REPLY_DELETION_REGISTERED, "%s%s", who->user,
                     task_name(run->job, run->record.task).text);
    if (!run->record.deleted_by)
        emit(target->core, (struct core_event){ CORE_RUN_DELETED, .run = run, .who = who });
    if (target->force || !run->record.deleted_by)
        note(target, run->job, "deleted", target->force ? "forced" : NULL);
    run_mark_deleted(target->core, run, by, false);
    if (target->force)
        run_abandon(target->core, run, FAILED_AFTER_JOB, NULL);
}

static void delete_waiting(const struct target *target)
{
    struct job *job = target->job;
    const struct identity *who = target_who(target);
    AUTO(ranges_free) struct ranges waiting = { 0 };
    target_select(target, false, &waiting);
    if (waiting.count == 0)
        return;
    if ((target->whole && !target->chosen) || !job_is_array(job))
        target_reply(target, 0, REPLY_JOB_DELETED, "%s%u", who->user, job_id(job));
    else if (waiting.count == 1 && range_size(waiting.items[0]) == 1)
        target_reply(target, 0, REPLY_TASK_DELETED, "%s%s", who->user, task_name(job, waiting.items[0].first).text);
    else
        target_reply_tasks(target, REPLY_TASKS_DELETED, &waiting);
    AUTO(freep) char *reason = xasprintf("deleted by %s@%s", who->user, who->host);
    note(target, job, "deleted", target->force ? "forced" : NULL);
    tasks_delete_waiting(target->core, job, &waiting, who, reason);
    job_settle(target->core, job);
}

const struct job_verb verb_delete = { begin_deletion, delete_run, delete_waiting };

bool holds_may_change(const struct target *target, uint32_t holds, bool setting)
{
    const struct identity *who = target_who(target);
    const char *lacking = (holds & TASK_HOLD_SYSTEM) && !core_is_manager(target->core, who)      ? "manager"
                          : (holds & TASK_HOLD_OPERATOR) && !core_is_operator(target->core, who) ? "operator"
                                                                                                 : NULL;
    uint32_t code = setting ? REPLY_MAY_NOT_SET_HOLD : REPLY_MAY_NOT_REMOVE_HOLD;
    if (lacking)
        target_reply(target, target->action->verb == VERB_ALTER ? 1 : QHOLD_NOT_PRIVILEGED, code, "%s%s", who->user,
                     lacking);
    return !lacking;
}

static void note_holds(const struct target *target, uint32_t holds, bool setting)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } names[] = { { TASK_HOLD_USER, "user" }, { TASK_HOLD_OPERATOR, "operator" }, { TASK_HOLD_SYSTEM, "system" } };
    AUTO(buf_free) struct buf changed = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        uint32_t bit = holds & names[i].bit;
        if (bit && taskset_first(&target->job->tasks, target->tasks, setting ? 0 : bit, setting ? bit : 0))
            buf_printf(&changed, "%s%s", changed.size ? "," : "", names[i].name);
    }
    if (changed.size)
        note(target, target->job, setting ? "held" : "released", changed.data);
}

void holds_change(const struct target *target, uint32_t set, uint32_t clear)
{
    struct job *job = target->job;
    struct task_change change = { .set = set & TASK_HOLDS_OF_PEOPLE, .clear = clear & TASK_HOLDS_OF_PEOPLE };
    AUTO(ranges_free) struct ranges changed = { 0 };
    taskset_select_changing(&job->tasks, target->tasks, change, &changed);
    target_reply_tasks(target, job_is_array(job) ? REPLY_HOLD_OF_TASKS_MODIFIED : REPLY_HOLD_MODIFIED, &changed);
    if (changed.count && target_is_anothers(target, job)) {
        note_holds(target, change.set, true);
        note_holds(target, change.clear & ~change.set, false);
    }
    tasks_hold(target->core, job, target->tasks, change.set, change.clear);
    job_settle(target->core, job);
}

static void hold(const struct target *target)
{
    uint32_t holds = target->action->holds;
    bool setting = target->action->verb == VERB_HOLD;
    if (holds_may_change(target, holds, setting))
        holds_change(target, setting ? holds : 0, setting ? 0 : holds);
}

const struct job_verb verb_hold = { .end = hold };

static enum progress refuse_if_waiting(struct target *target)
{
    const struct job *job = target->job;
    if (target->running.count)
        return STEP_DONE;
    if (target->whole && job_is_array(job))
        target_reply(target, 0, REPLY_JOB_NOT_RUNNING, "%u", job_id(job));
    else
        target_reply(target, 0, REPLY_TASK_NOT_RUNNING, "%u%u", job_id(job),
                     taskset_first(&job->tasks, target->tasks, 0, 0));
    return STEP_DONE;
}

static void suspend_run(const struct target *target, struct run *run)
{
    /* For resuming, and for suspending. */
    static const struct {
        uint32_t done, already, forced, forced_anyway;
    } codes[] = {
        { REPLY_RESUMED, REPLY_ALREADY_RESUMED, REPLY_RESUMPTION_FORCED, REPLY_RESUMPTION_FORCED_ANYWAY },
        { REPLY_SUSPENDED, REPLY_ALREADY_SUSPENDED, REPLY_SUSPENSION_FORCED, REPLY_SUSPENSION_FORCED_ANYWAY },
    };
    const struct identity *who = target_who(target);
    bool suspend = target->action->verb == VERB_SUSPEND_JOB, already = run->record.suspended == suspend;
    uint32_t code = already ? codes[suspend].already : codes[suspend].done;
    if (target->action->force)
        code = already || (instance_state(run_instance(run)) & INSTANCE_UNKNOWN) ? codes[suspend].forced_anyway
                                                                                 : codes[suspend].forced;
    target_reply(target, 0, code, "%s%s%s", who->user, who->host, task_name(run->job, run->record.task).text);
    if (!suspend && run->record.lent)
        target_reply(target, 0, REPLY_STAYS_PREEMPTED, "%s", task_name(run->job, run->record.task).text);
    if (!already)
        note(target, run->job, suspend ? "suspended" : "resumed", NULL);
    run->record.suspended = suspend;
    sched_set_stopped(target->core->sched, run->allocation, suspend);
    emit(target->core, (struct core_event){ CORE_RUN_SUSPENDED, .run = run, .who = who });
    run_changed(target->core, run);
}

const struct job_verb verb_suspend = { refuse_if_waiting, suspend_run };

static enum progress clear_errors(struct target *target)
{
    struct job *job = target->job;
    AUTO(ranges_free) struct ranges failed = { 0 };
    taskset_select(&job->tasks, target->tasks, TASK_ERROR, 0, &failed);
    if (failed.count == 0)
        return refuse_if_waiting(target);
    ranges_free(&target->running);
    note(target, job, "cleared", NULL);
    target_reply_tasks(target, job_is_array(job) ? REPLY_ERRORS_OF_TASKS_CLEARED : REPLY_ERROR_CLEARED, &failed);
    for (uint32_t i = 0; i < failed.count; i++)
        setbacks_drop(target->core, job, failed.items[i]);
    if (job->extras)
        refusals_free(job->extras);
    tasks_apply(target->core, job, target->tasks, TASK_IS_CLEARED);
    job_settle(target->core, job);
    return STEP_DONE;
}

static void note_no_error(const struct target *target, struct run *run)
{
    target_reply(target, 0, REPLY_NOT_IN_ERROR, "%s", task_name(run->job, run->record.task).text);
}

const struct job_verb verb_clear_error = { clear_errors, note_no_error };

/* The task goes back in line only when its host reports the run dead, so two copies never overlap. */
void run_reschedule(const struct target *target, struct run *run)
{
    struct core *core = target->core;
    struct task_name name = task_name(run->job, run->record.task);
    bool force = target->action->force && core_is_operator(core, target_who(target));
    if (run->job->interactive || (!force && !run_may_repeat(core, run))) {
        target_reply(target, 1, REPLY_NOT_RESTARTABLE, "%s", name.text);
        return;
    }
    note(target, run->job, "rescheduled", force ? "forced" : NULL);
    free(run->record.requeued_by);
    run->record.requeued_by = name_caller(target);
    run_changed(core, run);
    target_reply(target, 0, force ? REPLY_RESCHEDULING_FORCED : REPLY_RESCHEDULING_PUSHED, "%s%s", name.text,
                 run->host->name);
    if (force && !run->host->link) /* the operator vouches that it is dead */
        run_abandon(core, run, FAILED_RESCHEDULED, NULL);
}

const struct job_verb verb_reschedule = { refuse_if_waiting, run_reschedule };

static int check_resubmission(const struct target *target, struct error *err)
{
    const char *host = target_who(target)->host;
    if (!core_is_submit_host(target->core, host))
        return error_refuse(err, REPLY_NO_SUBMIT_HOST, "%s", host);
    if (target->job->interactive)
        return error_refuse(err, REPLY_INTERACTIVE_COPY, "%u", job_id(target->job));
    return 0;
}

static enum progress resubmit(struct target *target)
{
    struct admission *admission = &target->admission;
    const struct job_spec *spec = &admission->spec;
    uint32_t holds = target->action->holds & TASK_HOLDS_OF_PEOPLE;
    struct error err;
    int rc = 0;
    if (!target->whole) {
        target_reply(target, QRESUB_REFUSED, REPLY_ONLY_FOR_JOBS, "");
        return STEP_DONE;
    }
    if (!target->resumes && !holds_may_change(target, holds, true))
        return STEP_DONE;
    if (!target->resumes && (rc = check_resubmission(target, &err)) == 0) {
        spec_unpack(target->job->spec, target->job->environment, &admission->spec);
        admission_copy(admission, job_id(target->job), target->job->script, holds);
    }
    if (rc < 0 || (rc = admission_step(target->core, target->operation, admission, &err)) < 0) {
        err.exit_status = QRESUB_REFUSED;
        reply_error(target->core, target->operation->caller, &err);
        return STEP_DONE;
    }
    const struct job *copy = rc == STEP_DONE ? job_find(target->core, admission->id) : NULL;
    if (copy && target->job) {
        AUTO(freep) char *detail = xasprintf("as %u", admission->id);
        note(target, target->job, "resubmitted", detail);
    }
    if (copy && job_is_array(copy))
        target_reply(target, 0, REPLY_ARRAY_SUBMITTED, "%u%u%u%u%s", admission->id, copy->array.first, copy->array.last,
                     copy->array.step, spec->name);
    else if (copy)
        target_reply(target, 0, REPLY_JOB_SUBMITTED, "%u%s", admission->id, spec->name);
    return (enum progress)rc;
}

const struct job_verb verb_resubmit = { resubmit };
