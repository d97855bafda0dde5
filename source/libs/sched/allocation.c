#include "sched/allocation.h"

#include "sched/cluster.h"
#include "sched/want.h"

struct allocation *allocation_new(struct category *category, const struct pe *pe, uint32_t count)
{
    struct allocation *allocation = xcalloc(1, sizeof *allocation + count * sizeof(struct share));
    allocation->category = category;
    allocation->pe = pe ? xstrdup(pe->name) : NULL;
    return allocation;
}

struct share *allocation_add(struct allocation *allocation, struct instance *instance, uint32_t slots, bool is_spared)
{
    struct share *share = &allocation->shares[allocation->count];
    bool is_master = allocation->count == 0;
    *share =
        (struct share){ instance, slots, is_master, true, .first_slave = slots > is_master, .is_spared = is_spared };
    for (uint32_t i = 0; i < allocation->count && instance->node->instances.count > 1; i++) {
        bool is_neighbour = allocation->shares[i].instance->node == instance->node;
        share->first_on_host &= !is_neighbour;
        share->first_slave &= !(is_neighbour && allocation->shares[i].first_slave);
    }
    allocation->count++;
    allocation->slots += slots;
    return share;
}

struct allocation *allocation_of_grants(struct sched *sched, struct category *category, const char *pe,
                                        const struct vec *grants)
{
    struct allocation *allocation = allocation_new(category, NULL, grants->count);
    allocation->pe = xstrdup(pe);
    EACH (struct grant, grant, grants) {
        struct share *share = allocation_add(allocation, cluster_instance(sched, grant->queue, grant->host),
                                             grant->slots, grant->is_spared);
        share->thread_count = grant->thread_count;
        ids_extend(&share->threads, &grant->threads);
    }
    return allocation;
}

void allocation_free(struct allocation *allocation)
{
    if (!allocation)
        return;
    EACH (struct map_grant, grant, &allocation->map_grants)
        object_free(&map_grant_type, grant);
    vec_free(&allocation->map_grants);
    for (uint32_t i = 0; i < allocation->count; i++)
        ids_free(&allocation->shares[i].threads);
    free(allocation->pe);
    free(allocation);
}

const struct request *allocation_request(const struct allocation *allocation)
{
    return &allocation->category->request;
}

double allocation_amount(const struct allocation *allocation, const struct centry *centry, const struct node *node)
{
    const struct wants *wants = &allocation->category->hard;
    double amount = 0;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        for (uint32_t i = 0; want->resource && want->resource->centry == centry && i < allocation->count; i++)
            amount += allocation->shares[i].instance->node == node ? want_amount(want, &allocation->shares[i]) : 0;
    return amount;
}

void allocation_list_grants(const struct allocation *allocation, struct vec *grants)
{
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        struct grant *grant = xmalloc(sizeof *grant);
        *grant = (struct grant){ xstrdup(share->instance->values->name), xstrdup(share->instance->node->name),
                                 share->slots, share->is_spared, share->thread_count };
        ids_extend(&grant->threads, &share->threads);
        grant->cores = layout_name_cores(&share->instance->node->layout, &share->threads);
        vec_push(grants, grant);
    }
}
