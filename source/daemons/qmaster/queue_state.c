#include "queue_state.h"

#include "model/records.h"
#include "reporting.h"
#include "store.h"

static struct spool_key key_of(const struct instance *instance)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_QUEUE_STATE);
    spool_key_add(&key, instance->name, strlen(instance->name));
    return key;
}

static struct queue_state *record_of(struct master *master, const char *name)
{
    struct queue_state *record = map_get(&master->queue_states, name);
    if (!record)
        map_put(&master->queue_states, name, record = object_new(&queue_state_type));
    return record;
}

static uint32_t save(struct master *master, const struct instance *instance, uint32_t state)
{
    struct spool_key key = key_of(instance);
    struct queue_state *record = record_of(master, instance->name);
    record->state = state & INSTANCE_SET_STATES;
    if (!(state & INSTANCE_ERROR))
        text_replace(&record->error, NULL);
    store_put(master, &key, &queue_state_type, record);
    return record->state;
}

/* Each instance gets a record, by which a later qmaster knows that it is not new. */
static uint32_t on_instance_added(const struct instance *instance, void *context)
{
    struct master *master = context;
    const struct queue_state *known = map_get(&master->queue_states, instance->name);
    if (known)
        return known->state;
    return save(master, instance, instance->values->initial_state == INITIAL_DISABLED ? INSTANCE_DISABLED : 0);
}

static void on_instance_removed(const struct instance *instance, void *context)
{
    struct master *master = context;
    struct queue_state *known = map_remove(&master->queue_states, instance->name);
    struct spool_key key = key_of(instance);
    if (known)
        store_remove(master, &key);
    object_free(&queue_state_type, known);
}

struct sched_hooks queue_state_hooks(struct master *master)
{
    return (struct sched_hooks){ on_instance_added, on_instance_removed, .context = master };
}

void queue_state_set(struct master *master, struct instance *instance, uint32_t state)
{
    sched_set_state(master->sched, instance, save(master, instance, state));
    report_queue_state(master, instance);
}

void queue_states_start_over(struct master *master, const char *host)
{
    const struct node *node = sched_node(master->sched, host);
    if (!node)
        return;
    EACH (struct instance, instance, &node->instances) {
        uint32_t initial = instance->values->initial_state, others = instance->state & ~(uint32_t)INSTANCE_DISABLED;
        if (initial != INITIAL_DEFAULT)
            queue_state_set(master, instance, initial == INITIAL_DISABLED ? others | INSTANCE_DISABLED : others);
    }
}

void queue_state_fail(struct master *master, struct instance *instance, const char *error)
{
    log_error("%s", error);
    text_replace(&record_of(master, instance->name)->error, error);
    queue_state_set(master, instance, instance->state | INSTANCE_ERROR);
}

const char *queue_state_error(const struct master *master, const struct instance *instance)
{
    const struct queue_state *record = map_get(&master->queue_states, instance->name);
    return record ? record->error : NULL;
}

static int read_queue_state(const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    AUTO(freep) char *name = xstrndup((const char *)key->bytes + 1, key->size - 1);
    if (object_unpack(&queue_state_type, record_of(master, name), data, size, err) < 0)
        return error_set(err, -EBADMSG, "the state of the queue \"%s\" cannot be read", name);
    return 0;
}

int queue_states_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_QUEUE_STATE, read_queue_state, err);
}
