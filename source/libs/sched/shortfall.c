#include "sched/shortfall.h"

#include "sched/allocation.h"
#include "sched/category.h"
#include "sched/funds.h"
#include "sched/match.h"
#include "sched/reasons.h"
#include "sched/together.h"

/* In the cheapest instance, as if that had room for all of it; -1 if it is covered there. */
static money least_cost(struct sched *sched, struct category *category, money left, bool *ret_has_limit)
{
    money least = -1;
    bool is_limited;
    EACH (struct instance, instance, &sched->instances) {
        if (!match_is_candidate(sched, category, instance))
            continue;
        money cost = funds_needed(sched, category, instance, &is_limited);
        if (cost <= MAX(left, 0) || (!is_limited && left > 0))
            return -1;
        least = least < 0 || cost < least ? cost : least;
        *ret_has_limit = cost == least ? is_limited : *ret_has_limit;
    }
    return least;
}

/* Of its fewest slots, where they would go if it had no budget; 0 if they would not fit. Over several hosts a job can
 * cost more than on any one. */
static money cost_as_placed(struct sched *sched, const struct category *category, struct outlook outlook)
{
    AUTO(vec_free) struct vec placed = { 0 };
    AUTO(freep) char *fewest = xasprintf("%u", funds_fewest_slots(category));
    struct request request = category->request;
    request.slot_range = request.pe ? fewest : NULL;
    struct category *smallest = category_get(sched, &request);
    const struct treasury *treasury = TAKE(sched->treasury);
    money cost = 0;
    together_place(sched, smallest, outlook, &placed);
    sched->treasury = treasury;
    EACH (struct allocation, allocation, &placed) {
        for (uint32_t i = 0; i < allocation->count; i++)
            cost += funds_claim(sched, smallest, &allocation->shares[i]);
        allocation_free(allocation);
    }
    category_put(sched, smallest);
    return cost;
}

const char *find_short_budget(struct sched *sched, struct category *category, const struct outlook *outlook,
                              struct vec *why)
{
    struct funds funds = funds_of(sched, category);
    bool has_limit = false;
    if (funds.budget && !funds.is_known && why)
        reasons_add(why, WAIT_BUDGET_UNKNOWN, "%s", funds.budget);
    if (!funds.is_known)
        return funds.budget;
    money cost = least_cost(sched, category, funds.left, &has_limit);
    if (cost < 0) {
        bool may_spread = category->request.pe || category->request.together > 1;
        if (!outlook || !may_spread || together_is_possible(sched, category, *outlook) ||
            (cost = cost_as_placed(sched, category, *outlook)) <= MAX(funds.left, 0))
            return NULL;
        has_limit = true;
    }
    if (why)
        reasons_add(why, has_limit ? WAIT_BUDGET_SHORT : WAIT_BUDGET_USED_UP, "%s%s%s", funds.budget,
                    cents_format(money_cents(cost + MONEY_A_CENT / 2 - 1)).text,
                    cents_format(money_cents(funds.left - MONEY_A_CENT / 2)).text);
    return funds.budget;
}
