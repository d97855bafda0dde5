#include "sched/granted.h"

#include "sched/describe.h"
#include "sched/stock.h"
#include "sched/want.h"

static double in_units(const struct resource *resource, double amount)
{
    return resource->centry->type == TYPE_MEMORY ? amount / GIB : amount;
}

double consumable_capacity(const struct level *level, const struct resource *resource, bool of_host)
{
    if (!resource->centry->consumable || resource->centry->relation == RELATION_EXCL)
        return 0;
    struct value capacity = level_capacity(level, resource, of_host);
    return capacity.text && isfinite(capacity.number) ? capacity.number : 0;
}

/* Queues that overlap share the host's processors, and its other resources. */
double node_capacity(const struct sched *sched, const struct node *node, const struct resource *resource)
{
    double own = consumable_capacity(&node->level, resource, true), largest = 0, sum = 0;
    EACH (struct instance, instance, &node->instances) {
        double of_queue =
            resource == sched->slots ? instance->values->slots : consumable_capacity(&instance->level, resource, false);
        largest = MAX(largest, instance->state & INSTANCE_ORPHANED ? 0 : of_queue);
        sum += instance->state & INSTANCE_ORPHANED ? 0 : of_queue;
    }
    if (resource != sched->slots)
        return own > 0 ? own : largest;
    if (stock_at(&node->level, resource)->fixed.text)
        return MIN(own, sum);
    const struct resource *processors = map_get(&sched->resource_names, "num_proc");
    const struct stock *stock = processors ? stock_at(&node->level, processors) : &no_stock;
    return MAX(largest, MIN(sum, stock->fixed.text ? stock->fixed.number : stock->load.number));
}

static double instance_capacity(const struct sched *sched, const struct instance *instance,
                                const struct resource *resource)
{
    return resource == sched->slots ? MIN(instance->values->slots, node_capacity(sched, instance->node, resource))
                                    : consumable_capacity(&instance->level, resource, false);
}

enum exclusion { EXCLUDES_NONE, EXCLUDES_IN_QUEUE, EXCLUDES_ON_HOST };

static enum exclusion exclusion_of(const struct sched *sched, const struct wants *wants, const struct share *share)
{
    enum exclusion found = EXCLUDES_NONE;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        const struct resource *resource = want->resource;
        if (!resource || resource->centry->relation != RELATION_EXCL || want_amount(want, share) <= 0)
            continue;
        if (stock_at(&share->instance->node->level, resource)->fixed.text ||
            stock_at(&sched->global, resource)->fixed.text)
            return EXCLUDES_ON_HOST;
        found = stock_at(&share->instance->level, resource)->fixed.text ? EXCLUDES_IN_QUEUE : found;
    }
    return found;
}

/* A default is taken only where there is a capacity. */
static bool is_taken(const struct sched *sched, const struct want *want, const struct instance *instance)
{
    const struct resource *resource = want->resource;
    return want->requested || resource == sched->slots || stock_at(&sched->global, resource)->fixed.text ||
           level_capacity(&instance->node->level, resource, true).text ||
           stock_at(&instance->level, resource)->fixed.text;
}

/* Of what is no consumable, memory counts for each slot, as its limit does, and any other number once. */
static double requested_amount(const struct want *want, const struct share *share)
{
    const struct centry *centry = want->resource->centry;
    if (centry->consumable || !centry_can_be_held(centry) || !isfinite(want->value.number))
        return 0;
    bool of_master = share->is_master && want_is_for(want, share),
         of_others = centry->type == TYPE_MEMORY && want_is_for(want, &(struct share){ .is_spared = share->is_spared });
    return MAX(0, want->value.number) * (of_master + of_others * (share->slots - share->is_master));
}

static struct holding *holding_for(struct buf *list, size_t start, const struct resource *resource)
{
    for (size_t at = start; at < list->size; at += sizeof(struct holding))
        if (((struct holding *)(list->data + at))->resource == resource->centry->name)
            return (struct holding *)(list->data + at);
    buf_append(list, &(struct holding){ resource->centry->name }, sizeof(struct holding));
    return (struct holding *)(list->data + list->size) - 1;
}

static double taken_on_host(const struct allocation *whole, const struct node *node, const struct resource *resource)
{
    double amount = 0;
    for (const struct share *share = whole->shares; share < whole->shares + whole->count; share++)
        amount += share->instance->node == node ? wants_amount(&whole->category->hard, resource, share) : 0;
    return amount;
}

static void add_kept(const struct sched *sched, const struct wants *wants, const struct share *share,
                     const struct allocation *whole, size_t start, struct buf *out)
{
    enum exclusion exclusion = exclusion_of(sched, wants, share);
    bool on_host = exclusion == EXCLUDES_ON_HOST;
    EACH (struct resource, resource, exclusion ? &sched->resources : &(struct vec){ 0 }) {
        double capacity = on_host ? node_capacity(sched, share->instance->node, resource)
                                  : instance_capacity(sched, share->instance, resource);
        if (capacity <= 0)
            continue;
        double taken = on_host && whole ? taken_on_host(whole, share->instance->node, resource)
                                        : wants_amount(wants, resource, share);
        if (on_host && !share->first_on_host && !whole)
            holding_for(out, start, resource)->booked = 0;
        else if (capacity > taken && (!on_host || share->first_on_host))
            holding_for(out, start, resource)->kept = in_units(resource, capacity - taken);
    }
}

void share_list_holdings(const struct sched *sched, const struct category *category, const struct share *share,
                         const struct allocation *whole, struct buf *out)
{
    const struct wants *wants = &category->hard;
    size_t start = out->size;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        if (!want->resource || !is_taken(sched, want, share->instance))
            continue;
        double booked = want_amount(want, share), requested = requested_amount(want, share);
        if (booked <= 0 && requested <= 0)
            continue;
        struct holding *holding = holding_for(out, start, want->resource);
        holding->booked += in_units(want->resource, booked);
        holding->requested += in_units(want->resource, requested);
    }
    add_kept(sched, wants, share, whole, start, out);
}

void sched_list_holdings(const struct sched *sched, const struct allocation *allocation, struct vec *out)
{
    AUTO(buf_free) struct buf list = { 0 };
    for (uint32_t place = 0; place < allocation->count; place++) {
        list.size = 0;
        share_list_holdings(sched, allocation->category, &allocation->shares[place], allocation, &list);
        for (size_t at = 0; at < list.size; at += sizeof(struct holding)) {
            struct holding holding = *(struct holding *)(list.data + at);
            holding.place = place;
            holding.booked = holding.resource == sched->slots->centry->name ? 0 : holding.booked;
            if (holding.booked <= 0 && holding.requested <= 0 && holding.kept <= 0)
                continue;
            holding.resource = xstrdup(holding.resource);
            vec_push(out, memcpy(xmalloc(sizeof holding), &holding, sizeof holding));
        }
    }
}

bool allocation_has_lent(const struct allocation *allocation, const char *resource)
{
    const struct wants *wants = &allocation->category->hard;
    for (const struct want *want = wants->items; allocation->lent && want < wants->items + wants->count; want++)
        if (want->resource && streq(want->resource->centry->name, resource))
            return want->resource->centry->consumable && resource_is_freed(want->resource, allocation->lent);
    return false;
}

void sched_describe_capacity(const struct sched *sched, const struct node *node, struct buf *out)
{
    EACH (struct resource, resource, &sched->resources) {
        double capacity = !resource->centry->consumable ? 0
                          : node                        ? node_capacity(sched, node, resource)
                                                        : consumable_capacity(&sched->global, resource, false);
        if (capacity > 0)
            buf_printf(out, " %s=%.12g", resource->centry->name, in_units(resource, capacity));
    }
    EACH (struct instance, instance, node ? &node->instances : &(struct vec){ 0 })
        if (!(instance->state & INSTANCE_ORPHANED))
            buf_printf(out, " %s@=%.0f", instance->values->name, instance_capacity(sched, instance, sched->slots));
}
