#include "core/queue_actions.h"

#include "core/audit.h"
#include "core/closures.h"
#include "core/output.h"
#include "core/power.h"
#include "core/queues.h"
#include "core/reboots.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/verbs.h"

struct queue_action {
    struct operation operation;
    struct action action;
    uint32_t next_pattern;
    struct buf runs; /* the ids of those on the last pattern's instances */
    size_t next_run;
};

static const struct {
    uint32_t bit;
    bool set;
    const char *state;
} changes[VERB_COUNT] = {
    [VERB_DISABLE_QUEUE] = { INSTANCE_DISABLED, true, "disabled" },
    [VERB_ENABLE_QUEUE] = { INSTANCE_DISABLED, false, "enabled" },
    [VERB_SUSPEND_QUEUE] = { INSTANCE_SUSPENDED, true, "suspended" },
    [VERB_RESUME_QUEUE] = { INSTANCE_SUSPENDED, false, "unsuspended" },
    [VERB_CLEAR_QUEUE] = { INSTANCE_ERROR, false, "no error" },
};

static void list_runs(struct queue_action *own, const struct instance *instance)
{
    EACH (struct allocation, allocation, node_allocations(instance_node(instance)))
        if (allocation->shares[0].instance == instance)
            buf_append(&own->runs, &((const struct run *)allocation->owner)->record.id, sizeof(uint64_t));
}

/* qmod -e undoes only what a person has done. */
static void tell_why_closed(struct core *core, struct caller caller, const struct instance *instance)
{
    AUTO(closures_free) struct vec closures = { 0 };
    core_list_host_closures(core, node_name(instance_node(instance)), &closures);
    EACH (struct closure, closure, &closures) {
        uint32_t kind = closure->kind;
        if (kind != CLOSURE_UNKNOWN && kind != CLOSURE_REBOOT_PLANNED)
            reply(core, caller, 0,
                  kind >= CLOSURE_POWERING_OFF     ? REPLY_STAYS_OFF
                  : kind >= CLOSURE_REBOOT_PENDING ? REPLY_STAYS_FOR_REBOOT
                                                   : REPLY_STAYS_SICK,
                  "%s%s", instance_name(instance), text_or(closure->reason, ""));
    }
}

static bool has_disabled_queue(const struct core *core, const struct node *node)
{
    EACH (struct instance, instance, node_instances(node))
        if (queue_own_state(core, instance) & INSTANCE_DISABLED)
            return true;
    return false;
}

static void end_drain(struct core *core, struct host_state *state)
{
    if (!state->record.drain.author)
        return;
    closure_clear(&state->record.drain);
    state->record.drain = (struct closure){ 0 };
    closure_save(core, state);
}

static void begin_drain(struct core *core, const struct queue_action *own, struct host_state *state)
{
    const struct identity *who = own->operation.caller.who;
    struct closure *drain = &state->record.drain;
    if (own->action.reason || (drain->until_usec && drain->until_usec <= core->now_usec)) {
        free(drain->reason);
        drain->reason = closure_tidy_reason(own->action.reason);
    }
    free(drain->author);
    drain->author = xasprintf("%s@%s", who->user, who->host);
    drain->since_usec = core->now_usec;
    drain->until_usec = own->action.until_usec;
    closure_save(core, state);
}

static void change_state(struct core *core, struct caller caller, const struct action *action,
                         struct instance *instance)
{
    const struct identity *who = caller.who;
    uint32_t verb = action->verb, bit = changes[verb].bit, own = queue_own_state(core, instance);
    struct host_state *state = host_state(core_host(core, node_name(instance_node(instance))));
    bool disables = verb == VERB_DISABLE_QUEUE,
         is_news =
             ((own & bit) != 0) != changes[verb].set || (disables && queue_disabling_is_news(core, instance, action)),
         stays_closed = verb == VERB_ENABLE_QUEUE && state->is_closed,
         is_retried = (verb == VERB_ENABLE_QUEUE || verb == VERB_CLEAR_QUEUE) && power_retry(core, state);
    const struct queue_state *record = map_get(&core->queue_states, instance_name(instance));
    uint64_t dropped_usec = disables && record && !action->until_usec ? record->until_usec : 0;
    if (is_news && disables)
        queue_disable(core, instance, who, action);
    else if (is_news)
        queue_state_change(core, instance, bit, changes[verb].set, who, NULL);
    if (verb == VERB_ENABLE_QUEUE && !has_disabled_queue(core, instance_node(instance)))
        end_drain(core, state);
    if (is_news || action->force)
        reply(core, caller, 0, action->force ? REPLY_QUEUE_STATE_FORCED : REPLY_QUEUE_STATE_CHANGED, "%s%s%s%s",
              who->user, who->host, instance_name(instance), changes[verb].state);
    else if (!stays_closed && !is_retried)
        reply(core, caller, 0, REPLY_QUEUE_ALREADY_IN_STATE, "%s%s", instance_name(instance), changes[verb].state);
    if (dropped_usec)
        reply(core, caller, 0, REPLY_UNTIL_DROPPED, "%s%lu", instance_name(instance), dropped_usec / USEC_PER_SEC);
    if (is_retried)
        reply(core, caller, 0, REPLY_POWER_RETRIED, "%s", state->host.name);
    else if (stays_closed)
        tell_why_closed(core, caller, instance);
}

static void act_on_instance(struct core *core, struct queue_action *own, struct instance *instance)
{
    struct caller caller = own->operation.caller;
    const struct identity *who = caller.who;
    uint32_t verb = own->action.verb;
    if (!core_is_operator(core, who) && !strv_contains(&instance_values(instance)->owners, who->user)) {
        reply(core, caller, 1, REPLY_MAY_NOT_MODIFY_QUEUE, "%s%s", who->user, instance_name(instance));
    } else if (changes[verb].bit) {
        change_state(core, caller, &own->action, instance);
    } else {
        list_runs(own, instance);
        audit_note(core, who, "queue", instance_name(instance), verb == VERB_CLEAN_QUEUE ? "purged" : "rescheduled",
                   NULL);
        if (verb == VERB_CLEAN_QUEUE)
            reply(core, caller, 0, REPLY_QUEUE_PURGED, "%s%s%s", who->user, who->host, instance_name(instance));
    }
}

/* For a word that names no queue. Says whether it names a host that has one. A host that an operator disables is so
 * for its later queues too. */
static bool act_on_hosts(struct core *core, struct queue_action *own, const char *pattern)
{
    uint32_t verb = own->action.verb;
    bool found = false, is_operator = core_is_operator(core, own->operation.caller.who);
    if (verb != VERB_DISABLE_QUEUE && verb != VERB_ENABLE_QUEUE && verb != VERB_CLEAR_QUEUE)
        return false;
    EACH (struct instance, instance, sched_instances(core->sched)) {
        const char *name = node_name(instance_node(instance));
        if (!catalog_host_matches(&core->catalog, pattern, name) &&
            !(*pattern == '@' && catalog_host_matches(&core->catalog, pattern + 1, name)))
            continue;
        act_on_instance(core, own, instance);
        if (is_operator && verb == VERB_DISABLE_QUEUE)
            begin_drain(core, own, host_state(core_host(core, name)));
        found = true;
    }
    return found;
}

static void act_on_run(struct core *core, struct queue_action *own, struct run *run)
{
    const struct identity *who = own->operation.caller.who;
    if (own->action.verb == VERB_RESCHEDULE_QUEUE) {
        run_reschedule(&(struct target){ core, &own->operation, &own->action }, run);
        return;
    }
    target_note(&(struct target){ core, &own->operation, &own->action }, run->job,
                (struct audit_entry){ .action = "deleted", .detail = "forced" });
    free(run->record.deleted_by);
    run->record.deleted_by = xasprintf("%s@%s", who->user, who->host);
    run_abandon(core, run, FAILED_AFTER_JOB, NULL);
}

static enum progress queue_action_step(struct core *core, struct operation *operation)
{
    struct queue_action *own = CONTAINER_OF(operation, struct queue_action, operation);
    if (own->next_run < own->runs.size / sizeof(uint64_t)) {
        struct run *run = run_find(core, ((uint64_t *)own->runs.data)[own->next_run++]);
        if (run)
            act_on_run(core, own, run);
        return STEP_MORE;
    }
    if (own->next_pattern == own->action.targets.count)
        return STEP_DONE;
    const char *pattern = own->action.targets.items[own->next_pattern++];
    bool found = false;
    EACH (struct instance, instance, sched_instances(core->sched)) {
        if (instance_matches(instance, &core->catalog, pattern)) {
            act_on_instance(core, own, instance);
            found = true;
        }
    }
    if (!found && !act_on_hosts(core, own, pattern))
        reply(core, operation->caller, 1, REPLY_NO_SUCH_QUEUE, "%s", pattern);
    return STEP_MORE;
}

static void queue_action_free(UNUSED struct core *core, struct operation *operation)
{
    struct queue_action *own = CONTAINER_OF(operation, struct queue_action, operation);
    action_clear(&own->action);
    buf_free(&own->runs);
    free(own);
}

struct operation *queue_action_begin(struct core *core, struct caller caller, struct action *action)
{
    uint32_t verb = action->verb;
    bool of_hosts = verb == VERB_REBOOT || verb == VERB_CANCEL_REBOOT;
    bool for_managers = of_hosts || verb == VERB_CLEAN_QUEUE;
    if (verb > VERB_RESCHEDULE_QUEUE && !for_managers) {
        reply(core, caller, 1, REPLY_UNKNOWN_ACTION, "%u", verb);
    } else if (for_managers && !core_is_manager(core, caller.who)) {
        reply(core, caller, 1, REPLY_NEEDS_ROLE, "%s%s", caller.who->user, "manager");
    } else if (!core_is_admin_host(core, caller.who->host)) {
        reply(core, caller, 1, REPLY_NO_ADMIN_HOST, "%s", caller.who->host);
    } else if (action->reason && strlen(action->reason) > CLOSURE_MOST_BYTES) {
        reply(core, caller, 1, REPLY_REASON_TOO_LONG, "%u", CLOSURE_MOST_BYTES);
    } else if (action->until_usec && action->until_usec <= core->now_usec) {
        reply(core, caller, 1, REPLY_UNTIL_IN_PAST, "%lu", action->until_usec / USEC_PER_SEC);
    } else if (of_hosts) {
        return reboot_action_begin(core, caller, action);
    } else {
        struct queue_action *own = xmalloc(sizeof *own);
        *own = (struct queue_action){ { queue_action_step, queue_action_free, caller }, *action };
        *action = (struct action){ 0 };
        return operation_begin(core, &own->operation);
    }
    return NULL;
}
