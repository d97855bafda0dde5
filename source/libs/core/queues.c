#include "core/queues.h"

#include "core/audit.h"
#include "core/host.h"
#include "core/output.h"

static struct spool_key key_of(const char *name)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_QUEUE_STATE);
    spool_key_add(&key, name, strlen(name));
    return key;
}

static struct queue_state *record_of(struct core *core, const char *name)
{
    struct queue_state *record = map_get(&core->queue_states, name);
    if (!record)
        map_put(&core->queue_states, name, record = object_new(&queue_state_type));
    return record;
}

static void save(struct core *core, const char *name, uint32_t state)
{
    struct spool_key key = key_of(name);
    struct queue_state *record = record_of(core, name);
    record->state = state & INSTANCE_SET_STATES;
    if (!(state & INSTANCE_DISABLED)) {
        text_replace(&record->reason, NULL);
        text_replace(&record->author, NULL);
        record->since_usec = record->until_usec = 0;
        record->imported = false;
    }
    if (!(state & INSTANCE_ERROR))
        text_replace(&record->error, NULL);
    record_put(core, &key, &queue_state_type, record);
}

uint32_t queue_own_state(const struct core *core, const struct instance *instance)
{
    const struct queue_state *record = map_get(&core->queue_states, instance_name(instance));
    return record ? record->state : 0;
}

uint32_t queue_set_states(const struct core *core, const struct instance *instance)
{
    const struct exec_host *host = core_find_host(core, node_name(instance_node(instance)));
    return queue_own_state(core, instance) | (host && host_state(host)->is_closed ? INSTANCE_DISABLED : 0U);
}

/* Says whether its host is disabled as a whole. */
static bool inherit_drain(struct core *core, const struct instance *instance)
{
    const struct exec_host *host = core_find_host(core, node_name(instance_node(instance)));
    const struct closure *drain = host ? &host_state(host)->record.drain : NULL;
    if (!drain || !drain->author || (drain->until_usec && drain->until_usec <= core->now_usec))
        return false;
    struct queue_state *record = record_of(core, instance_name(instance));
    text_replace(&record->reason, drain->reason);
    text_replace(&record->author, drain->author);
    record->since_usec = drain->since_usec;
    record->until_usec = drain->until_usec;
    core->next_enabling_usec = 0;
    return true;
}

/* Each instance gets a record, by which a later qmaster knows that it is not new. */
uint32_t queue_instance_added(const struct instance *instance, void *context)
{
    struct core *core = context;
    if (!map_get(&core->queue_states, instance_name(instance)))
        save(core, instance_name(instance),
             inherit_drain(core, instance) || instance_values(instance)->initial_state == INITIAL_DISABLED
                 ? INSTANCE_DISABLED
                 : 0);
    return queue_set_states(core, instance);
}

void queue_instance_removed(const struct instance *instance, void *context)
{
    struct core *core = context;
    struct queue_state *known = map_remove(&core->queue_states, instance_name(instance));
    struct spool_key key = key_of(instance_name(instance));
    if (known)
        record_remove(core, &key);
    object_free(&queue_state_type, known);
}

static void announce(struct core *core, struct instance *instance)
{
    sched_set_state(core->sched, instance, queue_set_states(core, instance));
    emit(core, (struct core_event){ CORE_QUEUE_CHANGED, .instance = instance });
}

void queue_state_change(struct core *core, struct instance *instance, uint32_t bit, bool set,
                        const struct identity *who, const char *detail)
{
    uint32_t state = queue_own_state(core, instance);
    const char *action = bit == INSTANCE_DISABLED    ? (set ? "disabled" : "enabled")
                         : bit == INSTANCE_SUSPENDED ? (set ? "suspended" : "unsuspended")
                                                     : (set ? "set the error state of" : "cleared the error state of");
    save(core, instance_name(instance), set ? state | bit : state & ~bit);
    announce(core, instance);
    audit_note(core, who, "queue", instance_name(instance), action, detail);
}

bool queue_disabling_is_news(const struct core *core, const struct instance *instance, const struct action *action)
{
    const struct queue_state *record = map_get(&core->queue_states, instance_name(instance));
    return action->reason || action->until_usec || (record && record->until_usec);
}

void queue_disable(struct core *core, struct instance *instance, const struct identity *who,
                   const struct action *action)
{
    struct queue_state *record = record_of(core, instance_name(instance));
    AUTO(buf_free) struct buf detail = { 0 };
    if (action->reason) {
        free(record->reason);
        record->reason = closure_tidy_reason(action->reason);
    }
    free(record->author);
    record->author = xasprintf("%s@%s", who->user, who->host);
    record->since_usec = core->now_usec;
    record->until_usec = action->until_usec;
    buf_puts(&detail, text_or(record->reason, ""));
    if (record->until_usec) {
        core->next_enabling_usec = MIN(core->next_enabling_usec, record->until_usec);
        buf_printf(&detail, "%suntil %s", detail.size ? "; " : "", date_format(record->until_usec, DATE_SORTABLE).text);
    }
    queue_state_change(core, instance, INSTANCE_DISABLED, true, who, detail.size ? detail.data : NULL);
}

void queue_states_tick(struct core *core)
{
    if (core->now_usec < core->next_enabling_usec)
        return;
    core->next_enabling_usec = NEVER;
    EACH (struct instance, instance, sched_instances(core->sched)) {
        uint64_t until_usec = record_of(core, instance_name(instance))->until_usec;
        if (until_usec > core->now_usec)
            core->next_enabling_usec = MIN(core->next_enabling_usec, until_usec);
        else if (until_usec)
            queue_state_change(core, instance, INSTANCE_DISABLED, false, NULL, "-until");
    }
}

void queue_states_follow_host(struct core *core, const char *host)
{
    const struct node *node = sched_node(core->sched, host);
    EACH (struct instance, instance, node ? node_instances(node) : &(struct vec){ 0 })
        if ((instance_state(instance) & INSTANCE_SET_STATES) != queue_set_states(core, instance))
            announce(core, instance);
}

/* What a person has disabled for a reason or until a time stays so. */
void queue_states_start_over(struct core *core, const char *host)
{
    const struct node *node = sched_node(core->sched, host);
    if (!node)
        return;
    EACH (struct instance, instance, node_instances(node)) {
        uint32_t initial = instance_values(instance)->initial_state;
        struct queue_state *record = record_of(core, instance_name(instance));
        bool disables = initial == INITIAL_DISABLED;
        if (record->imported) {
            record->imported = false;
            save(core, instance_name(instance), record->state);
        } else if (initial != INITIAL_DEFAULT && disables != ((record->state & INSTANCE_DISABLED) != 0) &&
                   !record->reason && !record->until_usec) {
            queue_state_change(core, instance, INSTANCE_DISABLED, disables, NULL, "initial_state");
        }
    }
}

void queue_state_fail(struct core *core, struct instance *instance, const char *error)
{
    core_log(core, LOG_LEVEL_ERROR, "%s", error);
    text_replace(&record_of(core, instance_name(instance))->error, error);
    queue_state_change(core, instance, INSTANCE_ERROR, true, NULL, error);
}

bool queue_import_disabled(struct core *core, const char *name, bool verify_only)
{
    const char *host = strchr(name, '@');
    const struct node *node = host ? sched_node(core->sched, host + 1) : NULL;
    const struct queue_state *known = map_get(&core->queue_states, name);
    bool is_news = !known || !(known->state & INSTANCE_DISABLED);
    if (verify_only || strlen(name) >= SPOOL_MOST_KEY_BYTES)
        return is_news;
    struct queue_state *record = record_of(core, name);
    record->imported = !node || !node_is_up(node);
    save(core, name, record->state | INSTANCE_DISABLED);
    EACH (struct instance, instance, node && is_news ? node_instances(node) : &(struct vec){ 0 })
        if (streq(instance_name(instance), name))
            queue_state_change(core, instance, INSTANCE_DISABLED, true, NULL, "imported");
    return is_news;
}

const char *core_queue_error(const struct core *core, const struct instance *instance)
{
    const struct queue_state *record = map_get(&core->queue_states, instance_name(instance));
    return record ? record->error : NULL;
}

int queue_state_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(freep) char *name = xstrndup((const char *)key->bytes + 1, key->size - 1);
    if (object_unpack(&queue_state_type, record_of(core, name), data, size, err) < 0)
        return error_set(err, -EBADMSG, "the state of the queue \"%s\" cannot be read", name);
    return 0;
}
