/* What hosts and queue instances offer. */
#include "sched/describe.h"

#include "model/implicit.h"
#include "sched/category.h"
#include "sched/maps.h"
#include "sched/match.h"
#include "sched/quota.h"
#include "sched/reasons.h"
#include "sched/refresh.h"
#include "sched/resource.h"
#include "sched/stock.h"
#include "sched/tickets_share.h"
#include "sched/want.h"

static bool has_capacity(const struct sched *sched, const struct site *site, const struct resource *resource)
{
    return resource->centry->consumable && (resource->capacity_from || stock_at(&sched->global, resource)->fixed.text ||
                                            (site->node && stock_at(&site->node->level, resource)->fixed.text) ||
                                            (site->instance && stock_at(&site->instance->level, resource)->fixed.text));
}

bool sched_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                  const struct strv *resources, enum offer_basis basis)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    struct site site = { node, instance, &outlook };
    outlook.unadjusted = outlook.lasting = true;
    struct wants wants = { 0 }, filters = { 0 };
    struct offer offer;
    bool offered = true;
    wants_compile(sched, resources, &wants);
    wants_separate_id_filters(&wants, &filters);
    for (const struct want *want = wants.items; want < wants.items + wants.count; want++) {
        bool unused = basis != OFFER_FREE && want->resource && has_capacity(sched, &site, want->resource) &&
                      (basis == OFFER_IDLE || want->resource->centry->relation != RELATION_EXCL);
        outlook.view = unused ? VIEW_EMPTY : VIEW_NOW;
        if (!instance && want->resource && want->resource->centry->type == TYPE_HOST)
            offered &= node && centry_text_fits(want->resource->centry, want->value.text, node->name);
        else
            offered &= match_want(sched, &site, want, &offer) > 0;
        if (node && filters.count && want->resource && want->resource->centry->type == TYPE_RSMAP)
            offered &= maps_count(sched, &filters, &site, want) >= want->value.number;
    }
    free(filters.items);
    free(wants.items);
    return offered;
}

/* From the cluster down to the queue, load before settings: the order in which Grid Engine lists them. */
static void list_names(const struct sched *sched, const struct node *node, const struct instance *instance,
                       struct strv *out)
{
    strv_extend(out, &sched->global_reported);
    strv_extend(out, &((const struct host *)catalog_find(sched->catalog, KIND_HOST, GLOBAL))->complex_values);
    if (node) {
        strv_extend(out, &node->reported);
        strv_extend(out, &node->borrowed);
    }
    if (node && node->config)
        strv_extend(out, &node->config->complex_values);
    if (!instance)
        return;
    strv_extend(out, &instance->values->complex_values);
    strv_split(out, "qname hostname slots tmpdir seq_no rerun calendar", " ");
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        strv_push_owned(out, xasprintf("s_%s", limit_names[limit]));
        strv_push_owned(out, xasprintf("h_%s", limit_names[limit]));
    }
    strv_push(out, "min_cpu_interval");
}

static bool is_named(const struct strv *names, const struct centry *centry)
{
    return !names || strv_contains(names, "*") || strv_contains(names, centry->name) ||
           strv_contains(names, centry->shortcut);
}

void sched_describe_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                           const struct strv *names, struct strv *out)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    AUTO(strv_free) struct strv order = { 0 };
    AUTO(ids_free) struct ids seen = { 0 };
    outlook.unadjusted = true;
    list_names(sched, node, instance, &order);
    EACH (char, name, names ? names : &(struct strv){ 0 })
        if (implicit_is_named(name))
            strv_push(&order, name);
    EACH (char, pair, &order) {
        const struct resource *resource = resource_named(sched, pair);
        struct offer offer;
        struct buf text = { 0 };
        if (resource && is_named(names, resource->centry) && ids_add(&seen, resource->index) &&
            match_offer(sched, &(struct site){ node, instance, &outlook }, resource, &offer) &&
            !(node && !node->up && offer.level == 'h' && offer.source == 'l')) {
            const struct level *level = instance && offer.level == 'q' ? &instance->level
                                        : node && offer.level == 'h'   ? &node->level
                                                                       : &sched->global;
            if (resource->centry->relation == RELATION_EXCL && stock_at(level, resource)->meter.used > 0)
                offer.value.number = 0;
            /* For a queue, Grid Engine takes a load that is below its level's capacity for what is left of that. */
            if (instance && offer.source == 'l' && resource->centry->consumable &&
                stock_at(level, resource)->fixed.text)
                offer.source = 'c';
            offer_format(resource->centry, &offer, false, &text);
            strv_push_owned(out, buf_take(&text));
        }
    }
}

void sched_describe_consumables(struct sched *sched, const struct node *node, const struct instance *instance,
                                const struct strv *names, struct buf *out)
{
    cluster_refresh(sched);
    const struct level *level = instance ? &instance->level : node ? &node->level : &sched->global;
    STOCKS_EACH (stock, level) {
        const struct centry *centry = stock->resource->centry;
        if (centry->consumable && stock->fixed.text && isfinite(stock->fixed.number) && is_named(names, centry))
            buf_printf(out, "%s%s=%f=%f", out->size ? "," : "", centry->name, stock->meter.used, stock->fixed.number);
    }
}

/* Here alone, Grid Engine gives a consumable three decimals and no unit, and a fixed value as it was written. */
static void format_alarm(const struct centry *centry, const struct offer *offer, struct buf *out)
{
    if (offer->source == 'c')
        buf_printf(out, "%cc:%s=%8.3f", offer->level, centry->name, offer->value.number);
    else if (offer->source == 'f' && *text_or(offer->value.text, ""))
        buf_printf(out, "%cf:%s=%s", offer->level, centry->name, offer->value.text);
    else
        offer_format(centry, offer, false, out);
}

void sched_describe_alarms(struct sched *sched, const struct instance *instance, bool of_suspension, struct strv *out)
{
    EACH (char, threshold, of_suspension ? &instance->values->suspend_thresholds : &instance->values->load_thresholds) {
        AUTO(freep) char *name = pair_name(threshold);
        AUTO(buf_free) struct buf text = { 0 };
        struct offer offer;
        const struct resource *resource = match_threshold(sched, instance, threshold, false, &offer);
        if (instance->state & INSTANCE_UNKNOWN) {
            strv_push_owned(out, xasprintf("error: no value for \"%s\" because execd is in unknown state", name));
        } else if (!of_suspension && threshold_lacks_value(sched, instance, threshold)) {
            strv_push_owned(out, xasprintf("error: no complex attribute for threshold %s", name));
        } else if (resource) {
            format_alarm(resource->centry, &offer, &text);
            strv_push_owned(out, xasprintf("alarm %s %s-threshold=%s", text.data, of_suspension ? "suspend" : "load",
                                           pair_value(threshold)));
        }
    }
}

double sched_job_contribution(struct sched *sched, const struct sched_job *job, const char *resource)
{
    cluster_refresh(sched);
    category_refresh(sched, job->category);
    const struct wants *wants = &job->category->hard;
    double urgency = 0;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        urgency +=
            want->resource && streq(want->resource->centry->name, resource) ? want_urgency(job->category, want) : 0;
    return urgency;
}

bool sched_describe_shares(struct sched *sched, uint64_t now_usec, struct vec *rows)
{
    cluster_refresh(sched);
    return shares_describe(sched, now_usec, rows);
}

void sched_describe_quotas(struct sched *sched, void (*visit)(const struct quota_use *use, void *context),
                           void *context)
{
    cluster_refresh(sched);
    quotas_describe(sched, visit, context);
}
