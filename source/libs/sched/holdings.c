#include "sched/holdings.h"

#include "sched/quota.h"
#include "sched/refresh.h"
#include "sched/resource.h"
#include "sched/want.h"

bool sched_has_reservations(struct sched *sched)
{
    cluster_refresh(sched);
    return sched->config->max_reservation || map_count(&sched->advances);
}

const struct vec *sched_claims(struct sched *sched)
{
    cluster_refresh(sched);
    return &sched->claims;
}

/* The part of an allocation that lies in one object. */
struct portion {
    const struct allocation *allocation;
    const struct share *shares;
    uint32_t count;
    const char *head;
    char level;
    const char *object;
};

/* Any job takes from an exclusive resource, since it keeps exclusive jobs away. */
static void add_resource(const struct portion *portion, const struct resource *resource, struct buf *out)
{
    const struct wants *wants = &portion->allocation->category->hard;
    double amount = 0;
    for (const struct share *share = portion->shares; share < portion->shares + portion->count; share++)
        amount += resource->centry->relation == RELATION_EXCL ? share->slots : wants_amount(wants, resource, share);
    if (amount != 0)
        buf_printf(out, "%s:%c:%s:%s:%f\n", portion->head, portion->level, portion->object, resource->centry->name,
                   amount);
}

static void add_capacities(const struct sched *sched, const struct portion *portion, const struct strv *capacities,
                           struct buf *out)
{
    EACH (char, pair, capacities) {
        const struct resource *resource = resource_named(sched, pair);
        if (resource && resource->centry->consumable && (resource != sched->slots || portion->level != 'Q'))
            add_resource(portion, resource, out);
    }
}

/* Of a run in an advance reservation, Grid Engine lists only the queues. */
void sched_describe_holdings(struct sched *sched, const struct allocation *allocation, const char *head,
                             struct buf *out)
{
    const struct host *global = catalog_find(sched->catalog, KIND_HOST, GLOBAL);
    if (allocation->pe && !allocation->advance)
        buf_printf(out, "%s:P:%s:slots:%f\n", head, allocation->pe, (double)allocation->slots);
    if (!allocation->advance)
        add_capacities(sched, &(struct portion){ allocation, allocation->shares, allocation->count, head, 'G', GLOBAL },
                       &global->complex_values, out);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        const struct node *node = share->instance->node;
        struct portion in_queue = { allocation, share, 1, head, 'Q', share->instance->name };
        if (node->config && !allocation->advance)
            add_capacities(sched, &(struct portion){ allocation, share, 1, head, 'H', node->name },
                           &node->config->complex_values, out);
        add_capacities(sched, &in_queue, &share->instance->values->complex_values, out);
        add_resource(&in_queue, sched->slots, out);
        quotas_describe_share(sched, allocation, share, head, out);
    }
}
