/* What the hosts have and use, for the metrics. */
#include "sched/describe.h"
#include "sched/granted.h"
#include "sched/refresh.h"
#include "sched/stock.h"

uint32_t sched_node_slots(const struct sched *sched, const struct node *node)
{
    return (uint32_t)MIN(node_capacity(sched, node, sched->slots), UINT32_MAX);
}

double sched_node_load(const struct sched *sched, const struct node *node, const char *name)
{
    const struct resource *resource = node->up ? map_get(&sched->resource_names, name) : NULL;
    const struct stock *stock = resource ? stock_at(&node->level, resource) : &no_stock;
    return stock->load.text ? stock->load.number : NAN;
}

static void add_level(const struct level *level, bool of_host, struct resource_sum *sum,
                      const struct resource *resource)
{
    double capacity = consumable_capacity(level, resource, of_host);
    sum->capacity += capacity;
    sum->booked += capacity > 0 ? stock_at(level, resource)->meter.used : 0;
}

/* The outermost level that has a capacity counts: the cluster, a host, or else its queues. */
void sched_sum_resources(struct sched *sched, struct buf *out)
{
    cluster_refresh(sched);
    EACH (struct resource, resource, &sched->resources) {
        struct resource_sum sum = { resource->centry };
        if (!resource->centry->consumable || resource == sched->slots)
            continue;
        add_level(&sched->global, false, &sum, resource);
        EACH (struct node, node, sum.capacity > 0 ? &(struct vec){ 0 } : sched_nodes(sched)) {
            double before = sum.capacity;
            add_level(&node->level, true, &sum, resource);
            EACH (struct instance, instance, sum.capacity > before ? &(struct vec){ 0 } : &node->instances)
                add_level(&instance->level, false, &sum, resource);
        }
        if (sum.capacity > 0)
            buf_append(out, &sum, sizeof sum);
    }
}
