#include "sched/cluster.h"

#include "sched/instance.h"
#include "sched/level.h"
#include "sched/maps.h"
#include "sched/node.h"
#include "sched/settings.h"
#include "sched/sleep.h"
#include "sched/stock.h"

/* What bringing queues up to date has done. A rebuild needs none of it. */
struct aftermath {
    struct vec added; /* instances that sched->instances lacks */
    bool removed;     /* some of those are NULL */
    struct map nodes; /* whose instances have changed */
};

static uint32_t place_of_node(const struct sched *sched, const char *name)
{
    uint32_t low = 0, high = sched->nodes.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(((const struct node *)sched->nodes.items[middle])->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct node *node_enter(struct sched *sched, const char *name)
{
    bool is_new = !map_get(&sched->node_names, name);
    struct node *node = node_get(sched, name);
    if (is_new && !sched->stale)
        vec_insert(&sched->nodes, place_of_node(sched, name), node);
    return node;
}

static void node_settle(struct sched *sched, struct node *node)
{
    if (node->config || node->instances.count) {
        node_update(sched, node);
        categories_stir(sched, node);
        return;
    }
    vec_remove_at(&sched->nodes, place_of_node(sched, node->name));
    vec_remove(&sched->stirred, node);
    node_free(sched, node);
}

static void touch(struct sched *sched, struct instance *instance, struct aftermath *aftermath)
{
    if (sched->stale)
        return;
    instance_close(sched, instance);
    map_put(&aftermath->nodes, instance->node->name, instance->node);
}

/* Keeps the set states of an instance that exists. */
static void adopt(struct sched *sched, struct cluster_queue *queue, const char *host, struct aftermath *aftermath)
{
    struct instance *instance = map_get(&queue->instances, host);
    if (instance && !(instance->state & INSTANCE_ORPHANED) && settings_are_current(instance))
        return;
    if (instance) {
        touch(sched, instance, aftermath);
        settings_apply(sched, instance);
    } else {
        vec_push(&aftermath->added, instance = instance_new(sched, queue, node_enter(sched, host)));
        touch(sched, instance, aftermath);
    }
    instance->state = (instance->state & INSTANCE_SET_STATES) | (instance->ambiguous ? INSTANCE_AMBIGUOUS : 0);
    if (!sched->stale)
        instance_configure(sched, instance);
}

/* It stays as an orphan while it is in use. */
static void disown(struct sched *sched, struct instance *instance, struct aftermath *aftermath)
{
    touch(sched, instance, aftermath);
    instance->state |= INSTANCE_ORPHANED;
    if (instance->level.slots_used || sched_is_reserved(sched, instance))
        return;
    if (sched->hooks.instance_removed)
        sched->hooks.instance_removed(instance, sched->hooks.context);
    if (!sched->stale)
        sched->instances.items[instance->index] = NULL;
    aftermath->removed = true;
    instance_free(sched, instance);
}

static void follow_queue(struct sched *sched, struct cluster_queue *queue, bool everywhere, struct aftermath *aftermath)
{
    const struct queue *config = catalog_find(sched->catalog, KIND_QUEUE, queue->name);
    AUTO(strv_free) struct strv concerned = { 0 };
    AUTO(map_free) struct map hosts = { 0 };
    if (config && !settings_follow(sched, queue, config, &concerned) && !everywhere) {
        EACH (char, host, &concerned) {
            const struct instance *instance = map_get(&queue->instances, host);
            if (instance && !(instance->state & INSTANCE_ORPHANED))
                adopt(sched, queue, host, aftermath);
        }
        return;
    }
    if (config) {
        settings_resolve_groups(sched, queue);
        catalog_resolve_hosts(sched->catalog, &config->hosts, &hosts);
    }
    MAP_EACH (const char, host, &hosts)
        adopt(sched, queue, host, aftermath);
    if (map_count(&queue->instances) > map_count(&hosts))
        MAP_EACH (struct instance, instance, &queue->instances)
            if (!map_get(&hosts, instance->node->name))
                disown(sched, instance, aftermath);
    if (!config && map_count(&queue->instances) == 0)
        settings_free_queue(sched, queue);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct instance *const *)a)->name, (*(struct instance *const *)b)->name);
}

static void enlist(struct sched *sched, struct instance *instance)
{
    instance->index = sched->instances.count;
    vec_push(&sched->instances, instance);
}

/* Those that stay keep their order, on which that of the open ones depends. */
static void merge_instances(struct sched *sched, struct vec *added)
{
    AUTO(vec_free) struct vec old = sched->instances;
    uint32_t next = 0;
    sched->instances = (struct vec){ 0 };
    vec_sort(added, compare_names);
    for (uint32_t i = 0; i < old.count; i++) {
        if (!old.items[i])
            continue;
        while (next < added->count && compare_names(&added->items[next], &old.items[i]) < 0)
            enlist(sched, added->items[next++]);
        enlist(sched, old.items[i]);
    }
    while (next < added->count)
        enlist(sched, added->items[next++]);
}

static void aftermath_free(struct aftermath *aftermath)
{
    vec_free(&aftermath->added);
    map_free(&aftermath->nodes);
}

static void settle(struct sched *sched, struct aftermath *aftermath)
{
    if (aftermath->added.count || aftermath->removed)
        merge_instances(sched, &aftermath->added);
    MAP_EACH (struct node, node, &aftermath->nodes)
        node_settle(sched, node);
}

void cluster_follow_queue(struct sched *sched, const char *name)
{
    AUTO(aftermath_free) struct aftermath aftermath = { 0 };
    follow_queue(sched, settings_queue(sched, name), false, &aftermath);
    settle(sched, &aftermath);
}

bool cluster_uses_hostgroup(const struct sched *sched, const char *name)
{
    MAP_EACH (const struct cluster_queue, queue, &sched->queues)
        if (map_get(&queue->groups, name))
            return true;
    return false;
}

void cluster_follow_hostgroup(struct sched *sched, const char *name)
{
    AUTO(aftermath_free) struct aftermath aftermath = { 0 };
    MAP_EACH (struct cluster_queue, queue, &sched->queues)
        if (map_get(&queue->groups, name))
            follow_queue(sched, queue, true, &aftermath);
    settle(sched, &aftermath);
}

static void book_ids(struct sched *sched, const struct node *node, int sign)
{
    EACH (struct allocation, allocation, &node->allocations)
        maps_book(sched, &allocation->map_grants, sign);
    EACH (struct vec, grants, &sched->held_ids)
        maps_book(sched, grants, sign);
}

bool cluster_follow_host(struct sched *sched, const char *name)
{
    struct node *node = node_enter(sched, name);
    book_ids(sched, node, -1);
    if (node_configure(sched, node))
        return false;
    book_ids(sched, node, 1);
    node_settle(sched, node);
    return true;
}

static void build_instances(struct sched *sched)
{
    AUTO(aftermath_free) struct aftermath aftermath = { 0 };
    MAP_EACH (const struct queue, config, &sched->catalog->objects[KIND_QUEUE])
        settings_queue(sched, config->name);
    MAP_EACH (struct cluster_queue, queue, &sched->queues)
        follow_queue(sched, queue, true, &aftermath);
    AUTO(vec_free) struct vec sorted = map_sorted(&sched->instance_names);
    vec_truncate(&sched->instances, 0);
    vec_truncate(&sched->open, 0);
    EACH (struct instance, instance, &sorted) {
        instance->open = false;
        level_clear(&instance->level);
        instance_configure(sched, instance);
        enlist(sched, instance);
    }
}

static void build_global(struct sched *sched, const struct host *config)
{
    level_clear(&sched->global);
    level_configure(sched, &sched->global, &config->complex_values);
    level_read_load(sched, &sched->global, config, &sched->global_reported, NULL);
    sched->globally_exclusive = false;
    STOCKS_EACH (stock, &sched->global)
        sched->globally_exclusive |= stock->fixed.text && stock->resource->centry->relation == RELATION_EXCL;
}

static void build_nodes(struct sched *sched)
{
    MAP_EACH (const struct host, host, &sched->catalog->objects[KIND_HOST]) {
        if (streq(host->name, GLOBAL))
            build_global(sched, host);
        else
            node_get(sched, host->name);
    }
    MAP_EACH (struct node, node, &sched->node_names) {
        level_clear(&node->level);
        node_configure(sched, node);
        if (!node->config && node->instances.count == 0)
            node_free(sched, node);
    }
    vec_free(&sched->nodes);
    sched->nodes = map_sorted(&sched->node_names);
}

void cluster_build(struct sched *sched)
{
    build_instances(sched);
    build_nodes(sched);
}

void cluster_free(struct sched *sched)
{
    MAP_EACH (struct instance, instance, &sched->instance_names)
        instance_free(sched, instance);
    MAP_EACH (struct cluster_queue, queue, &sched->queues)
        settings_free_queue(sched, queue);
    MAP_EACH (struct node, node, &sched->node_names)
        node_free(sched, node);
    level_clear(&sched->global);
    vec_free(&sched->nodes);
    vec_free(&sched->instances);
    vec_free(&sched->open);
    strv_free(&sched->global_reported);
}

struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host)
{
    AUTO(freep) char *name = xasprintf("%s@%s", queue, host);
    struct instance *instance = map_get(&sched->instance_names, name);
    if (instance)
        return instance;
    sched->stale = true; /* the next refresh builds it, as an orphan */
    sched->rebuilt = false;
    return instance_new(sched, settings_queue(sched, queue), node_get(sched, host));
}
