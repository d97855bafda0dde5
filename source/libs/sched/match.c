#include "sched/match.h"

#include "model/job_class.h"
#include "sched/funds.h"
#include "sched/maps.h"
#include "sched/meter.h"
#include "sched/pool.h"
#include "sched/quota.h"
#include "sched/resource.h"
#include "sched/stock.h"
#include "sched/submitter.h"
#include "sched/units.h"
#include "sched/want.h"

#define MOST_OFFERS 7

/* An offer, and the level that makes it. */
struct bid {
    struct offer offer;
    const struct level *level;
    bool has_capacity; /* that level has */
};

/* Recent jobs count as load before the host reports it. */
static double load_adjustment(const struct sched *sched, const struct node *node, const struct resource *resource)
{
    double change = resource->adjustment * node->recent_slots;
    if (change != 0 && text_after(resource->centry->name, "np_")) {
        const struct resource *processors = map_get(&sched->resource_names, "num_proc");
        change /= processors ? MAX(1, stock_at(&node->level, processors)->load.number) : 1;
    }
    bool more_is_worse = resource->centry->relation == RELATION_GE || resource->centry->relation == RELATION_GT;
    return more_is_worse ? change : -change;
}

static double left_at(const struct sched *sched, const struct site *site, const struct level *level,
                      const struct resource *resource, const struct stock *stock)
{
    double capacity = stock->fixed.number;
    const struct pool *pool = advance_pool(site->outlook->advance, level, resource);
    double left = pool && isfinite(capacity) ? pool->capacity - meter_peak(sched, &pool->meter, site)
                                             : capacity - meter_peak(sched, &stock->meter, site);
    if (stock->meter.borrowed > 0) /* what is lent is booked twice */
        left = fmax(left, fmin(0, left + stock->meter.borrowed));
    return resource->centry->type == TYPE_RSMAP ? fmin(left, maps_left(sched, site, level, resource)) : left;
}

static size_t collect_bids(const struct sched *sched, const struct site *site, const struct resource *resource,
                           struct bid bids[MOST_OFFERS])
{
    const struct level *levels[] = { &sched->global, site->node ? &site->node->level : NULL,
                                     site->instance ? &site->instance->level : NULL };
    bool consumable = resource->centry->consumable;
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
        const struct level *level = levels[i];
        if (!level)
            continue;
        struct stock filled;
        const struct stock *stock =
            i == 1 && resource->load_from ? stock_filled_in(level, resource, &filled) : stock_at(level, resource);
        if (stock->fixed.text) {
            bids[count] = (struct bid){ { stock->fixed, "ghq"[i], consumable ? 'c' : 'f' }, level, true };
            if (consumable && resource->centry->relation != RELATION_EXCL)
                bids[count].offer.value.number = left_at(sched, site, level, resource, stock);
            count++;
        }
        /* A value that the administrator set for the host replaces a steady one that it reports. */
        if (stock->load.text && !(stock->fixed.text && resource->steady && !consumable)) {
            bids[count] = (struct bid){ { stock->load, "ghq"[i], 'l' }, level, stock->fixed.text != NULL };
            bids[count++].offer.value.number +=
                i == 1 && site->node && !site->outlook->unadjusted ? load_adjustment(sched, site->node, resource) : 0;
        }
    }
    if (site->instance && resource->limit != LIMIT_COUNT) { /* it holds for each slot, and is never used up */
        const struct queue *queue = site->instance->values;
        double most = (resource->hard ? queue->hard : queue->soft)[resource->limit].value;
        bids[count++] = (struct bid){ { { "", most }, 'q', 'f' }, &site->instance->level };
    } else if (site->instance && resource->is_expected_time) {
        bids[count++] = (struct bid){ { { "", site->instance->expected_seconds }, 'q', 'f' }, &site->instance->level };
    }
    return count;
}

static bool is_stricter(const struct centry *centry, double value, double other)
{
    return centry_is_numeric(centry) && centry->relation > RELATION_NE && centry->relation != RELATION_EXCL &&
           value != other && centry_number_fits(centry, value, other);
}

/* The strictest bid. Among equals, and among values without an order, that of the outermost level. */
bool match_offer(const struct sched *sched, const struct site *site, const struct resource *resource, struct offer *ret)
{
    struct bid bids[MOST_OFFERS];
    size_t count = collect_bids(sched, site, resource, bids);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || is_stricter(resource->centry, bids[i].offer.value.number, ret->value.number))
            *ret = bids[i].offer;
    return count > 0;
}

const struct resource *match_threshold(const struct sched *sched, const struct instance *instance,
                                       const char *threshold, bool adjusted, struct offer *ret)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    struct value limit;
    outlook.unadjusted = !adjusted;
    const struct resource *resource = resource_of_pair(sched, threshold, &limit);
    if (!resource || !match_offer(sched, &(struct site){ instance->node, instance, &outlook }, resource, ret))
        return NULL;
    bool crossed = centry_is_numeric(resource->centry)
                       ? centry_number_fits(resource->centry, ret->value.number, limit.number)
                       : centry_text_fits(resource->centry, limit.text, ret->value.text);
    return crossed ? resource : NULL;
}

bool threshold_lacks_value(const struct sched *sched, const struct instance *instance, const char *threshold)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    const struct resource *resource = resource_named(sched, threshold);
    return resource && !sched->catalog->config->qmaster.simulate_execds &&
           !match_offer(sched, &(struct site){ instance->node, instance, &outlook }, resource, &(struct offer){ 0 });
}

/* An exclusive job needs the level empty, and any other needs it free of exclusive jobs. Its own trial does not count.
 */
static bool is_excluded(const struct sched *sched, const struct site *site, const struct want *want,
                        const struct level *level)
{
    const struct resource *rival = want->value.number > 0 ? sched->slots : want->resource;
    const struct pool *pool = advance_pool(site->outlook->advance, level, rival);
    const struct meter *meter = pool ? &pool->meter : &stock_at(level, rival)->meter;
    if (site->outlook->advance && !pool)
        return false;
    return meter_peak(sched, meter, site) - meter_trial(meter, site) > 0.5;
}

double match_total(const struct node *node, const struct resource *resource)
{
    const struct value *total = node && resource->total ? &stock_at(&node->level, resource->total)->load : NULL;
    if (!total || !total->text || (node->config && pairs_get(&node->config->load_scaling, resource->centry->name)))
        return INFINITY;
    return fmax(total->number, stock_at(&node->level, resource)->load.number);
}

/* What is booked of a consumable then says more than its load does. */
static bool is_outlived(const struct site *site, const struct want *want, const struct bid *bid)
{
    return bid->offer.level == 'h' && site->node && site->node->has_outlived_load && bid->has_capacity &&
           want->resource->centry->consumable;
}

static uint32_t slots_under(const struct sched *sched, const struct site *site, const struct want *want,
                            const struct bid *bid)
{
    const struct centry *centry = want->resource->centry;
    double amount = want->value.number, left = bid->offer.value.number;
    if (bid->offer.source == 'l' && !want->resource->steady &&
        (site->outlook->view != VIEW_NOW || is_outlived(site, want, bid))) {
        left = site->outlook->lasting || bid->offer.level != 'h' ? INFINITY : match_total(site->node, want->resource);
        if (isinf(left))
            return UNLIMITED;
    }
    if (centry->relation == RELATION_EXCL)
        return is_excluded(sched, site, want, bid->level) || amount > left ? 0 : UNLIMITED;
    if (!centry_is_numeric(centry))
        return centry_text_fits(centry, want->value.text, bid->offer.value.text) ? UNLIMITED : 0;
    if (centry->consumable && bid->offer.source == 'f' && !want->requested) /* a limit does not judge a default */
        return UNLIMITED;
    const struct stock *stock = stock_at(bid->level, want->resource);
    if (!centry->consumable || bid->offer.source == 'f' || !bid->has_capacity)
        return centry_number_fits(centry, amount, left) ? UNLIMITED : 0;
    return want_slots_in(
        want, bid->offer.source == 'l' ? left + stock->meter.unloaded - meter_trial(&stock->meter, site) : left);
}

/* A job in an advance reservation cannot ask for what exists only as a capacity that the reservation has no part of. */
static bool is_out_of_reach(const struct site *site, const struct want *want, const struct bid *bids, size_t count)
{
    if (!site->outlook->advance || !want->requested || want->value.number == 0)
        return false;
    for (const struct bid *bid = bids; bid < bids + count; bid++)
        if (bid->offer.source != 'c' || advance_pool(site->outlook->advance, bid->level, want->resource))
            return false;
    return true;
}

uint32_t match_want(const struct sched *sched, const struct site *site, const struct want *want,
                    struct offer *ret_offer)
{
    struct bid bids[MOST_OFFERS];
    size_t count = want->resource ? collect_bids(sched, site, want->resource, bids) : 0;
    uint32_t slots = UNLIMITED;
    ret_offer->level = 0;
    if (count == 0) {
        bool asks_nothing = want->resource && want->resource->centry->consumable && want->value.number == 0;
        return want->requested && !asks_nothing ? 0 : UNLIMITED;
    }
    for (size_t i = 0; i < count && slots; i++) {
        uint32_t here = slots_under(sched, site, want, &bids[i]);
        slots = MIN(slots, here);
        *ret_offer = bids[i].offer;
    }
    if (!is_out_of_reach(site, want, bids, count))
        return slots;
    ret_offer->value.number = 0;
    return 0;
}

/* With reservations on, a job does not start into a time when its queue is closed. */
static bool meets_calendar(const struct sched *sched, const struct site *site)
{
    const struct opening_hours *hours = site->instance->hours;
    const struct outlook *outlook = site->outlook;
    if (!hours || outlook->view == VIEW_EMPTY || outlook->advance)
        return true;
    uint64_t end = outlook_end(sched, outlook, site->instance);
    if (outlook->view == VIEW_NOW)
        return !sched->config->max_reservation || end <= hours->closes_usec;
    if (end == NEVER)
        return hours->state == CALENDAR_ON && hours->closes_usec == NEVER;
    return timetable_next_closing(&hours->timetable, outlook->start_usec, end) == end;
}

static uint32_t match_wants(const struct sched *sched, const struct category *category, const struct site *site,
                            const struct share *roles, struct obstacle *ret)
{
    uint32_t slots = UNLIMITED;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count && slots;
         want++) {
        uint32_t consumable = want->resource ? want->resource->centry->consumable : CONSUMABLE_NO;
        bool exclusive = consumable && want->resource->centry->relation == RELATION_EXCL;
        if (!want_is_for(want, roles) ||
            (consumable == CONSUMABLE_PER_JOB && !roles->is_master && !(exclusive && !want->requested)) ||
            (consumable == CONSUMABLE_PER_HOST &&
             !(want->scope == WANT_FOR_SLAVES ? roles->first_slave : roles->first_on_host)) ||
            (site->outlook->in_advance && !exclusive && !want_is_reserved(sched, want)))
            continue;
        uint32_t here = match_want(sched, site, want, &ret->offer);
        if (here && category->id_filters.count && want->resource && want->resource->centry->type == TYPE_RSMAP) {
            ret->offer.value.number = maps_count(sched, &category->id_filters, site, want);
            here = MIN(here, want_slots_in(want, ret->offer.value.number));
        }
        slots = MIN(slots, here);
        ret->want = want;
    }
    ret->kind = slots ? OBSTACLE_NONE : OBSTACLE_RESOURCE;
    ret->everywhere = !slots && ret->offer.level == 'g' && !sched->planning && !category->id_filters.count;
    return slots;
}

bool instance_matches(const struct instance *instance, const struct catalog *catalog, const char *pattern)
{
    return catalog_queue_matches(catalog, pattern, instance->values->name, instance->node->name);
}

bool match_queue_list(const struct sched *sched, const struct strv *patterns, const struct instance *instance)
{
    EACH (char, pattern, patterns)
        if (instance_matches(instance, sched->catalog, pattern))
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

static bool lacks_forced(const struct sched *sched, const struct request *request, const struct strv *of_scope,
                         const struct instance *instance, struct obstacle *ret)
{
    const struct level *levels[] = { &sched->global, &instance->node->level, &instance->level };
    EACH (struct resource, resource, &sched->forced) {
        const struct centry *centry = resource->centry;
        if (pairs_get(&request->hard, centry->name) || pairs_get(of_scope, centry->name))
            continue;
        for (size_t k = 0; k < ARRAY_SIZE(levels); k++) {
            bool is_limit = levels[k] == &instance->level && resource->limit != LIMIT_COUNT;
            const struct stock *stock = stock_at(levels[k], resource);
            if (is_limit || stock->fixed.text || stock->load.text) {
                *ret = (struct obstacle){ OBSTACLE_FORCED, centry->name, .offer.level = "ghq"[k] };
                return true;
            }
        }
    }
    return false;
}

/* What match_static() leaves open for a job with scopes. */
static bool suits_role(const struct sched *sched, const struct request *request, const struct instance *instance,
                       const struct share *roles, struct obstacle *ret)
{
    bool is_listed =
        roles->is_master
            ? match_queue_list(sched, request->master_queues.count ? &request->master_queues : &request->hard_queues,
                               instance)
            : match_queue_list(sched, &request->hard_queues, instance) &&
                  (roles->is_spared || match_queue_list(sched, &request->slave_queues, instance));
    *ret = (struct obstacle){ OBSTACLE_RULE, .rule = RULE_QUEUE_LIST };
    return is_listed &&
           !lacks_forced(sched, request,
                         roles->is_master || roles->is_spared ? &request->master_hard : &request->slave_hard, instance,
                         ret);
}

uint32_t match_slots(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret)
{
    if (category->has_scopes && !suits_role(sched, &category->request, site->instance, roles, ret))
        return 0;
    uint32_t slots = match_wants(sched, category, site, roles, ret);
    if (slots && category->binding.amount) {
        uint32_t allowed = units_allow(sched, category, site, roles, ret);
        slots = MIN(slots, allowed);
    }
    if (slots && category->submitter->quota_rules && !site->outlook->advance && !site->outlook->in_advance) {
        uint32_t allowed = quotas_allow(sched, category, site, roles, ret);
        slots = MIN(slots, allowed);
    }
    if (slots && sched->treasury && site->outlook->view != VIEW_EMPTY && !site->outlook->in_advance) {
        uint32_t allowed = funds_allow(sched, category, site, roles, ret);
        slots = MIN(slots, allowed);
    }
    if (slots && !meets_calendar(sched, site)) {
        *ret = (struct obstacle){ OBSTACLE_RULE, .rule = RULE_CALENDAR };
        return 0;
    }
    return slots;
}

static bool offers_pe(const struct category *category, const struct instance *instance)
{
    EACH (struct pe, pe, &category->pes)
        if (strv_contains(&instance->values->pes, pe->name))
            return true;
    return false;
}

static enum rule_kind broken_rule(const struct sched *sched, const struct category *category,
                                  const struct instance *instance, char *ret_level)
{
    const struct request *request = &category->request;
    const struct queue *values = instance->values;
    const struct host *host = instance->node->config, *global = catalog_find(sched->catalog, KIND_HOST, GLOBAL);
    const struct access *lists[] = { &values->access, host ? &host->access : NULL, &global->access };
    bool for_master = request->master_queues.count && match_queue_list(sched, &request->master_queues, instance);
    if (!for_master && !match_queue_list(sched, &request->hard_queues, instance))
        return RULE_QUEUE_LIST;
    if (strv_contains(&request->avoided_hosts, instance->node->name))
        return RULE_AVOIDED;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        enum rule_kind rule = !lists[i] ? RULE_USER
                              : host && lists[i] == &host->access
                                  ? submitter_judge(sched, category->submitter, lists[i])
                                  : submitter_recall(sched, category->submitter, lists[i]);
        *ret_level = "qhg"[i];
        if (rule)
            return rule;
    }
    if (!job_class_is_listed(values->job_classes, request->job_class))
        return RULE_CLASS;
    if (request->pe && !offers_pe(category, instance))
        return RULE_PE;
    if (request->checkpoint && !strv_contains(&values->checkpoints, request->checkpoint))
        return RULE_CHECKPOINT;
    if (request->immediate)
        return strv_contains(&values->types, "INTERACTIVE") ? RULE_KEPT : RULE_INTERACTIVE;
    return request->pe || request->checkpoint || strv_contains(&values->types, "BATCH") ? RULE_KEPT : RULE_BATCH;
}

bool match_static(const struct sched *sched, const struct category *category, const struct instance *instance,
                  struct obstacle *ret)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_EMPTY);
    outlook.lasting = true;
    struct share roles = { .is_master = !category->request.pe, .first_on_host = true };
    *ret = (struct obstacle){ OBSTACLE_RULE };
    ret->rule = broken_rule(sched, category, instance, &ret->offer.level);
    if (ret->rule || category->has_scopes)
        return !ret->rule;
    return !lacks_forced(sched, &category->request, &category->request.hard, instance, ret) &&
           match_wants(sched, category, &(struct site){ instance->node, instance, &outlook }, &roles, ret) > 0;
}

bool match_is_candidate(const struct sched *sched, struct category *category, const struct instance *instance)
{
    enum { KNOWN = 1, SUITS = 2, A_WORD = 32 };
    if (category->candidates_epoch != sched->epoch) {
        free(category->candidates);
        category->candidates = xcalloc(sched->instances.count / A_WORD + 1, sizeof(uint64_t));
        category->candidates_epoch = sched->epoch;
    }
    uint64_t *word = &category->candidates[instance->index / A_WORD];
    unsigned shift = instance->index % A_WORD * 2;
    if (!(*word >> shift & KNOWN))
        *word |= (uint64_t)(match_static(sched, category, instance, &(struct obstacle){ 0 }) ? KNOWN | SUITS : KNOWN)
                 << shift;
    return *word >> shift & SUITS;
}
