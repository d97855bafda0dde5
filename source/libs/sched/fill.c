#include "sched/fill.h"

#include "base/number.h"
#include "sched/booking.h"
#include "sched/match.h"
#include "sched/meter.h"

struct rule {
    uint32_t per_host; /* 1 unless it is exact */
    bool exact, on_one_host, round_robin;
};

static struct rule read_rule(const char *text)
{
    struct rule rule = { 1, .on_one_host = streq(text, "$pe_slots"), .round_robin = streq(text, "$round_robin") };
    rule.exact = parse_u32(text, &rule.per_host);
    return rule;
}

/* Takes up to `target` slots from the hosts from `first` on, at most `quantum` on a host at a time; exactly that many,
 * and once, if `exact`. */
static void spread(struct plan *plan, uint32_t first, uint32_t target, uint32_t quantum, bool exact)
{
    uint32_t before;
    do {
        struct instance *host, *served = NULL;
        before = plan->slots;
        for (uint32_t next = first; plan->slots < target && (host = plan_host_at(plan, next++));) {
            bool out_of_turn = plan->slots == 0 && next > 1; /* for the master alone */
            uint32_t keep = plan->used.count, wanted = MIN(out_of_turn && !exact ? 1 : quantum, target - plan->slots);
            if (host != served && plan_take_on_host(plan, host, wanted) < quantum && exact)
                plan_undo(plan, keep);
            if (out_of_turn && plan->slots) { /* the hosts before it get their turn now */
                served = quantum == UNLIMITED ? NULL : host;
                next = 0;
            }
        }
    } while (!exact && plan->slots != before);
}

/* The most slots, up to `most`, that the request takes and the rule can give. */
static uint32_t largest_allowed(const struct ranges *ranges, uint32_t most, uint32_t multiple)
{
    uint32_t best = 0;
    for (const struct range *range = ranges->items; range < ranges->items + ranges->count; range++) {
        uint32_t slots = MIN(most, range->last) / multiple * multiple;
        while (slots > best && slots >= range->first && !range_contains(*range, slots))
            slots -= multiple;
        best = slots >= range->first ? MAX(best, slots) : best;
    }
    return best;
}

/* A job takes all that it can of what is offered, and claims as little as it can. */
static uint32_t slots_to_take(const struct plan *plan, uint32_t offered, uint32_t multiple)
{
    const struct ranges *ranges = &plan->category->slot_range;
    for (uint32_t most = ranges_hull(ranges).first; outlook_is_for_claim(&plan->outlook) && most < offered; most++)
        if (largest_allowed(ranges, most, multiple))
            return most;
    return largest_allowed(ranges, offered, multiple);
}

static uint32_t fill_one_host(struct plan *plan, uint32_t target)
{
    struct instance *best = NULL, *host;
    uint32_t best_slots = 0, offered = 0;
    for (uint32_t i = 0; (host = plan_host_at(plan, i)); i++) {
        uint32_t free_slots = plan_take_on_host(plan, host, target), slots = slots_to_take(plan, free_slots, 1);
        plan_undo(plan, 0);
        offered = MAX(offered, free_slots);
        if (slots > best_slots) {
            best = host;
            best_slots = slots;
        }
        if (slots == target || (slots && outlook_is_for_claim(&plan->outlook)))
            break;
    }
    if (best)
        plan_take_on_host(plan, best, best_slots);
    return offered;
}

static uint32_t fill_alike(struct plan *plan, struct rule rule, uint32_t target)
{
    if (rule.on_one_host)
        return fill_one_host(plan, target);
    spread(plan, 0, target, rule.exact ? rule.per_host : UNLIMITED, rule.exact);
    uint32_t offered = plan->slots, slots = slots_to_take(plan, offered, rule.per_host);
    if (slots != offered || rule.round_robin) {
        plan_undo(plan, 0);
        spread(plan, 0, slots, rule.exact || rule.round_robin ? rule.per_host : UNLIMITED, rule.exact);
    }
    if (plan->slots != slots)
        plan_undo(plan, 0);
    return offered;
}

static void move_to_front(struct plan *plan, uint32_t place)
{
    struct instance *host = plan->hosts.items[place];
    vec_remove_at(&plan->hosts, place);
    vec_insert(&plan->hosts, 0, host);
}

/* How many slots the host gives with the master among them; 0 if the rule cannot be met there. */
static uint32_t try_master(struct plan *plan, struct instance *host, struct rule rule, uint32_t target)
{
    uint32_t slots = plan_take_on_host(plan, host, rule.exact ? MIN(rule.per_host, target) : target);
    plan_undo(plan, 0);
    return slots < rule.per_host ? 0 : slots;
}

/* On the hosts after the first, which has the master. */
static void add_slaves(struct plan *plan, struct rule rule, uint32_t target)
{
    struct instance *best = NULL, *host;
    uint32_t keep = plan->used.count, wanted = target - plan->slots, best_slots = 0;
    if (!rule.on_one_host) {
        spread(plan, 1, target, rule.exact || rule.round_robin ? rule.per_host : UNLIMITED, rule.exact);
        return;
    }
    for (uint32_t i = 1; best_slots < wanted && (host = plan_host_at(plan, i)); i++) {
        uint32_t slots = plan_take_on_host(plan, host, wanted);
        plan_undo(plan, keep);
        best = slots > best_slots ? host : best;
        best_slots = MAX(best_slots, slots);
    }
    if (best)
        plan_take_on_host(plan, best, best_slots);
}

/* The master's host has a rule of its own, and takes as many slots as the slaves' rule leaves it. */
static uint32_t fill_apart(struct plan *plan, struct rule of_master, struct rule of_slaves, uint32_t target)
{
    struct instance *host;
    uint32_t place = 0, most = 0, least = of_master.per_host, quantum = of_slaves.per_host;
    while ((host = plan_host_at(plan, place)) && !(most = try_master(plan, host, of_master, target)))
        place++;
    if (!host)
        return 0;
    move_to_front(plan, place);
    plan_take_on_host(plan, host, least);
    add_slaves(plan, of_slaves, target);
    uint32_t elsewhere = plan->slots - least, offered = MIN(target, most + elsewhere), reach = offered;
    plan_undo(plan, 0);
    for (uint32_t tried = 0; tried < offered; tried++) {
        uint32_t total = outlook_is_for_claim(&plan->outlook) ? tried + 1 : offered - tried;
        uint32_t rest = total > most ? (total - most + quantum - 1) / quantum * quantum : 0;
        if (total > reach || rest > elsewhere || total < rest + least ||
            !ranges_contain(&plan->category->slot_range, total))
            continue;
        plan_take_on_host(plan, host, total - rest);
        add_slaves(plan, of_slaves, total);
        if (plan->slots == total)
            break;
        reach = plan->slots + quantum - 1; /* the hosts share a limit */
        plan_undo(plan, 0);
    }
    return MIN(offered, reach);
}

static uint32_t count_slave_slots(const struct plan *plan, const struct node *node, struct rule rule, uint32_t target)
{
    static const struct share roles = { .first_on_host = true, .first_slave = true };
    uint64_t slots = 0;
    EACH (struct instance, instance, &node->instances)
        if (plan->taken[instance->index] != UNLIMITED)
            slots += match_slots(plan->sched, plan->category, &(struct site){ node, instance, &plan->outlook }, &roles,
                                 &(struct obstacle){ 0 });
    return !rule.exact ? (uint32_t)MIN(slots, target) : slots >= rule.per_host ? rule.per_host : 0;
}

/* The first host that takes the master may be one that the slaves need. This finds the one that they miss least. */
static bool choose_other_master(struct plan *plan, struct rule of_master, struct rule of_slaves, uint32_t target)
{
    int64_t best_gain = INT64_MIN;
    uint32_t first = UNLIMITED, best = UNLIMITED;
    struct instance *host;
    for (uint32_t i = 0; (host = plan_host_at(plan, i)); i++) {
        int64_t slots = try_master(plan, host, of_master, target);
        int64_t gain = slots ? slots - count_slave_slots(plan, host->node, of_slaves, target) : INT64_MIN;
        first = slots ? MIN(first, i) : first;
        best = gain > best_gain ? i : best;
        best_gain = MAX(best_gain, gain);
    }
    if (best != first)
        move_to_front(plan, best);
    return best != first;
}

uint32_t plan_fill(struct plan *plan)
{
    const struct pe *pe = plan->outlook.pe;
    const struct request *request = &plan->category->request;
    const char *common = text_or(request->rule, pe->allocation_rule);
    const char *master = text_or(request->master_rule, common), *slaves = text_or(request->slave_rule, common);
    struct rule of_master = read_rule(master), of_slaves = read_rule(slaves);
    double in_use = plan->outlook.advance ? 0
                                          : meter_peak(plan->sched, pe_meter(plan->sched, pe->name),
                                                       &(struct site){ .outlook = &plan->outlook });
    uint32_t pe_left = pe->slots > in_use ? pe->slots - (uint32_t)in_use : 0, offered = 0;
    uint32_t target = MIN(pe_left, ranges_hull(&plan->category->slot_range).last);
    for (bool is_first = true;; is_first = false) {
        uint32_t here = streq(master, slaves) ? fill_alike(plan, of_master, target)
                                              : fill_apart(plan, of_master, of_slaves, target);
        offered = MAX(offered, here);
        if (plan->slots || !is_first || !plan->category->has_scopes ||
            !choose_other_master(plan, of_master, of_slaves, target))
            return offered;
    }
}
