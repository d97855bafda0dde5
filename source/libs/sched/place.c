#include "sched/place.h"

#include "base/number.h"
#include "sched/allocation.h"
#include "sched/booking.h"
#include "sched/match.h"
#include "sched/meter.h"
#include "sched/outlook.h"
#include "sched/submitter.h"

struct plan {
    struct sched *sched;
    struct category *category;
    struct outlook outlook;
    struct allocation *trial; /* says who books */
    struct vec hosts;         /* the best instance on each host that may be used, as far as they have been listed */
    uint32_t listed;          /* how many of the outlook's instances that has passed */
    uint32_t *taken;          /* slots, by instance index; UNLIMITED for one that is no choice */
    bool *leads;              /* by instance index: it gave the first slot on its host */
    struct vec used;          /* the instances that gave some, the master's first */
    uint32_t slots;
};

static struct allocation *place_serial(struct sched *sched, struct category *category, const struct outlook *outlook)
{
    static const struct share roles = { .is_master = true, .first_on_host = true };
    struct instance *best = NULL;
    uint32_t fewest_misses = UNLIMITED;
    EACH (struct instance, instance, outlook_instances(sched, outlook)) {
        struct site site = { instance->node, instance, outlook };
        struct obstacle obstacle;
        sched->work++;
        if (!match_is_candidate(sched, category, instance) || !outlook_admits(outlook, instance))
            continue;
        if (match_slots(sched, category, &site, &roles, &obstacle) == 0) {
            if (obstacle.everywhere)
                break;
            continue;
        }
        uint32_t misses = match_soft_misses(sched, category, &site);
        if (misses < fewest_misses) {
            best = instance;
            fewest_misses = misses;
        }
        if (misses == 0)
            break;
    }
    if (!best)
        return NULL;
    struct allocation *allocation = allocation_new(category, NULL, 1);
    allocation_add(allocation, best, 1);
    return allocation;
}

static void book_trial(struct plan *plan, struct instance *instance, int sign)
{
    struct share share = { instance, plan->taken[instance->index], instance == plan->used.items[0],
                           plan->leads[instance->index] };
    if (share.slots)
        booking_add_share(plan->sched, plan->trial, &share, BOOK_TRIAL, sign);
}

static bool is_untouched(const struct plan *plan, const struct node *node)
{
    EACH (struct instance, instance, &node->instances)
        if (plan->taken[instance->index] && plan->taken[instance->index] != UNLIMITED)
            return false;
    return true;
}

static void set_taken(struct plan *plan, struct instance *instance, uint32_t slots)
{
    uint32_t *taken = &plan->taken[instance->index];
    if (*taken == 0) {
        vec_push(&plan->used, instance);
        plan->leads[instance->index] = is_untouched(plan, instance->node);
    }
    book_trial(plan, instance, -1);
    plan->slots += slots - *taken;
    *taken = slots;
    book_trial(plan, instance, 1);
}

/* Gives back what the instances after the first `keep` gave. */
static void undo(struct plan *plan, uint32_t keep)
{
    while (plan->used.count > keep) {
        set_taken(plan, plan->used.items[plan->used.count - 1], 0);
        vec_truncate(&plan->used, plan->used.count - 1);
    }
}

static uint32_t take(struct plan *plan, struct instance *instance, uint32_t most)
{
    const struct request *request = &plan->category->request;
    struct site site = { instance->node, instance, &plan->outlook };
    bool as_master = plan->used.count == 0;
    if (plan->taken[instance->index] == UNLIMITED || most == 0)
        return 0;
    if (request->master_queues.count) {
        if (as_master && !match_queue_list(plan->sched, &request->master_queues, instance))
            return 0;
        if (!match_queue_list(plan->sched, &request->hard_queues, instance))
            most = as_master;
    }
    struct share roles = { .is_master = as_master, .first_on_host = is_untouched(plan, instance->node) };
    uint32_t slots = match_slots(plan->sched, plan->category, &site, &roles, &(struct obstacle){ 0 });
    plan->sched->work++;
    slots = MIN(slots, most);
    if (slots)
        set_taken(plan, instance, plan->taken[instance->index] + slots);
    return slots;
}

static bool is_choice(const struct plan *plan, const struct instance *instance)
{
    plan->sched->work++;
    return match_is_candidate(plan->sched, plan->category, instance) && outlook_admits(&plan->outlook, instance) &&
           strv_contains(&instance->values->pes, plan->outlook.pe->name);
}

/* Soft requests change the order, and an advance reservation has only some of a host's instances. */
static void list_all_hosts(struct plan *plan)
{
    const struct request *request = &plan->category->request;
    const struct vec *instances = outlook_instances(plan->sched, &plan->outlook);
    AUTO(ids_free) struct ids misses = { 0 };
    EACH (struct instance, instance, instances) {
        struct site site = { instance->node, instance, &plan->outlook };
        ids_push(&misses,
                 is_choice(plan, instance) ? match_soft_misses(plan->sched, plan->category, &site) : UNLIMITED);
    }
    for (uint32_t allowed = 0; allowed <= request->soft.count + (request->soft_queues.count > 0); allowed++) {
        for (uint32_t i = 0; i < misses.count; i++) {
            struct instance *instance = instances->items[i];
            bool host_listed = false;
            if (misses.items[i] != allowed)
                continue;
            EACH (struct instance, neighbour, &instance->node->instances)
                host_listed |= plan->taken[neighbour->index] == 0;
            plan->taken[instance->index] = 0;
            if (!host_listed)
                vec_push(&plan->hosts, instance);
        }
    }
    plan->listed = instances->count;
}

/* Otherwise hosts are listed as they are needed, so a small job costs no more in a large cluster. NULL after the last.
 */
static struct instance *host_at(struct plan *plan, uint32_t place)
{
    const struct vec *instances = outlook_instances(plan->sched, &plan->outlook);
    while (place == plan->hosts.count && plan->listed < instances->count) {
        struct instance *instance = instances->items[plan->listed++];
        if (plan->taken[instance->index] != UNLIMITED || !is_choice(plan, instance))
            continue;
        vec_push(&plan->hosts, instance);
        EACH (struct instance, neighbour, &instance->node->instances)
            if (neighbour == instance ||
                ((neighbour->open || plan->outlook.view != VIEW_NOW) && is_choice(plan, neighbour)))
                plan->taken[neighbour->index] = 0;
    }
    return place < plan->hosts.count ? plan->hosts.items[place] : NULL;
}

/* From the choice first, then from its neighbours on the host; twice, since only some may take the master. */
static uint32_t take_on_host(struct plan *plan, struct instance *choice, uint32_t most)
{
    uint32_t slots = take(plan, choice, most);
    for (int pass = 0; pass < 2 && choice->node->instances.count > 1; pass++)
        EACH (struct instance, instance, &choice->node->instances)
            slots += take(plan, instance, most - slots);
    return slots;
}

/* Takes up to `target` slots, at most `quantum` on a host at a time; exactly that many, and once, if `exact`. */
static void spread(struct plan *plan, uint32_t target, uint32_t quantum, bool exact)
{
    uint32_t before;
    do {
        struct instance *host, *served = NULL;
        before = plan->slots;
        for (uint32_t next = 0; plan->slots < target && (host = host_at(plan, next++));) {
            bool out_of_turn = plan->slots == 0 && next > 1; /* for the master alone */
            uint32_t keep = plan->used.count, wanted = MIN(out_of_turn && !exact ? 1 : quantum, target - plan->slots);
            if (host != served && take_on_host(plan, host, wanted) < quantum && exact)
                undo(plan, keep);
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

/* Returns the most slots that were on offer, and leaves the plan empty if those do not do. */
static uint32_t fill_one_host(struct plan *plan, uint32_t target)
{
    struct instance *best = NULL, *host;
    uint32_t best_slots = 0, offered = 0;
    for (uint32_t i = 0; (host = host_at(plan, i)); i++) {
        uint32_t free_slots = take_on_host(plan, host, target), slots = slots_to_take(plan, free_slots, 1);
        undo(plan, 0);
        offered = MAX(offered, free_slots);
        if (slots > best_slots) {
            best = host;
            best_slots = slots;
        }
        if (slots == target || (slots && outlook_is_for_claim(&plan->outlook)))
            break;
    }
    if (best)
        take_on_host(plan, best, best_slots);
    return offered;
}

static uint32_t fill(struct plan *plan)
{
    const struct pe *pe = plan->outlook.pe;
    const char *rule = pe->allocation_rule;
    double in_use = plan->outlook.advance ? 0
                                          : meter_peak(plan->sched, pe_meter(plan->sched, pe->name),
                                                       &(struct site){ .outlook = &plan->outlook });
    uint32_t per_host = 1, pe_left = pe->slots > in_use ? pe->slots - (uint32_t)in_use : 0;
    uint32_t target = MIN(pe_left, ranges_hull(&plan->category->slot_range).last);
    bool exact = parse_u32(rule, &per_host);
    if (streq(rule, "$pe_slots"))
        return fill_one_host(plan, target);

    spread(plan, target, exact ? per_host : UNLIMITED, exact);
    uint32_t offered = plan->slots, slots = slots_to_take(plan, offered, per_host);
    bool round_robin = streq(rule, "$round_robin");
    if (slots != offered || round_robin) {
        undo(plan, 0);
        spread(plan, slots, exact || round_robin ? per_host : UNLIMITED, exact);
    }
    if (plan->slots != slots)
        undo(plan, 0);
    return offered;
}

static struct allocation *place_in_pe(struct sched *sched, struct category *category, struct outlook outlook,
                                      uint32_t *ret_offered)
{
    const struct pe *pe = outlook.pe;
    if (submitter_recall(sched, category->submitter, &pe->access) != RULE_KEPT)
        return NULL;
    struct plan plan = { .sched = sched,
                         .category = category,
                         .outlook = outlook,
                         .trial = allocation_new(category, pe, 0),
                         .taken = xreallocarray(NULL, sched->instances.count + 1, sizeof(uint32_t)),
                         .leads = xcalloc(sched->instances.count, sizeof(bool)) };
    plan.trial->advance = outlook.advance;
    plan.trial->holding = outlook.in_advance ? HELD_IN_ADVANCE : HELD_BY_RUN;
    struct allocation *allocation = NULL;
    memset(plan.taken, 0xff, sched->instances.count * sizeof *plan.taken);
    if (outlook.advance || category->request.soft.count || category->request.soft_queues.count)
        list_all_hosts(&plan);
    *ret_offered = fill(&plan);
    if (plan.slots) {
        allocation = allocation_new(category, pe, plan.used.count);
        EACH (struct instance, instance, &plan.used)
            allocation_add(allocation, instance, plan.taken[instance->index]);
    }
    undo(&plan, 0);

    vec_free(&plan.hosts);
    vec_free(&plan.used);
    free(plan.taken);
    free(plan.leads);
    allocation_free(plan.trial);
    return allocation;
}

uint32_t place_count_offered(struct sched *sched, struct category *category, struct outlook outlook)
{
    uint32_t offered = 0;
    allocation_free(place_in_pe(sched, category, outlook, &offered));
    return offered;
}

static uint32_t soft_misses(const struct sched *sched, const struct allocation *allocation,
                            const struct outlook *outlook)
{
    uint32_t misses = 0;
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++)
        misses += share->slots * match_soft_misses(sched, allocation->category,
                                                   &(struct site){ share->instance->node, share->instance, outlook });
    return misses;
}

static bool is_better(const struct sched *sched, const struct allocation *one, const struct allocation *other,
                      const struct outlook *outlook)
{
    return one->slots != other->slots ? one->slots > other->slots
                                      : soft_misses(sched, one, outlook) < soft_misses(sched, other, outlook);
}

struct allocation *place(struct sched *sched, struct category *category, struct outlook outlook)
{
    if (outlook_obstacle(sched, category, &outlook))
        return NULL;
    struct allocation *best = category->request.pe ? NULL : place_serial(sched, category, &outlook);
    for (uint32_t i = 0; i < category->pes.count && category->slot_range.count; i++) {
        outlook.pe = category->pes.items[i];
        struct allocation *allocation = place_in_pe(sched, category, outlook, &(uint32_t){ 0 });
        if (allocation && (!best || is_better(sched, allocation, best, &outlook))) {
            allocation_free(best);
            best = TAKE(allocation);
        }
        allocation_free(allocation);
    }
    if (!best)
        return NULL;
    best->job = outlook.job;
    best->priority = outlook.priority;
    best->advance = outlook.advance;
    best->start_usec = outlook.start_usec;
    best->end_usec = NEVER;
    for (uint32_t i = 0; i < best->count; i++)
        best->end_usec = MIN(best->end_usec, outlook_end(sched, &outlook, best->shares[i].instance));
    return best;
}

bool place_is_possible(struct sched *sched, struct category *category, struct outlook outlook)
{
    struct allocation *allocation = place(sched, category, outlook);
    bool found = allocation != NULL;
    allocation_free(allocation);
    return found;
}
