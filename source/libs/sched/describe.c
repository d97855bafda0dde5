#include "sched/describe.h"

#include "sched/internal.h"

bool sched_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                  const struct strv *resources)
{
    struct site site = { node, instance, VIEW_NOW };
    struct wants wants = { 0 };
    struct offer offer;
    bool offered = true;
    wants_compile(sched, resources, &wants);
    for (const struct want *want = wants.items; want < wants.items + wants.count; want++) {
        if (!instance && want->resource && want->resource->centry->type == TYPE_HOST)
            offered &= node && centry_text_fits(want->resource->centry, want->value.text, node->name);
        else
            offered &= match_want(sched, &site, want, &offer) > 0;
    }
    free(wants.items);
    return offered;
}

void sched_describe_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                           struct strv *out)
{
    struct site site = { node, instance, VIEW_NOW };
    for (const struct resource *resource = sched->resources; resource < sched->resources + sched->resource_count;
         resource++) {
        struct offer offer;
        struct buf text = { 0 };
        if (match_offer(sched, &site, resource, &offer)) {
            match_format_offer(resource->centry, &offer, &text);
            strv_push_owned(out, buf_take(&text));
        }
    }
}
