#include "sched/instance.h"

#include "base/number.h"
#include "sched/level.h"
#include "sched/settings.h"
#include "sched/stock.h"
#include "sched/threads.h"

struct node *node_get(struct sched *sched, const char *name)
{
    struct node *node = map_get(&sched->node_names, name);
    if (!node) {
        node = xcalloc(1, sizeof *node);
        node->name = xstrdup(name);
        map_put(&sched->node_names, name, node);
    }
    return node;
}

bool node_configure(struct sched *sched, struct node *node)
{
    node->config = catalog_find(sched->catalog, KIND_HOST, node->name);
    level_read_load(sched, &node->level, node->config, &node->borrowed, &node->reported);
    threads_follow(node);
    return level_configure(sched, &node->level, node->config ? &node->config->complex_values : &(struct strv){ 0 });
}

void node_free(struct sched *sched, struct node *node)
{
    map_remove(&sched->node_names, node->name);
    level_clear(&node->level);
    layout_free(&node->layout);
    free(node->layout_text);
    free(node->reported_layout);
    vec_free(&node->instances);
    vec_free(&node->allocations);
    strv_free(&node->borrowed);
    strv_free(&node->reported);
    free(node->name);
    free(node);
}

struct instance *instance_new(struct sched *sched, struct cluster_queue *queue, struct node *node)
{
    struct instance *instance = xmalloc(sizeof *instance);
    *instance = (struct instance){ .name = xasprintf("%s@%s", queue->name, node->name),
                                   .values = xmalloc(sizeof(struct queue)),
                                   .queue = queue,
                                   .node = node,
                                   .expected_seconds = INFINITY };
    vec_push(&node->instances, instance);
    map_put(&queue->instances, node->name, instance);
    map_put(&sched->instance_names, instance->name, instance);
    settings_apply(sched, instance);
    if (sched->hooks.instance_added)
        instance->state = sched->hooks.instance_added(instance, sched->hooks.context);
    return instance;
}

/* complex_values win over the queue's own attributes. */
static void offer_attribute(const struct sched *sched, struct instance *instance, const char *name, const char *text,
                            double number)
{
    const struct resource *resource = map_get(&sched->resource_names, name);
    if (resource && !stock_at(&instance->level, resource)->fixed.text)
        stock_get(&instance->level, resource)->fixed = (struct value){ text_or(text, ""), number };
}

void instance_configure(struct sched *sched, struct instance *instance)
{
    const struct queue *values = instance->values;
    instance->hours = values->calendar ? map_get(&sched->calendars, values->calendar) : NULL;
    if (!values->expected_run_time || !parse_duration(values->expected_run_time, &instance->expected_seconds))
        instance->expected_seconds = INFINITY;
    subordination_free(&instance->subordination);
    subordination_parse(&values->subordinates, &instance->subordination,
                        &(struct error){ 0 }); /* checked when it was set */
    level_configure(sched, &instance->level, &values->complex_values);
    offer_attribute(sched, instance, "qname", values->name, 0);
    offer_attribute(sched, instance, "hostname", instance->node->name, 0);
    offer_attribute(sched, instance, "tmpdir", values->tmpdir, 0);
    offer_attribute(sched, instance, "calendar", text_or(values->calendar, "NONE"), 0);
    offer_attribute(sched, instance, "slots", NULL, values->slots);
    offer_attribute(sched, instance, "seq_no", NULL, values->seq_no);
    offer_attribute(sched, instance, "rerun", NULL, values->rerun);
    offer_attribute(sched, instance, "min_cpu_interval", NULL, values->min_cpu_interval.value);
}

void instance_free(struct sched *sched, struct instance *instance)
{
    map_remove(&sched->instance_names, instance->name);
    map_remove(&instance->queue->instances, instance->node->name);
    vec_remove(&instance->node->instances, instance);
    level_clear(&instance->level);
    settings_release(sched, instance);
    subordination_free(&instance->subordination);
    free(instance->values);
    free(instance->quota_rules);
    free(instance->name);
    free(instance);
}
