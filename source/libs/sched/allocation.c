#include "sched/allocation.h"

#include "sched/cluster.h"

struct allocation *allocation_new(struct category *category, const struct pe *pe, uint32_t count)
{
    struct allocation *allocation = xcalloc(1, sizeof *allocation + count * sizeof(struct share));
    allocation->category = category;
    allocation->pe = pe ? xstrdup(pe->name) : NULL;
    return allocation;
}

void allocation_add(struct allocation *allocation, struct instance *instance, uint32_t slots)
{
    bool first_on_host = true;
    for (uint32_t i = 0; i < allocation->count && instance->node->instances.count > 1; i++)
        first_on_host &= allocation->shares[i].instance->node != instance->node;
    allocation->shares[allocation->count] = (struct share){ instance, slots, allocation->count == 0, first_on_host };
    allocation->count++;
    allocation->slots += slots;
}

struct allocation *allocation_of_grants(struct sched *sched, struct category *category, const char *pe,
                                        const struct vec *grants)
{
    struct allocation *allocation = allocation_new(category, NULL, grants->count);
    allocation->pe = xstrdup(pe);
    EACH (struct grant, grant, grants)
        allocation_add(allocation, cluster_instance(sched, grant->queue, grant->host), grant->slots);
    return allocation;
}

void allocation_free(struct allocation *allocation)
{
    if (!allocation)
        return;
    EACH (struct map_grant, grant, &allocation->map_grants)
        object_free(&map_grant_type, grant);
    vec_free(&allocation->map_grants);
    free(allocation->pe);
    free(allocation);
}

const struct request *allocation_request(const struct allocation *allocation)
{
    return &allocation->category->request;
}

void allocation_list_grants(const struct allocation *allocation, struct vec *grants)
{
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        struct grant *grant = xmalloc(sizeof *grant);
        *grant = (struct grant){ xstrdup(share->instance->values->name), xstrdup(share->instance->node->name),
                                 share->slots };
        vec_push(grants, grant);
    }
}
