/* Holding, suspending, clearing, rescheduling and copying jobs; and the states of queues. */
#include "actions.h"

#include "queue_state.h"
#include "reporting.h"
#include "submit.h"

#define QHOLD_NOT_PRIVILEGED 10
#define QRESUB_REFUSED 4
#define MOST_TASK_NOTES 100000

bool holds_may_change(const struct target *target, uint32_t holds, bool setting)
{
    struct peer *peer = target->peer;
    const char *lacking = (holds & TASK_HOLD_SYSTEM) && !peer_is_manager(peer)      ? "manager"
                          : (holds & TASK_HOLD_OPERATOR) && !peer_is_operator(peer) ? "operator"
                                                                                    : NULL;
    if (lacking)
        peer_note(peer, target->action->verb == VERB_ALTER ? 1 : QHOLD_NOT_PRIVILEGED,
                  "denied: \"%s\" must be %s to %s %s hold", peer->who.user, lacking, setting ? "set" : "remove",
                  lacking);
    return !lacking;
}

static uint32_t holds_of(const struct action *action)
{
    return action->holds & (TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM);
}

void holds_change(const struct target *target, uint32_t set, uint32_t clear)
{
    struct job *job = target->job;
    uint32_t allowed = TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM, notes = 0;
    AUTO(ranges_free) struct ranges changed = { 0 };
    taskmap_select_changing(&job->tasks, target->tasks, set & allowed, clear & allowed, &changed);
    for (const struct range *range = changed.items; range < changed.items + changed.count; range++)
        for (uint32_t task = range->first; task <= range->last && notes++ < MOST_TASK_NOTES; task += range->step)
            peer_note(target->peer, 0, "modified hold of %s", task_label(job, task).text);
    taskmap_change(&job->tasks, target->tasks, set & allowed, clear & allowed);
    job_changed(target->peer->master, job);
}

void action_hold(const struct target *target)
{
    uint32_t holds = holds_of(target->action);
    bool setting = target->action->verb == VERB_HOLD;
    if (holds_may_change(target, holds, setting))
        holds_change(target, setting ? holds : 0, setting ? 0 : holds);
}

static void note_pending(const struct target *target)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    taskmap_select(&target->job->tasks, target->tasks, 0, 0, &tasks);
    if (target->whole && job_is_array(target->job))
        peer_note(target->peer, 0, "Modify operation can not be applied on job %u in pending/hold state",
                  job_id(target->job));
    else if (tasks.count)
        peer_note(target->peer, 0, "Modify operation can not be applied on job-array task %u.%u in pending/hold state",
                  job_id(target->job), tasks.items[0].first);
}

void action_suspend(const struct target *target)
{
    struct peer *peer = target->peer;
    AUTO(vec_free) struct vec runs = target_runs(target);
    bool suspend = target->action->verb == VERB_SUSPEND_JOB;
    const char *state = suspend ? "suspended" : "unsuspended";
    if (runs.count == 0)
        note_pending(target);
    EACH (struct run, run, &runs) {
        struct task_label label = task_label(target->job, run->record.task);
        if (target->action->force &&
            (run->record.suspended == suspend || (run_instance(run)->state & INSTANCE_UNKNOWN)))
            peer_note(peer, 0, "%s - forced %s of %s", peer->who.user, suspend ? "suspension" : "enabling", label.text);
        else if (target->action->force)
            peer_note(peer, 0, "%s@%s forced %s of %s", peer->who.user, peer->who.host,
                      suspend ? "suspension" : "unsuspension", label.text);
        else if (run->record.suspended == suspend)
            peer_note(peer, 0, "%s - %s is already %s", peer->who.user, label.text, state);
        else
            peer_note(peer, 0, "%s - %s %s", peer->who.user, state, label.text);
        run->record.suspended = suspend;
        report_job_event(peer->master, target->job, run->record.task, state, "r", peer->who.user, peer->who.host, "");
        run_changed(peer->master, run);
    }
}

void action_clear_error(const struct target *target)
{
    struct peer *peer = target->peer;
    struct job *job = target->job;
    AUTO(ranges_free) struct ranges failed = { 0 };
    taskmap_select(&job->tasks, target->tasks, TASK_ERROR, 0, &failed);
    if (failed.count == 0) {
        AUTO(vec_free) struct vec runs = target_runs(target);
        EACH (struct run, run, &runs)
            peer_note(peer, 0, "J%s is not in error state", task_label(job, run->record.task).text + 1);
        if (runs.count == 0)
            note_pending(target);
        return;
    }
    for (const struct range *range = failed.items; range < failed.items + failed.count; range++) {
        for (uint32_t task = range->first; task <= range->last; task += range->step) {
            peer_note(peer, 0, "%s@%s cleared error state of %s", peer->who.user, peer->who.host,
                      task_label(job, task).text);
            job_clear_error(job, task);
        }
    }
    taskmap_change(&job->tasks, target->tasks, 0, TASK_ERROR);
    job_changed(peer->master, job);
}

/* The task goes back in line only when its host reports the run dead, so two copies never overlap. */
static void reschedule(struct peer *peer, struct run *run, bool force)
{
    struct task_label label = task_label(run->job, run->record.task);
    force &= peer_is_operator(peer);
    if (run->job->interactive || (!run_may_repeat(run) && !force)) {
        peer_note(peer, 1, "The %s is not restartable", label.text);
        return;
    }
    free(run->record.requeued_by);
    run->record.requeued_by = xasprintf("%s@%s", peer->who.user, peer->who.host);
    run_changed(peer->master, run);
    peer_note(peer, 0, "%s rescheduling of %s on host %s", force ? "Forced" : "Pushed", label.text, run->execd->host);
    if (force && !run->execd->peer) /* the operator vouches that it is dead */
        run_abandon(peer->master, run, FAILED_RESCHEDULED, NULL);
}

void action_reschedule(const struct target *target)
{
    AUTO(vec_free) struct vec runs = target_runs(target);
    if (runs.count == 0)
        note_pending(target);
    EACH (struct run, run, &runs)
        reschedule(target->peer, run, target->action->force);
}

void action_resubmit(const struct target *target)
{
    struct error err;
    if (!target->whole)
        peer_note(target->peer, QRESUB_REFUSED, "denied: the selected option works only on jobs and not on tasks");
    else if (holds_may_change(target, holds_of(target->action), true) &&
             submit_copy(target->peer, target->job, holds_of(target->action), &err) < 0)
        peer_note(target->peer, QRESUB_REFUSED, "%s", err.text);
}

static void change_queue(struct peer *peer, const struct action *action, struct instance *instance,
                         struct vec *to_reschedule)
{
    enum verb verb = action->verb;
    static const struct {
        uint32_t bit;
        bool set;
        const char *word;
    } changes[VERB_COUNT] = {
        [VERB_DISABLE_QUEUE] = { INSTANCE_DISABLED, true, "disabled" },
        [VERB_ENABLE_QUEUE] = { INSTANCE_DISABLED, false, "enabled" },
        [VERB_SUSPEND_QUEUE] = { INSTANCE_SUSPENDED, true, "suspended" },
        [VERB_RESUME_QUEUE] = { INSTANCE_SUSPENDED, false, "unsuspended" },
        [VERB_CLEAR_QUEUE] = { INSTANCE_ERROR, false, "no error" },
    };
    if (!peer_is_operator(peer) && !strv_contains(&instance->values->owners, peer->who.user)) {
        peer_note(peer, 1, "%s - you have no permission to modify queue \"%s\"", peer->who.user, instance->name);
    } else if (verb == VERB_RESCHEDULE_QUEUE) {
        EACH (struct allocation, allocation, &instance->node->allocations)
            if (allocation->shares[0].instance == instance)
                vec_push(to_reschedule, allocation->owner);
    } else if (((instance->state & changes[verb].bit) != 0) == changes[verb].set && !action->force) {
        peer_note(peer, 0, "Queue instance \"%s\" is already in the specified state: %s", instance->name,
                  changes[verb].word);
    } else {
        queue_state_set(peer->master, instance,
                        changes[verb].set ? instance->state | changes[verb].bit : instance->state & ~changes[verb].bit);
        peer_note(peer, 0, "%s@%s %s of \"%s\" (%s)", peer->who.user, peer->who.host,
                  action->force ? "forced state change" : "changed state", instance->name, changes[verb].word);
    }
}

void action_on_queues(struct peer *peer, const struct action *action, const char *pattern)
{
    struct master *master = peer->master;
    bool found = false;
    AUTO(vec_free) struct vec runs = { 0 };
    EACH (struct instance, instance, sched_instances(master->sched)) {
        if (catalog_queue_matches(&master->catalog, pattern, instance->values->name, instance->node->name)) {
            change_queue(peer, action, instance, &runs);
            found = true;
        }
    }
    if (!found)
        peer_note(peer, 1, "invalid queue \"%s\"", pattern);
    EACH (struct run, run, &runs)
        reschedule(peer, run, action->force);
}
