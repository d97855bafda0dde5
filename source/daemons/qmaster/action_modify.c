/* Holding, suspending, clearing, rescheduling and copying jobs; and the states of queues. */
#include "actions.h"

#include "queue_state.h"
#include "submit.h"

#define QHOLD_NOT_PRIVILEGED 10
#define QRESUB_REFUSED 4
#define MOST_TASK_NOTES 100000

static bool may_change_holds(struct peer *peer, uint32_t holds, bool setting)
{
    const char *lacking = (holds & TASK_HOLD_SYSTEM) && !peer_is_manager(peer)      ? "manager"
                          : (holds & TASK_HOLD_OPERATOR) && !peer_is_operator(peer) ? "operator"
                                                                                    : NULL;
    if (lacking)
        peer_note(peer, QHOLD_NOT_PRIVILEGED, "denied: \"%s\" must be %s to %s %s hold", peer->who.user, lacking,
                  setting ? "set" : "remove", lacking);
    return !lacking;
}

static uint32_t holds_of(const struct action *action)
{
    return action->holds & (TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM);
}

void action_hold(const struct target *target)
{
    struct job *job = target->job;
    uint32_t holds = holds_of(target->action), notes = 0;
    bool setting = target->action->verb == VERB_HOLD;
    AUTO(ranges_free) struct ranges changed = { 0 };
    if (!may_change_holds(target->peer, holds, setting))
        return;
    /* Of an array, the tasks that change are named; a plain job always is. */
    uint32_t telling = job_is_array(job) && !(holds & (holds - 1)) ? holds : 0;
    taskmap_select(&job->tasks, target->tasks, setting ? 0 : telling, setting ? telling : 0, &changed);
    for (const struct range *range = changed.items; range < changed.items + changed.count; range++)
        for (uint32_t task = range->first; task <= range->last && notes++ < MOST_TASK_NOTES; task += range->step)
            peer_note(target->peer, 0, "modified hold of %s", task_label(job, task).text);
    taskmap_change(&job->tasks, target->tasks, setting ? holds : 0, setting ? 0 : holds);
    job_changed(target->peer->master, job);
}

void action_suspend(const struct target *target)
{
    struct peer *peer = target->peer;
    AUTO(vec_free) struct vec runs = target_runs(target);
    bool suspend = target->action->verb == VERB_SUSPEND_JOB;
    const char *state = suspend ? "suspended" : "unsuspended";
    if (runs.count == 0)
        peer_note(peer, 1, "Modify operation can not be applied on job %u in pending/hold state", job_id(target->job));
    EACH (struct run, run, &runs) {
        struct task_label label = task_label(target->job, run->record.task);
        if (run->record.suspended == suspend)
            peer_note(peer, 0, "%s - %s is already %s", peer->who.user, label.text, state);
        else
            peer_note(peer, 0, "%s - %s %s", peer->who.user, state, label.text);
        run->record.suspended = suspend;
        run_changed(peer->master, run);
    }
}

void action_clear_error(const struct target *target)
{
    struct peer *peer = target->peer;
    struct job *job = target->job;
    AUTO(ranges_free) struct ranges failed = { 0 };
    taskmap_select(&job->tasks, target->tasks, TASK_ERROR, 0, &failed);
    if (failed.count == 0)
        peer_note(peer, 0, "Job %u is not in error state", job_id(job));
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
void action_reschedule(const struct target *target)
{
    struct peer *peer = target->peer;
    AUTO(vec_free) struct vec runs = target_runs(target);
    if (runs.count == 0)
        peer_note(peer, 1, "Modify operation can not be applied on job %u in pending/hold state", job_id(target->job));
    EACH (struct run, run, &runs) {
        struct task_label label = task_label(target->job, run->record.task);
        if (!run_may_repeat(run) && !(target->action->force && peer_is_operator(peer))) {
            peer_note(peer, 1, "The %s is not restartable", label.text);
            continue;
        }
        free(run->record.requeued_by);
        run->record.requeued_by = xasprintf("%s@%s", peer->who.user, peer->who.host);
        run_changed(peer->master, run);
        peer_note(peer, 0, "Pushed rescheduling of %s on host %s", label.text, run_instance(run)->node->name);
    }
}

void action_resubmit(const struct target *target)
{
    struct error err;
    if (!target->whole)
        peer_note(target->peer, QRESUB_REFUSED, "job %u can be resubmitted only as a whole", job_id(target->job));
    else if (may_change_holds(target->peer, holds_of(target->action), true) &&
             submit_copy(target->peer, target->job, holds_of(target->action), &err) < 0)
        peer_note(target->peer, QRESUB_REFUSED, "%s", err.text);
}

static void change_queue(struct peer *peer, enum verb verb, struct instance *instance)
{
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
    } else if (((instance->state & changes[verb].bit) != 0) == changes[verb].set) {
        peer_note(peer, 0, "Queue instance \"%s\" is already in the specified state: %s", instance->name,
                  changes[verb].word);
    } else {
        queue_state_set(peer->master, instance, instance->state ^ changes[verb].bit);
        peer_note(peer, 0, "%s@%s changed state of \"%s\" (%s)", peer->who.user, peer->who.host, instance->name,
                  changes[verb].word);
    }
}

void action_on_queues(struct peer *peer, const struct action *action, const char *pattern)
{
    struct master *master = peer->master;
    bool found = false;
    EACH (struct instance, instance, sched_instances(master->sched)) {
        if (catalog_queue_matches(&master->catalog, pattern, instance->values->name, instance->node->name)) {
            change_queue(peer, action->verb, instance);
            found = true;
        }
    }
    if (!found)
        peer_note(peer, 1, "invalid queue \"%s\"", pattern);
    if (action->verb == VERB_SUSPEND_QUEUE || action->verb == VERB_RESUME_QUEUE)
        MAP_EACH (struct run, run, &master->runs)
            run_send_wish(run);
}
