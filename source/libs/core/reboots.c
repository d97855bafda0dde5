#include "core/reboots.h"

#include "core/closures.h"
#include "core/operation.h"
#include "core/output.h"

static void forget(struct reboot *reboot)
{
    free(reboot->reason);
    free(reboot->author);
    free(reboot->failure);
    free(reboot->incarnation);
    *reboot = (struct reboot){ 0 };
}

static void enter(struct core *core, struct host_state *state, enum reboot_stage stage)
{
    state->record.reboot.stage = stage;
    state->record.reboot.since_usec = core->now_usec;
    state->reboot_usec = core->uptime_usec;
}

/* ---- Requests */

struct reboot_action {
    struct operation operation;
    struct action action;
    uint64_t id;
    uint32_t next_pattern;
    struct map seen;
};

static void request(struct core *core, const struct reboot_action *own, struct host_state *state)
{
    struct caller caller = own->operation.caller;
    struct reboot *reboot = &state->record.reboot;
    const char *name = state->host.name;
    if (!core_host_config(core, &state->host)->execd.reboot_program) {
        reply(core, caller, 1, REPLY_NO_REBOOT_PROGRAM, "%s", name);
    } else if (state->is_outdated) {
        reply(core, caller, 1, REPLY_REBOOT_TOO_OLD, "%s", name);
    } else if (state->record.power.stage != POWER_ON) {
        reply(core, caller, 0, REPLY_REBOOT_NEEDLESS, "%s", name);
    } else if (reboot->stage == REBOOT_ISSUED) {
        reply(core, caller, 0, REPLY_REBOOT_UNDER_WAY, "%s", name);
    } else {
        forget(reboot);
        *reboot = (struct reboot){ .id = own->id,
                                   .most = own->action.most,
                                   .rolling = own->action.rolling,
                                   .reason = closure_tidy_reason(own->action.reason),
                                   .author = xasprintf("%s@%s", caller.who->user, caller.who->host) };
        enter(core, state, reboot->rolling ? REBOOT_PLANNED : REBOOT_PENDING);
        closure_change(core, state, caller.who, "asked to reboot", reboot->reason);
        reply(core, caller, 0, REPLY_REBOOT_REQUESTED, "%s%s%s", caller.who->user, caller.who->host, name);
    }
}

/* A host that has been told may go down at any moment, and take new jobs with it. */
static void cancel(struct core *core, const struct reboot_action *own, struct host_state *state)
{
    struct caller caller = own->operation.caller;
    struct reboot *reboot = &state->record.reboot;
    if (reboot->stage == REBOOT_NONE) {
        reply(core, caller, 0, REPLY_NO_REBOOT_TO_CANCEL, "%s", state->host.name);
    } else if (reboot->stage == REBOOT_ISSUED && !reboot->returned && !own->action.force) {
        reply(core, caller, 1, REPLY_REBOOT_TOO_LATE, "%s", state->host.name);
    } else {
        forget(reboot);
        closure_change(core, state, caller.who, "cancelled the reboot of", NULL);
        reply(core, caller, 0, REPLY_REBOOT_CANCELLED, "%s%s%s", caller.who->user, caller.who->host, state->host.name);
    }
}

/* Says whether it is an execution host. */
static bool act_on(struct core *core, struct reboot_action *own, struct host_state *state, bool by_name)
{
    if (!catalog_find(&core->catalog, KIND_HOST, state->host.name))
        return false;
    if (map_put(&own->seen, state->host.name, state))
        return true;
    if (own->action.verb == VERB_REBOOT)
        request(core, own, state);
    else if (state->record.reboot.stage || by_name)
        cancel(core, own, state);
    return true;
}

static enum progress action_step(struct core *core, struct operation *operation)
{
    struct reboot_action *own = CONTAINER_OF(operation, struct reboot_action, operation);
    if (own->next_pattern == own->action.targets.count)
        return STEP_DONE;
    const char *pattern = own->action.targets.items[own->next_pattern++];
    const struct exec_host *named = core_find_host(core, pattern);
    bool found = named && act_on(core, own, host_state(named), true);
    if (!named)
        EACH (struct host_state, state, &core->host_list)
            found |= catalog_host_matches(&core->catalog, pattern, state->host.name) && act_on(core, own, state, false);
    if (!found)
        reply(core, operation->caller, 1, REPLY_NO_EXECUTION_HOST, "%s", pattern);
    return STEP_MORE;
}

static void action_free(struct core *core, struct operation *operation)
{
    struct reboot_action *own = CONTAINER_OF(operation, struct reboot_action, operation);
    core->reboot_actions--;
    action_clear(&own->action);
    map_free(&own->seen);
    free(own);
}

struct operation *reboot_action_begin(struct core *core, struct caller caller, struct action *action)
{
    struct reboot_action *own = xmalloc(sizeof *own);
    core->last_reboot = MAX(core->last_reboot + 1, core->now_usec);
    core->reboot_actions++;
    *own = (struct reboot_action){ { action_step, action_free, caller }, *action, core->last_reboot };
    *action = (struct action){ 0 };
    return operation_begin(core, &own->operation);
}

/* ---- One host's course */

/* `failure` is NULL if the time has run out. */
static void fail(struct core *core, struct host_state *state, const char *failure)
{
    struct reboot *reboot = &state->record.reboot;
    enter(core, state, REBOOT_FAILED);
    free(reboot->failure);
    reboot->failure = closure_tidy_reason(failure);
    closure_change(core, state, NULL, failure ? "failed to reboot" : "timed out on the reboot of", reboot->failure);
    closure_alert(core, state,
                  "the reboot of %s has failed: %s. It stays closed%s until it is back and healthy, or "
                  "until qmod -cancel_reboot %s",
                  state->host.name,
                  text_or(reboot->failure, reboot->returned ? "it is back, but was not healthy within REBOOT_TIMEOUT"
                                                            : "it was not back within REBOOT_TIMEOUT"),
                  reboot->most ? ", and counts against -max," : "", state->host.name);
}

/* The order leaves after the commit. An execd obeys each id once, so one that may have been lost can be repeated. */
static void send_order(struct core *core, struct host_state *state)
{
    struct exec_host *host = &state->host;
    struct reboot *reboot = &state->record.reboot;
    reboot->execd_usec = host->started_usec;
    text_replace(&reboot->incarnation, host->incarnation);
    reboot->returned = host_is_simulated(core, host);
    closure_save(core, state);
    if (!core_host_config(core, host)->execd.reboot_program)
        fail(core, state, "no REBOOT_PROGRAM is set");
    else if (state->is_outdated)
        fail(core, state, "its sge_execd is of an earlier release");
    else if (host->link)
        core->output.reboot(host, &(struct reboot_order){ reboot->id, reboot->reason }, core->output.context);
}

void reboot_note_registration(struct core *core, struct host_state *state, uint64_t last_reboot)
{
    struct reboot *reboot = &state->record.reboot;
    if (reboot->stage < REBOOT_ISSUED || reboot->returned)
        return;
    bool was_called = last_reboot == reboot->id;
    if (state->host.started_usec != reboot->execd_usec &&
        (was_called || !streq(state->host.incarnation, reboot->incarnation))) {
        reboot->returned = true;
        closure_save(core, state);
    } else if (!was_called && reboot->stage == REBOOT_ISSUED) {
        send_order(core, state);
    }
}

void core_reboot_ended(struct core *core, struct exec_host *host, const struct reboot_order *order)
{
    const struct reboot *reboot = &host_state(host)->record.reboot;
    if (!order->failure)
        reboot_note_registration(core, host_state(host), order->id);
    else if (reboot->stage == REBOOT_ISSUED && reboot->id == order->id && !reboot->returned)
        fail(core, host_state(host), order->failure);
}

static double timeout_of(const struct core *core, const struct host_state *state)
{
    return core_host_config(core, &state->host)->execd.reboot_timeout_seconds;
}

static void follow(struct core *core, struct host_state *state)
{
    struct reboot *reboot = &state->record.reboot;
    if (reboot->returned && host_answers(core, &state->host) && !state->is_unchecked && !state->record.sickness) {
        forget(reboot);
        state->busy_usec = core->uptime_usec;
        closure_change(core, state, NULL, "finished the reboot of", NULL);
    } else if (reboot->stage == REBOOT_ISSUED &&
               usec_to_seconds(core->uptime_usec - state->reboot_usec) > timeout_of(core, state)) {
        fail(core, state, NULL);
    }
}

/* ---- Taking turns */

struct candidate {
    struct host_state *state;
    bool is_master, is_reserved;
    uint32_t runs;
};

/* By request; and within one, those first that are soonest idle. */
static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a, *y = b;
    uint64_t ids[] = { x->state->record.reboot.id, y->state->record.reboot.id };
    if (ids[0] != ids[1])
        return ids[0] < ids[1] ? -1 : 1;
    if (x->runs != y->runs)
        return x->runs < y->runs ? -1 : 1;
    return strverscmp(x->state->host.name, y->state->host.name);
}

static void set_closed(struct core *core, struct host_state *state, bool closed)
{
    if (closed == (state->record.reboot.stage == REBOOT_PENDING))
        return;
    enter(core, state, closed ? REBOOT_PENDING : REBOOT_PLANNED);
    closure_change(core, state, NULL, closed ? "prepared the reboot of" : "put off the reboot of", NULL);
}

/* The hosts of one request. One that has failed keeps its place, so that a bad update stops at `most` hosts. The
 * master's goes last, since qmaster goes down with it. */
static void take_turns(struct core *core, const struct candidate *first, const struct candidate *end)
{
    const struct reboot *terms = &first->state->record.reboot;
    uint32_t most = terms->most ? terms->most : UINT32_MAX, down = 0, closed = 0, others = 0;
    for (const struct candidate *one = first; one < end; one++) {
        const struct exec_host *host = &one->state->host;
        uint32_t stage = one->state->record.reboot.stage;
        bool is_there = host_answers(core, host) || !host_has_had_its_chance(core, host);
        down += stage >= REBOOT_ISSUED;
        closed += stage >= REBOOT_PENDING;
        others += !one->is_master && (stage >= REBOOT_ISSUED || is_there);
    }
    for (const struct candidate *one = first; one < end; one++) {
        struct host_state *state = one->state;
        const struct reboot *reboot = &state->record.reboot;
        bool may_go = host_answers(core, &state->host) && !(one->is_master && others);
        if (reboot->stage >= REBOOT_ISSUED)
            continue;
        if (one->is_reserved) {
            set_closed(core, state, false);
        } else if (reboot->stage == REBOOT_PLANNED && (!reboot->rolling || (may_go && closed < most))) {
            set_closed(core, state, true);
            closed++;
        }
        if (reboot->stage == REBOOT_PENDING && may_go && down < most && host_is_idle(core, &state->host)) {
            down++;
            enter(core, state, REBOOT_ISSUED);
            closure_change(core, state, NULL, "began to reboot", reboot->reason);
            send_order(core, state);
        }
    }
}

void reboots_tick(struct core *core)
{
    AUTO(buf_free) struct buf list = { 0 };
    AUTO(map_free) struct map reserved = { 0 };
    double longest = 0;
    EACH (struct host_state, state, &core->host_list) {
        if (state->record.reboot.stage >= REBOOT_ISSUED)
            follow(core, state);
        if (state->record.reboot.stage == REBOOT_NONE)
            continue;
        const struct node *node = sched_node(core->sched, state->host.name);
        struct candidate one = { state, streq(state->host.name, core->master_host),
                                 .runs = node ? node_allocations(node)->count : 0 };
        buf_append(&list, &one, sizeof one);
        longest = MAX(longest, timeout_of(core, state));
    }
    if (list.size == 0 || core->reboot_actions) /* a request's hosts must all be known */
        return;
    struct candidate *all = (struct candidate *)list.data, *end = all + list.size / sizeof *all;
    closures_list_reserved(core, longest, &reserved);
    qsort(all, (size_t)(end - all), sizeof *all, compare_candidates);
    for (struct candidate *first = all, *next = all; first < end; first = next) {
        for (; next < end && next->state->record.reboot.id == first->state->record.reboot.id; next++)
            next->is_reserved = map_get(&reserved, next->state->host.name);
        take_turns(core, first, next);
    }
}
