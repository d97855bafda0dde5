#include "sched/want.h"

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
    return centry_is_numeric(centry) ? weight * want->value.number * category->typical_slots : weight;
}

double want_amount(const struct want *want, const struct share *share)
{
    uint32_t consumable = want->resource ? want->resource->centry->consumable : CONSUMABLE_NO;
    if (consumable == CONSUMABLE_NO || !isfinite(want->value.number))
        return 0;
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
