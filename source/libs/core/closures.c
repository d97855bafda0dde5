#include "core/closures.h"

#include "core/audit.h"
#include "core/output.h"
#include "core/queues.h"

static struct spool_key key_of(const struct host_state *state)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_HOST_STATE);
    spool_key_add(&key, state->host.name, strlen(state->host.name));
    return key;
}

void closure_save(struct core *core, struct host_state *state)
{
    struct spool_key key = key_of(state);
    record_put(core, &key, &host_record_type, &state->record);
}

static bool must_be_closed(const struct host_state *state)
{
    const struct host_record *record = &state->record;
    return state->is_unchecked || record->sickness || record->reboot.stage >= REBOOT_PENDING ||
           record->power.stage != POWER_ON;
}

void closure_apply(struct core *core, struct host_state *state)
{
    if (state->is_closed == must_be_closed(state))
        return;
    state->is_closed = !state->is_closed;
    queue_states_follow_host(core, state->host.name);
}

void closure_change(struct core *core, struct host_state *state, const struct identity *who, const char *action,
                    const char *detail)
{
    closure_save(core, state);
    closure_apply(core, state);
    audit_note(core, who, "host", state->host.name, action, detail);
    core_log(core, state->record.sickness ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, "%s host %s%s%s", action,
             state->host.name, detail ? ": " : "", text_or(detail, ""));
}

void closure_alert(struct core *core, const struct host_state *state, const char *format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    emit(core, (struct core_event){ CORE_HOST_FAILED, .host = &state->host, .text = text });
}

void closures_list_reserved(const struct core *core, double seconds, struct map *ret)
{
    const struct reservation *reservation;
    for (uint32_t id = 0; (reservation = idmap_next(&core->advances, &id));)
        if (reservation->start_usec <= core->now_usec + seconds_to_usec(seconds))
            EACH (struct grant, grant, &reservation->grants)
                map_put(ret, grant->host, ret);
}

void closures_tick(struct core *core)
{
    if (core->host_list.count < map_count(&core->catalog.objects[KIND_HOST])) /* which has the global one too */
        return;
    EACH (struct host_state, state, &core->host_list) {
        if ((!state->record.has_registered && !state->is_closed && !state->record.reboot.stage &&
             !state->record.drain.author) ||
            catalog_find(&core->catalog, KIND_HOST, state->host.name))
            continue;
        struct spool_key key = key_of(state);
        record_remove(core, &key);
        host_record_clear(&state->record);
        state->record = (struct host_record){ 0 };
        state->is_unchecked = state->is_calling = false;
        closure_apply(core, state);
    }
}

int host_record_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    AUTO(freep) char *name = xstrndup((const char *)key->bytes + 1, key->size - 1);
    AUTO(host_record_clear) struct host_record record = { 0 };
    if (object_unpack(&host_record_type, &record, data, size, err) < 0 || record.reboot.stage > REBOOT_FAILED ||
        record.power.stage > POWER_FAILED)
        return error_set(err, -EBADMSG, "the state of the host \"%s\" cannot be read", name);
    struct host_state *state = host_state(core_host(core, name));
    state->record = record;
    record = (struct host_record){ 0 };
    closure_apply(core, state);
    if (state->record.power.load.count) { /* a host that is down keeps its last values */
        sched_report(core->sched, name, &state->record.power.load);
        sched_report(core->sched, name, NULL);
    }
    return 0;
}

static void add(struct vec *out, struct closure closure)
{
    vec_push(out, object_copy(&closure_type, &closure));
}

void core_list_host_closures(const struct core *core, const char *name, struct vec *out)
{
    static const uint32_t of_reboot[] = { 0, CLOSURE_REBOOT_PLANNED, CLOSURE_REBOOT_PENDING, CLOSURE_REBOOTING,
                                          CLOSURE_REBOOT_FAILED };
    static const uint32_t of_power[] = { 0, CLOSURE_POWERING_OFF, CLOSURE_OFF, CLOSURE_POWERING_ON,
                                         CLOSURE_POWER_FAILED };
    const struct exec_host *host = core_find_host(core, name);
    if (!host)
        return;
    const struct host_record *record = &host_state(host)->record;
    const struct reboot *reboot = &record->reboot;
    const struct power *power = &record->power;
    const struct node *node = sched_node(core->sched, name);
    if (power->stage)
        add(out,
            (struct closure){ of_power[power->stage], .failure = power->failure, .since_usec = power->since_usec });
    if (reboot->stage)
        add(out, (struct closure){ of_reboot[reboot->stage], reboot->reason, reboot->author, reboot->failure,
                                   reboot->since_usec });
    if (record->sickness)
        add(out, (struct closure){ CLOSURE_SICK, record->sickness, .since_usec = record->sick_usec });
    else if (host_state(host)->is_unchecked && host->link)
        add(out, (struct closure){ CLOSURE_UNCHECKED, .since_usec = host->started_usec });
    if (node && !node_is_up(node) && !host_is_simulated(core, host) && !host_is_excused(host))
        add(out, (struct closure){
                     CLOSURE_UNKNOWN,
                     .since_usec = host->started_usec ? core->now_usec - (core->uptime_usec - host->heard_usec) : 0 });
}

void core_list_queue_closures(const struct core *core, const struct instance *instance, struct vec *out)
{
    const struct queue_state *own = map_get(&core->queue_states, instance_name(instance));
    uint32_t state = instance_state(instance);
    if (own && (own->state & INSTANCE_DISABLED))
        add(out,
            (struct closure){ CLOSURE_DISABLED, own->reason, own->author, NULL, own->since_usec, own->until_usec });
    if (state & INSTANCE_SUSPENDED)
        add(out, (struct closure){ CLOSURE_SUSPENDED });
    if (own && (state & INSTANCE_ERROR))
        add(out, (struct closure){ CLOSURE_ERROR, own->error });
    if (state & (INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED))
        add(out, (struct closure){ CLOSURE_CALENDAR, instance_values(instance)->calendar });
    if (state & INSTANCE_AMBIGUOUS)
        add(out, (struct closure){ CLOSURE_AMBIGUOUS, (char *)instance_ambiguity(instance) });
}
