#include "sched/funds.h"

#include "sched/granted.h"
#include "sched/pool.h"

struct funds funds_of(const struct sched *sched, const struct category *category)
{
    const struct treasury *treasury = sched->treasury;
    return treasury ? treasury->funds(&category->request, &category->submitter->payer, treasury->context)
                    : (struct funds){ 0 };
}

void *allocation_payer(const struct allocation *allocation)
{
    return allocation->category->submitter->payer;
}

/* An advance reservation ends its jobs too. No limit is so short that a job would be free. */
static double limit_in(const struct sched *sched, const struct category *category, const struct instance *instance)
{
    const struct advance *advance = advance_find(sched, category->request.reservation);
    double limit = MIN(category->hard_seconds, instance->values->hard[LIMIT_RT].value);
    if (advance)
        limit = MIN(limit,
                    floor(usec_to_seconds(advance->reservation->end_usec)) - floor(usec_to_seconds(sched->now_usec)));
    return MAX(1, limit);
}

/* Without a limit, that of one second: it only tells whether the job is free. */
static money cost_of(const struct sched *sched, const struct category *category, const struct share *share)
{
    struct buf *list = &((struct sched *)sched)->holdings;
    struct price_lists *lists = sched->treasury->prices;
    uint32_t now = (uint32_t)(sched->now_usec / USEC_PER_SEC);
    double limit = limit_in(sched, category, share->instance);
    list->size = 0;
    share_list_holdings(sched, category, share, NULL, list);
    return holdings_cost(
        (const struct holding *)list->data, list->size / sizeof(struct holding), lists->rates,
        prices_in(lists, share->instance->values->name, share->instance->node->name),
        (struct span){ now, now + (isinf(limit) ? 1 : (uint32_t)MIN(ceil(limit), LONGEST_CLAIM_SECONDS)) }, NULL);
}

money funds_claim(struct sched *sched, const struct category *category, const struct share *share)
{
    return funds_of(sched, category).is_known && isfinite(limit_in(sched, category, share->instance))
               ? cost_of(sched, category, share)
               : 0;
}

/* A job that costs nothing needs no money. */
static uint32_t slots_covered(const struct sched *sched, const struct category *category, struct share share,
                              money left)
{
    bool is_endless = isinf(limit_in(sched, category, share.instance));
    if (is_endless && left > 0)
        return UNLIMITED;
    share.slots = 1;
    money first = cost_of(sched, category, &share);
    if (first > MAX(left, 0))
        return 0;
    share.slots = 2;
    money each = category->request.pe ? cost_of(sched, category, &share) - first : 0;
    return each <= 0 ? UNLIMITED : (uint32_t)MIN(1 + (MAX(left, 0) - first) / each, UNLIMITED);
}

uint32_t funds_allow(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret)
{
    struct funds funds = funds_of(sched, category);
    struct share share = *roles;
    if (!funds.budget)
        return UNLIMITED;
    share.instance = (struct instance *)site->instance;
    uint32_t slots = funds.is_known ? slots_covered(sched, category, share, funds.left - sched->trial_cost) : 0;
    category->submitter->has_lacked_funds |= slots == 0 || category->request.pe;
    if (slots == 0)
        *ret = (struct obstacle){ OBSTACLE_BUDGET, funds.budget,
                                  .everywhere = !funds.is_known || (!sched->treasury->prices->rates->has_places &&
                                                                    funds.left <= 0 && !category->has_scopes) };
    return slots;
}

uint32_t funds_fewest_slots(const struct category *category)
{
    return category->slot_range.count ? MAX(1, ranges_hull(&category->slot_range).first) : 1;
}

money funds_needed(const struct sched *sched, const struct category *category, const struct instance *instance,
                   bool *ret_has_limit)
{
    uint32_t slots = funds_fewest_slots(category);
    struct share share = { (struct instance *)instance, slots, true, true, .first_slave = slots > 1 };
    *ret_has_limit = isfinite(limit_in(sched, category, instance));
    return cost_of(sched, category, &share) * MAX(1, category->request.together);
}
