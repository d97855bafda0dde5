/* One request against one queue instance, with the reasons in Grid Engine's words. */
#include "sched/internal.h"

#include "base/number.h"
#include "base/text.h"

#define ROUNDING 1e-9 /* so that ten requests of 0.1 fill a capacity of 1 */
#define MOST_OFFERS 4

/* Recent jobs count as load before the host reports it. */
static double adjusted_load(const struct sched *sched, const struct node *node, const struct resource *resource)
{
    double change = resource->adjustment * node->recent_slots;
    if (change != 0 && text_after(resource->centry->name, "np_")) {
        const struct resource *processors = map_get(&sched->resource_names, "num_proc");
        change /= processors ? MAX(1, node->level.load[processors->index].number) : 1;
    }
    bool more_is_worse = resource->centry->relation == RELATION_GE || resource->centry->relation == RELATION_GT;
    return node->level.load[resource->index].number + (more_is_worse ? change : -change);
}

static size_t collect_offers(const struct sched *sched, const struct site *site, const struct resource *resource,
                             struct offer offers[MOST_OFFERS], const struct level *from[MOST_OFFERS])
{
    const struct level *levels[] = { &sched->global, site->node ? &site->node->level : NULL,
                                     site->instance ? &site->instance->level : NULL };
    uint32_t index = resource->index;
    bool consumable = resource->centry->consumable;
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
        const struct level *level = levels[i];
        if (level && level->fixed[index].text) {
            from[count] = level;
            offers[count] = (struct offer){ level->fixed[index], "ghq"[i], consumable ? 'c' : 'f' };
            if (consumable && resource->centry->relation != RELATION_EXCL)
                offers[count].value.number -= level->trial[index] + (site->view == VIEW_NOW ? level->used[index] : 0);
            count++;
        }
        /* A value that the administrator set for the host replaces a steady one that it reports. */
        if (site->node && level == &site->node->level && level->load && level->load[index].text &&
            !(level->fixed[index].text && resource->steady && !consumable)) {
            from[count] = level;
            offers[count++] =
                (struct offer){ { level->load[index].text, adjusted_load(sched, site->node, resource) }, 'h', 'l' };
        }
    }
    return count;
}

bool match_offer(const struct sched *sched, const struct site *site, const struct resource *resource, struct offer *ret)
{
    struct offer offers[MOST_OFFERS];
    const struct level *from[MOST_OFFERS];
    size_t count = collect_offers(sched, site, resource, offers, from);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || resource->centry->relation <= RELATION_NE ||
            centry_number_fits(resource->centry, offers[i].value.number, ret->value.number))
            *ret = offers[i];
    return count > 0;
}

static uint32_t slots_under(const struct site *site, const struct want *want, const struct offer *offer,
                            const struct level *level)
{
    const struct centry *centry = want->resource->centry;
    double amount = want->value.number, left = offer->value.number;
    if (offer->source == 'l' && site->view == VIEW_EMPTY && !want->resource->steady)
        return UNLIMITED;
    if (centry->relation == RELATION_EXCL) {
        bool taken =
            site->view == VIEW_NOW && (amount > 0 ? level->slots_used > 0 : level->used[want->resource->index] > 0);
        return taken || amount > left ? 0 : UNLIMITED;
    }
    if (!centry_is_numeric(centry))
        return centry_text_fits(centry, want->value.text, offer->value.text) ? UNLIMITED : 0;
    if (!centry->consumable)
        return centry_number_fits(centry, amount, left) ? UNLIMITED : 0;
    if (amount == 0 || isinf(left))
        return UNLIMITED;
    double slots = left / amount + ROUNDING;
    return slots < 1 ? 0 : centry->consumable == CONSUMABLE_PER_JOB || slots >= UNLIMITED ? UNLIMITED : (uint32_t)slots;
}

uint32_t match_want(const struct sched *sched, const struct site *site, const struct want *want,
                    struct offer *ret_offer)
{
    struct offer offers[MOST_OFFERS];
    const struct level *from[MOST_OFFERS];
    size_t count = want->resource ? collect_offers(sched, site, want->resource, offers, from) : 0;
    uint32_t slots = UNLIMITED;
    ret_offer->level = 0;
    if (count == 0) {
        bool asks_nothing = want->resource && want->resource->centry->consumable && want->value.number == 0;
        return want->requested && !asks_nothing ? 0 : UNLIMITED;
    }
    for (size_t i = 0; i < count && slots; i++) {
        uint32_t here = slots_under(site, want, &offers[i], from[i]);
        slots = MIN(slots, here);
        *ret_offer = offers[i];
    }
    return slots;
}

void match_format_offer(const struct centry *centry, const struct offer *offer, struct buf *out)
{
    buf_printf(out, "%c%c:%s=", offer->level, offer->source, centry->name);
    if (!centry_is_numeric(centry))
        buf_puts(out, offer->value.text);
    else if (offer->source == 'l' && centry->type == TYPE_INT)
        buf_printf(out, "%f", offer->value.number);
    else
        centry_format(centry, offer->value.number, out);
}

static void explain_want(const struct category *category, const struct site *site, const struct want *want,
                         const struct offer *offer, struct strv *why)
{
    AUTO(buf_free) struct buf text = { 0 };
    buf_puts(&text, category->request.hard.count ? "(-l " : "(-l NONE");
    strv_join(&category->request.hard, ",", &text);
    if (offer->level == 'g')
        buf_puts(&text, ") cannot run globally");
    else if (offer->level == 'h')
        buf_printf(&text, ") cannot run at host \"%s\"", site->node->name);
    else
        buf_printf(&text, ") cannot run in queue \"%s\"", site->instance->name);
    if (!want->resource) {
        buf_puts(&text, " because job requests unknown resource");
    } else if (!offer->level) {
        buf_printf(&text, " because job requests unknown resource (%s)", want->resource->centry->name);
    } else if (want->resource->centry->relation == RELATION_EXCL) {
        buf_printf(&text, " because exclusive resource (%s) is already in use", want->resource->centry->name);
    } else {
        buf_puts(&text, " because it offers only ");
        match_format_offer(want->resource->centry, offer, &text);
    }
    strv_push(why, text.data);
}

uint32_t match_slots(const struct sched *sched, const struct category *category, const struct site *site,
                     bool as_master, struct strv *why)
{
    uint32_t slots = UNLIMITED;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count && slots;
         want++) {
        struct offer offer;
        if (!as_master && want->resource && want->resource->centry->consumable == CONSUMABLE_PER_JOB)
            continue;
        uint32_t here = match_want(sched, site, want, &offer);
        slots = MIN(slots, here);
        if (slots == 0 && why)
            explain_want(category, site, want, &offer, why);
    }
    return slots;
}

bool match_queue_list(const struct sched *sched, const struct strv *patterns, const struct instance *instance)
{
    EACH (char, pattern, patterns)
        if (catalog_queue_matches(sched->catalog, pattern, instance->values->name, instance->node->name))
            return true;
    return patterns->count == 0;
}

uint32_t match_soft_misses(const struct sched *sched, const struct category *category, const struct site *site)
{
    uint32_t misses = !match_queue_list(sched, &category->request.soft_queues, site->instance);
    struct offer offer;
    for (uint32_t i = 0; i < category->soft.count; i++)
        misses += match_want(sched, site, &category->soft.items[i], &offer) == 0;
    return misses;
}

static const char *unrequested_forced(const struct sched *sched, const struct request *request,
                                      const struct instance *instance)
{
    for (uint32_t i = 0; i < sched->resource_count; i++) {
        const struct centry *centry = sched->resources[i].centry;
        if (centry->requestable == REQUESTABLE_FORCED && !pairs_get(&request->hard, centry->name) &&
            (instance->level.fixed[i].text || instance->node->level.fixed[i].text || sched->global.fixed[i].text))
            return centry->name;
    }
    return NULL;
}

static bool offers_pe(const struct category *category, const struct instance *instance)
{
    EACH (struct pe, pe, &category->pes)
        if (strv_contains(&instance->values->pes, pe->name))
            return true;
    return false;
}

static bool admits(const struct sched *sched, const struct access *access, const struct request *request)
{
    return catalog_admits_user(sched->catalog, access, &request->owner) &&
           access_admits_project(access, request->project);
}

static const char *static_obstacle(const struct sched *sched, const struct category *category,
                                   const struct instance *instance)
{
    const struct request *request = &category->request;
    const struct queue *values = instance->values;
    const struct host *host = instance->node->config, *global = catalog_find(sched->catalog, KIND_HOST, GLOBAL);
    bool for_master = request->master_queues.count && match_queue_list(sched, &request->master_queues, instance);
    if (!for_master && !match_queue_list(sched, &request->hard_queues, instance))
        return "it is not contained in its hard queue list (-q)";
    if (!catalog_admits_user(sched->catalog, &values->access, &request->owner))
        return "its owner has no permission for it";
    if (!access_admits_project(&values->access, request->project))
        return "it does not have a project that the queue takes";
    if (!host || !admits(sched, &host->access, request) || !admits(sched, &global->access, request))
        return "its owner or its project has no permission for the host";
    if (request->pe && !offers_pe(category, instance))
        return "PE is not in pe list";
    if (request->immediate ? !strv_contains(&values->types, "INTERACTIVE")
                           : !request->pe && !strv_contains(&values->types, "BATCH"))
        return request->immediate ? "it is not an interactive queue" : "it is not a batch queue";
    return NULL;
}

bool match_static(const struct sched *sched, const struct category *category, const struct instance *instance,
                  struct strv *why)
{
    const char *obstacle = static_obstacle(sched, category, instance);
    const char *forced = obstacle ? NULL : unrequested_forced(sched, &category->request, instance);
    if (obstacle && why)
        strv_push_owned(why, xasprintf("cannot run in queue \"%s\" because %s", instance->name, obstacle));
    if (forced && why)
        strv_push_owned(
            why, xasprintf("does not request 'forced' resource \"%s\" of queue instance %s", forced, instance->name));
    struct site site = { instance->node, instance, VIEW_EMPTY };
    return !obstacle && !forced && match_slots(sched, category, &site, !category->request.pe, why) > 0;
}

bool match_is_candidate(const struct sched *sched, struct category *category, const struct instance *instance)
{
    if (category->candidates_epoch != sched->epoch) {
        free(category->candidates);
        category->candidates = xcalloc(sched->instances.count / 64 + 1, sizeof(uint64_t));
        category->candidates_epoch = sched->epoch;
        EACH (struct instance, other, &sched->instances)
            if (match_static(sched, category, other, NULL))
                category->candidates[other->index / 64] |= UINT64_C(1) << other->index % 64;
    }
    return category->candidates[instance->index / 64] >> instance->index % 64 & 1;
}
