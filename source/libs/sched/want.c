#include "sched/want.h"

bool resource_is_freed(const struct resource *resource, enum displacement how)
{
    return resource && (how >= DISPLACE_REQUEUE || (resource->freed_from && how >= resource->freed_from));
}

void wants_push(struct wants *wants, struct want want)
{
    if (wants->count == wants->room)
        wants->items = xreallocarray(wants->items, ++wants->room, sizeof want);
    wants->items[wants->count++] = want;
}

void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants)
{
    wants->count = 0;
    EACH (char, pair, requests) {
        struct want want = { map_get_bytes(&sched->resource_names, pair, strcspn(pair, "=")),
                             { pair_value(pair), 0 },
                             true };
        if (want.resource &&
            centry_measure(want.resource->centry, want.value.text, &want.value.number, &(struct error){ 0 }) < 0)
            want.resource = NULL;
        wants_push(wants, want);
    }
}

const struct want *wants_find(const struct wants *wants, const struct resource *resource)
{
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        if (want->resource == resource)
            return want;
    return NULL;
}

bool want_by_default(const struct centry *centry, struct value *ret)
{
    *ret = (struct value){ streq(centry->name, "slots") ? "1" : centry->default_request, 0 };
    if (centry->consumable && ret->text)
        centry_measure(centry, ret->text, &ret->number, &(struct error){ 0 }); /* checked when it was set */
    return centry->consumable && (ret->number > 0 || centry->relation == RELATION_EXCL);
}

/* A request for some slots takes the place of one for all there, which then holds for the rest. */
static void overlay(const struct sched *sched, const struct strv *requests, enum want_scope scope, struct wants *wants)
{
    struct wants own = { 0 };
    wants_compile(sched, requests, &own);
    for (struct want *want = own.items; want < own.items + own.count; want++) {
        struct want *general = want->resource ? (struct want *)wants_find(wants, want->resource) : NULL;
        want->scope = scope;
        if (general && general->scope == WANT_FOR_OTHERS) {
            *general = *want;
            continue;
        }
        if (general && general->scope == WANT_FOR_ALL)
            general->scope = scope == WANT_FOR_MASTER ? WANT_FOR_OTHERS : WANT_FOR_MASTER;
        wants_push(wants, *want);
    }
    free(own.items);
}

void wants_add_scopes(const struct sched *sched, const struct request *request, struct wants *wants)
{
    overlay(sched, &request->master_hard, WANT_FOR_MASTER, wants);
    overlay(sched, &request->slave_hard, WANT_FOR_SLAVES, wants);
}

void wants_separate_id_filters(struct wants *hard, struct wants *filters)
{
    filters->count = 0;
    for (uint32_t i = hard->count; i-- > 0;) {
        const struct resource *map = hard->items[i].resource ? hard->items[i].resource->property_of : NULL;
        if (map && wants_find(hard, map)) {
            wants_push(filters, hard->items[i]);
            memmove(&hard->items[i], &hard->items[i + 1], (--hard->count - i) * sizeof *hard->items);
        }
    }
}

double want_urgency(const struct category *category, const struct want *want)
{
    const struct centry *centry = want->resource ? want->resource->centry : NULL;
    double weight = centry && (want->requested || streq(centry->name, "slots")) ? want->resource->urgency : 0;
    if (!centry || weight == 0 || !isfinite(want->value.number))
        return 0;
    uint32_t all = category->typical_slots, slots = want->scope == WANT_FOR_ALL      ? all
                                                    : want->scope == WANT_FOR_MASTER ? 1
                                                                                     : all - 1;
    return centry_is_numeric(centry) ? weight * want->value.number * slots : weight;
}

/* How often a share takes a consumable that is for some of the slots. */
static uint32_t times_in_scope(const struct want *want, uint32_t consumable, const struct share *share)
{
    if (want->scope == WANT_FOR_MASTER)
        return share->is_master;
    if (consumable == CONSUMABLE_PER_JOB || (want->scope == WANT_FOR_SLAVES && share->is_spared))
        return 0;
    if (consumable == CONSUMABLE_PER_HOST)
        return want->scope == WANT_FOR_SLAVES ? share->first_slave : share->first_on_host && !share->is_master;
    return share->slots - share->is_master;
}

double wants_amount(const struct wants *wants, const struct resource *resource, const struct share *share)
{
    double amount = 0;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        amount += want->resource == resource ? want_amount(want, share) : 0;
    return amount;
}

const struct want *wants_find_for(const struct wants *wants, const struct resource *resource, const struct share *roles)
{
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        if (want->resource == resource && want_is_for(want, roles))
            return want;
    return NULL;
}

double want_amount(const struct want *want, const struct share *share)
{
    uint32_t consumable = want->resource ? want->resource->centry->consumable : CONSUMABLE_NO;
    if (consumable == CONSUMABLE_NO || !isfinite(want->value.number))
        return 0;
    if (want->scope != WANT_FOR_ALL)
        return want->value.number * times_in_scope(want, consumable, share);
    return want->value.number * (consumable == CONSUMABLE_PER_JOB    ? share->is_master
                                 : consumable == CONSUMABLE_PER_HOST ? share->first_on_host
                                                                     : share->slots);
}

uint32_t want_slots_in(const struct want *want, double left)
{
    if (want->value.number == 0 || isinf(left))
        return UNLIMITED;
    double slots = left / want->value.number + ROUNDING;
    return slots < 1                                                                         ? 0
           : want->resource->centry->consumable != CONSUMABLE_PER_SLOT || slots >= UNLIMITED ? UNLIMITED
                                                                                             : (uint32_t)slots;
}
