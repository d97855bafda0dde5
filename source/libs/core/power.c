/* A host goes from on to stopping, off, starting and on. Its stage is committed before a program is called for it. */
#include "core/power.h"

#include "core/closures.h"
#include "core/output.h"
#include "core/queues.h"
#include "core/wake_plan.h"
#include "sched/describe.h"
#include "sched/shadow.h"

#define REST_USEC (3600 * USEC_PER_SEC) /* after a failure */
#define RATE_USEC (60 * USEC_PER_SEC)
#define ANSWER_SECONDS 5
#define MOST_HOSTS_A_CALL 1000

static const struct power_params *params_of(const struct core *core)
{
    return &core->catalog.config->qmaster.power;
}

static bool switches_off(const struct core *core)
{
    return params_of(core)->off_program && params_of(core)->idle_time.value > 0;
}

static bool has_passed(const struct core *core, uint64_t since_usec, double seconds)
{
    return usec_to_seconds(core->uptime_usec - MIN(core->uptime_usec, since_usec)) >= seconds;
}

static bool is_exempt(const struct core *core, const struct host_state *state)
{
    EACH (char, pattern, &params_of(core)->exempt)
        if (catalog_host_matches(&core->catalog, pattern, state->host.name))
            return true;
    return state->has_shadow || streq(state->host.name, core->master_host);
}

void core_host_has_shadow(struct exec_host *host, bool has_shadow)
{
    host_state(host)->has_shadow = has_shadow;
}

static void enter(struct core *core, struct host_state *state, enum power_stage stage, const char *action,
                  const char *detail)
{
    struct power *power = &state->record.power;
    power->stage = stage;
    power->since_usec = core->now_usec;
    power->called = power->is_early = state->is_calling = state->is_asked = false;
    state->power_usec = state->busy_usec = core->uptime_usec;
    if (stage == POWER_ON) {
        strv_free(&power->load);
        text_replace(&power->on_program, NULL);
    }
    if (stage != POWER_FAILED)
        text_replace(&power->failure, NULL);
    closure_change(core, state, NULL, action, detail);
}

static char *describe_settings(const struct core *core)
{
    const struct power_params *params = params_of(core);
    struct buf text = { 0 };
    buf_printf(&text, "%s %s %.0f %u %u %u %u", text_or(params->off_program, ""), text_or(params->on_program, ""),
               params->idle_time.value, params->timeout_seconds, params->off_seconds, params->off_rate,
               params->on_rate);
    EACH (char, pattern, &params->exempt)
        buf_printf(&text, " %s", pattern);
    return text.data;
}

/* After a failure, and until the settings change. */
static bool rests(const struct core *core, const struct host_state *state)
{
    if (core->now_usec >= state->record.power.rests_usec)
        return false;
    AUTO(freep) char *settings = describe_settings(core);
    return streq(settings, state->record.power.settings);
}

/* It is tried again after a rest, and mailed only the first time. One that has not come up is switched off. */
static void give_up(struct core *core, struct host_state *state, const char *cause)
{
    struct power *power = &state->record.power;
    bool on = power->stage == POWER_STARTING;
    if (!power->has_failed)
        closure_alert(core, state, "%s has not %s: %s. It is tried again in an hour", state->host.name,
                      on ? "come up" : "gone off", cause);
    power->has_failed = true;
    power->rests_usec = core->now_usec + REST_USEC;
    free(power->settings);
    power->settings = describe_settings(core);
    enter(core, state, on ? POWER_FAILED : POWER_ON, on ? "failed to power on" : "failed to power off", cause);
    if (on && (!params_of(core)->off_program || is_exempt(core, state))) {
        power->called = true;
        closure_save(core, state);
    }
}

/* ---- Deciding */

static bool take_from_rate(struct core *core, bool on)
{
    struct power_rate *rate = &core->power_rates[on];
    uint32_t most = on ? params_of(core)->on_rate : params_of(core)->off_rate;
    if (rate->count == 0 || core->uptime_usec >= rate->since_usec + RATE_USEC)
        *rate = (struct power_rate){ core->uptime_usec };
    if (most && rate->count >= most)
        return false;
    rate->count++;
    return true;
}

static bool can_be_switched_on(const struct host_state *state)
{
    const struct power *power = &state->record.power;
    return power->stage == POWER_OFF || (power->stage == POWER_STOPPING && power->called);
}

static void begin_start(struct core *core, struct host_state *state, const char *cause)
{
    struct power *power = &state->record.power;
    bool is_early = power->stage == POWER_STOPPING ||
                    (power->has_failed && !has_passed(core, state->stop_usec, params_of(core)->off_seconds));
    enter(core, state, POWER_STARTING, "began to power on", cause);
    power->is_early = is_early;
    if (params_of(core)->on_program) /* if it fails it is switched off, also if it has never registered */
        text_replace(&power->on_program, params_of(core)->on_program);
    closure_save(core, state);
}

static void switch_on(struct core *core, struct host_state *state, const char *cause)
{
    if (can_be_switched_on(state) && take_from_rate(core, true))
        begin_start(core, state, cause);
}

bool power_retry(struct core *core, struct host_state *state)
{
    struct power *power = &state->record.power;
    if (power->stage != POWER_FAILED)
        return false;
    power->rests_usec = 0;
    if (power->called)
        begin_start(core, state, "it is tried again");
    else
        closure_save(core, state);
    return true;
}

static bool can_switch_on_again(struct core *core)
{
    const char *program = params_of(core)->on_program;
    bool lacks = core->output.can_run && !core->output.can_run(program, core->output.context);
    if (lacks && !core->lacks_on_program)
        core_log(core, LOG_LEVEL_ERROR, "POWER_ON_PROGRAM %s is missing, or cannot be run; no host is switched off",
                 program);
    core->lacks_on_program = lacks;
    return !lacks;
}

/* No job would bring back one that has no queue for it, and a person who has closed it may be at work there. */
static bool has_open_queue(const struct core *core, const struct node *node)
{
    EACH (struct instance, instance, node_instances(node))
        if (!queue_own_state(core, instance))
            return true;
    return false;
}

static bool is_due_to_stop(const struct core *core, const struct host_state *state)
{
    if (!switches_off(core) || state->is_closed || state->record.reboot.stage || !host_answers(core, &state->host) ||
        !host_is_idle(core, &state->host) || !has_passed(core, state->busy_usec, params_of(core)->idle_time.value) ||
        rests(core, state))
        return false;
    const struct node *node = sched_node(core->sched, state->host.name);
    return node && (node_is_up(node) || !state->host.link) && has_open_queue(core, node) && !is_exempt(core, state);
}

static void switch_off(struct core *core, struct host_state *state)
{
    struct power *power = &state->record.power;
    node_copy_own_load(sched_node(core->sched, state->host.name), &power->load);
    text_replace(&power->on_program, params_of(core)->on_program);
    power->execd_usec = state->host.started_usec;
    enter(core, state, POWER_STOPPING, "began to power off", NULL);
}

/* Long enough for a host that has just been told to go off. */
static void list_reserved(const struct core *core, struct map *ret)
{
    closures_list_reserved(core, 2.0 * params_of(core)->timeout_seconds + params_of(core)->off_seconds, ret);
}

/* `wanted` has the hosts that waiting jobs can use. */
static void conclude(struct core *core, const struct map *wanted)
{
    AUTO(map_free) struct map reserved = { 0 };
    bool may_stop = switches_off(core) && can_switch_on_again(core);
    list_reserved(core, &reserved);
    EACH (struct host_state, state, &core->host_list) {
        if (map_get(wanted, state->host.name)) {
            state->busy_usec = core->uptime_usec;
            switch_on(core, state, "for waiting jobs");
        } else if (may_stop && !map_get(&reserved, state->host.name) && is_due_to_stop(core, state) &&
                   take_from_rate(core, false)) {
            switch_off(core, state);
        }
    }
}

/* ---- One host's course */

/* POWER_OFF_PROGRAM runs for it, or is about to. */
static bool is_being_switched_off(const struct host_state *state)
{
    const struct power *power = &state->record.power;
    return (power->stage == POWER_STOPPING || power->stage == POWER_FAILED) && !power->called;
}

static void put_in_service(struct core *core, struct host_state *state, const char *detail)
{
    state->record.power.has_failed = false;
    state->record.power.rests_usec = 0;
    text_replace(&state->record.power.settings, NULL);
    enter(core, state, POWER_ON, "powered on", detail);
}

/* A new execd, on a host that POWER_OFF_PROGRAM may yet take down. */
static void follow_latecomer(struct core *core, struct host_state *state)
{
    struct power *power = &state->record.power;
    bool is_calling = state->is_calling;
    power->execd_usec = state->host.started_usec;
    if (power->called) {
        begin_start(core, state, "it has come up late");
    } else if (power->stage == POWER_FAILED) {
        enter(core, state, POWER_STOPPING, "began to power off", "it has come up too late");
        state->is_calling = is_calling;
    }
    closure_save(core, state);
}

void power_note_registration(struct core *core, struct host_state *state)
{
    struct power *power = &state->record.power;
    bool is_same = state->host.started_usec == power->execd_usec;
    state->busy_usec = core->uptime_usec;
    if (power->stage == POWER_ON)
        return;
    if (is_same && (power->stage == POWER_STOPPING || power->is_early)) { /* it may yet go down */
        state->is_asked = false;
        return;
    }
    if (is_being_switched_off(state) || (power->stage == POWER_FAILED && params_of(core)->off_program &&
                                         !has_passed(core, state->stop_usec, params_of(core)->off_seconds))) {
        follow_latecomer(core, state);
        return;
    }
    if (power->stage == POWER_OFF && is_same && /* only its connection was gone, or else it has slept */
        core->now_usec < power->since_usec + params_of(core)->timeout_seconds * USEC_PER_SEC) {
        enter(core, state, POWER_STOPPING, "still waits to power off", NULL);
        power->called = true;
        closure_save(core, state);
        return;
    }
    power->is_unused = true;
    put_in_service(core, state, NULL);
}

static bool awaits_call(const struct host_state *state, bool on)
{
    return on ? state->record.power.stage == POWER_STARTING && !state->record.power.called
              : is_being_switched_off(state);
}

/* A call for several hosts does not say which of them it has failed, so they keep their time. */
void core_power_called(struct core *core, const struct strv *hosts, bool on, const char *failure)
{
    if (failure)
        core_log(core, LOG_LEVEL_ERROR, "POWER_%s_PROGRAM has failed for %s%s: %s", on ? "ON" : "OFF", hosts->items[0],
                 hosts->count > 1 ? " and others" : "", failure);
    EACH (char, name, hosts) {
        struct host_state *state = host_state(core_host(core, name));
        struct power *power = &state->record.power;
        if (!state->is_calling || !awaits_call(state, on))
            continue;
        state->is_calling = false;
        power->called = true;
        state->is_asked = false;
        if (power->stage != POWER_FAILED) {
            free(power->failure);
            power->failure = closure_tidy_reason(failure);
        }
        if (!on) {
            state->power_usec = state->stop_usec = core->uptime_usec;
            wake_plan_outdate(core);
        }
        closure_save(core, state);
        if (on && power->failure && hosts->count == 1 && !power->is_early)
            give_up(core, state, power->failure);
    }
}

/* A host that loses its power does not close its connection, so only a word from it shows that it is still on. */
static void follow_stop(struct core *core, struct host_state *state)
{
    const struct exec_host *host = &state->host;
    struct power *power = &state->record.power;
    if (host->link && host->heard_usec > state->power_usec + params_of(core)->timeout_seconds * USEC_PER_SEC) {
        AUTO(freep) char *cause = xstrdup(text_or(power->failure, "its sge_execd still runs after POWER_TIMEOUT"));
        give_up(core, state, cause);
    } else if (!host->link && host_has_had_its_chance(core, host) &&
               has_passed(core, MAX(state->power_usec, host->heard_usec), params_of(core)->off_seconds)) {
        power->has_failed = false;
        enter(core, state, POWER_OFF, "powered off", NULL);
    }
}

/* Its execd has outlasted POWER_OFF_PROGRAM. A shutdown stops that early on, so if it still answers after a third of
 * POWER_OFF_TIME, none is under way. Says whether that is still to be seen, or has been. */
static bool follow_survivor(struct core *core, struct host_state *state)
{
    uint64_t safe_usec = state->stop_usec + seconds_to_usec(params_of(core)->off_seconds / 3.0);
    if (core->uptime_usec < safe_usec)
        return true;
    if (!state->is_asked) {
        state->is_asked = true;
        state->power_usec = core->uptime_usec;
        if (core->output.ask_for_report)
            core->output.ask_for_report(&state->host, core->output.context);
    } else if (state->host.heard_usec > state->power_usec) {
        put_in_service(core, state, "it had not gone off");
        return true;
    }
    return !has_passed(core, state->power_usec, ANSWER_SECONDS);
}

static void follow_start(struct core *core, struct host_state *state)
{
    const struct power_params *params = params_of(core);
    struct power *power = &state->record.power;
    if (state->host.link && follow_survivor(core, state))
        return;
    if (host_is_simulated(core, &state->host)) {
        put_in_service(core, state, NULL);
    } else if (power->is_early) {
        if (has_passed(core, MAX(state->stop_usec, state->host.heard_usec),
                       MIN(params->off_seconds, params->timeout_seconds))) {
            power->is_early = power->called = false;
            closure_save(core, state);
        }
    } else if (has_passed(core, state->power_usec, params->timeout_seconds)) {
        give_up(core, state, text_or(power->failure, "no sge_execd has registered within POWER_TIMEOUT"));
    }
}

/* One that has never registered, such as a cloud's, counts as off. */
static bool is_yet_to_come(const struct core *core, const struct host_state *state)
{
    const struct exec_host *host = &state->host;
    return params_of(core)->on_program && !state->record.has_registered && !state->record.reboot.stage &&
           !host_answers(core, host) && host_is_idle(core, host) && host_has_had_its_chance(core, host) &&
           catalog_find(&core->catalog, KIND_HOST, host->name) && !is_exempt(core, state);
}

static void end_rest(struct core *core, struct host_state *state)
{
    enter(core, state, POWER_OFF, "counted as off", "it may be tried again");
    wake_plan_outdate(core);
}

static void follow_rest(struct core *core, struct host_state *state, const struct map *reserved)
{
    const struct power *power = &state->record.power;
    if (!power->on_program && power->stage != POWER_STOPPING &&
        (!params_of(core)->on_program || is_exempt(core, state)))
        enter(core, state, POWER_ON, "no longer counted as off", NULL);
    else if (power->stage == POWER_FAILED && !rests(core, state))
        end_rest(core, state);
    else if (power->on_program && (!switches_off(core) || is_exempt(core, state)))
        switch_on(core, state, "it is no longer to be switched off");
    else if (map_get(reserved, state->host.name))
        switch_on(core, state, "for an advance reservation");
}

static void follow(struct core *core, struct host_state *state, const struct map *reserved)
{
    const struct power *power = &state->record.power;
    if (power->stage == POWER_STOPPING && power->called)
        follow_stop(core, state);
    else if (power->stage == POWER_STARTING && power->called)
        follow_start(core, state);
    else if (power->stage == POWER_ON && is_yet_to_come(core, state))
        enter(core, state, POWER_OFF, "counted as off", "it has never registered");
    if (can_be_switched_on(state) || (power->stage == POWER_FAILED && power->called))
        follow_rest(core, state, reserved);
}

/* ---- The programs */

static void call(struct core *core, const char *program, struct strv *hosts, bool on)
{
    if (hosts->count && program)
        core->output.power(program, hosts, on, core->output.context);
    else if (hosts->count)
        core_power_called(core, hosts, on, NULL);
    strv_free(hosts);
}

/* Also for the calls that an earlier qmaster did not see to their end. */
static void call_programs(struct core *core, bool on)
{
    const char *configured = on ? params_of(core)->on_program : params_of(core)->off_program, *program = NULL;
    struct strv hosts = { 0 };
    EACH (struct host_state, state, &core->host_list) {
        const struct power *power = &state->record.power;
        if (!awaits_call(state, on) || state->is_calling ||
            (on && !host_has_had_its_chance(core, &state->host) && !host_is_simulated(core, &state->host)))
            continue;
        const char *own = on && !configured ? power->on_program : configured;
        if (!streq(own, program) || hosts.count == MOST_HOSTS_A_CALL)
            call(core, program, &hosts, on);
        program = own;
        state->is_calling = true;
        state->power_usec = core->uptime_usec;
        closure_save(core, state); /* so that a commit checks that we are still the master */
        strv_push(&hosts, state->host.name);
    }
    call(core, program, &hosts, on);
}

void power_tick(struct core *core)
{
    AUTO(map_free) struct map reserved = { 0 };
    bool can_start = false, can_stop = false;
    list_reserved(core, &reserved);
    EACH (struct host_state, state, &core->host_list) {
        if (!host_is_idle(core, &state->host) || state->is_closed || map_get(&reserved, state->host.name))
            state->busy_usec = core->uptime_usec;
        follow(core, state, &reserved);
        can_start |= can_be_switched_on(state);
        can_stop = can_stop || is_due_to_stop(core, state);
    }
    can_stop = can_stop && can_switch_on_again(core);
    bool jobs_wait = sched_totals(core->sched).waiting && !core->scheduler_paused;
    if (jobs_wait && (can_stop || (can_start && wake_plan_is_outdated(core))))
        wake_plan_begin(core, conclude);
    else if (can_stop)
        conclude(core, &(struct map){ 0 });
    call_programs(core, false);
    call_programs(core, true);
}

bool core_presume_hosts_up(struct core *core, bool up)
{
    bool any = false;
    EACH (struct host_state, state, &core->host_list) {
        uint32_t stage = state->record.power.stage;
        if (stage == POWER_ON || stage == POWER_FAILED || host_answers(core, &state->host))
            continue;
        any = true;
        sched_presume_connected(core->sched, state->host.name, up);
    }
    return any;
}
