#include "core/queues.h"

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

static uint32_t save(struct core *core, const char *name, uint32_t state)
{
    struct spool_key key = key_of(name);
    struct queue_state *record = record_of(core, name);
    record->state = state & INSTANCE_SET_STATES;
    record->imported &= (state & INSTANCE_DISABLED) != 0;
    if (!(state & INSTANCE_ERROR))
        text_replace(&record->error, NULL);
    record_put(core, &key, &queue_state_type, record);
    return record->state;
}

/* Each instance gets a record, by which a later qmaster knows that it is not new. */
uint32_t queue_instance_added(const struct instance *instance, void *context)
{
    struct core *core = context;
    const struct queue_state *known = map_get(&core->queue_states, instance_name(instance));
    if (known)
        return known->state;
    return save(core, instance_name(instance),
                instance_values(instance)->initial_state == INITIAL_DISABLED ? INSTANCE_DISABLED : 0);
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

void queue_state_set(struct core *core, struct instance *instance, uint32_t state)
{
    sched_set_state(core->sched, instance, save(core, instance_name(instance), state));
    emit(core, (struct core_event){ CORE_QUEUE_CHANGED, .instance = instance });
}

void queue_states_start_over(struct core *core, const char *host)
{
    const struct node *node = sched_node(core->sched, host);
    if (!node)
        return;
    EACH (struct instance, instance, node_instances(node)) {
        uint32_t initial = instance_values(instance)->initial_state,
                 others = instance_state(instance) & ~(uint32_t)INSTANCE_DISABLED;
        struct queue_state *record = record_of(core, instance_name(instance));
        if (record->imported) {
            record->imported = false;
            save(core, instance_name(instance), record->state);
        } else if (initial != INITIAL_DEFAULT) {
            queue_state_set(core, instance, initial == INITIAL_DISABLED ? others | INSTANCE_DISABLED : others);
        }
    }
}

void queue_state_fail(struct core *core, struct instance *instance, const char *error)
{
    core_log(core, LOG_LEVEL_ERROR, "%s", error);
    text_replace(&record_of(core, instance_name(instance))->error, error);
    queue_state_set(core, instance, instance_state(instance) | INSTANCE_ERROR);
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
            queue_state_set(core, instance, instance_state(instance) | INSTANCE_DISABLED);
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
