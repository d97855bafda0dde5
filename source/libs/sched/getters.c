/* What others may read of hosts and queue instances. */
#include "sched/state.h"

const char *node_name(const struct node *node)
{
    return node->name;
}

const struct host *node_config(const struct node *node)
{
    return node->config;
}

bool node_is_up(const struct node *node)
{
    return node->up;
}

struct listed_load node_listed_load(const struct node *node)
{
    return node->listed;
}

const struct strv *node_load(const struct node *node)
{
    return &node->reported;
}

const struct vec *node_instances(const struct node *node)
{
    return &node->instances;
}

const struct vec *node_allocations(const struct node *node)
{
    return &node->allocations;
}

const char *instance_name(const struct instance *instance)
{
    return instance->name;
}

const struct node *instance_node(const struct instance *instance)
{
    return instance->node;
}

const struct queue *instance_values(const struct instance *instance)
{
    return instance->values;
}

uint32_t instance_state(const struct instance *instance)
{
    return instance->state;
}

const char *instance_ambiguity(const struct instance *instance)
{
    return instance->ambiguous;
}

uint32_t instance_used_slots(const struct instance *instance)
{
    return instance->level.slots_used;
}

uint32_t instance_reserved_slots(const struct instance *instance)
{
    return instance->reserved;
}

struct slot_use instance_slot_use(const struct instance *instance)
{
    uint32_t lent = 0, all = instance->values->slots;
    if (instance->node->suspending)
        EACH (struct allocation, run, &instance->node->allocations)
            for (uint32_t i = 0; run->lent && i < run->count; i++)
                lent += run->shares[i].instance == instance ? run->shares[i].slots : 0;
    uint32_t busy = instance->level.slots_used - lent;
    return (struct slot_use){ busy, MIN(lent, all - MIN(all, busy)) };
}
