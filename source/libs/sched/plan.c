#include "sched/plan.h"

#include "sched/allocation.h"
#include "sched/booking.h"
#include "sched/funds.h"
#include "sched/match.h"
#include "sched/outlook.h"
#include "sched/units.h"

enum { FIRST_SLOT = 1, FIRST_SLAVE = 2 };

static bool is_spared(const struct plan *plan, const struct instance *instance)
{
    return plan->category->has_scopes && plan->used.count && pe_switch_is_on(plan->outlook.pe->spares_master_host) &&
           ((const struct instance *)plan->used.items[0])->node == instance->node;
}

static void book_trial(struct plan *plan, struct instance *instance, int sign)
{
    uint8_t leads = plan->leads[instance->index];
    struct share share = {
        instance,           plan->taken[instance->index],       instance == plan->used.items[0],
        leads & FIRST_SLOT, .first_slave = leads & FIRST_SLAVE, .is_spared = is_spared(plan, instance)
    };
    if (share.slots && plan->category->binding.amount)
        share.thread_count = units_expect_threads(plan->sched, plan->category, &share);
    if (share.slots == 0)
        return;
    booking_add_share(plan->sched, plan->trial, &share, BOOK_TRIAL, sign);
    plan->sched->trial_cost += sign * funds_claim(plan->sched, plan->category, &share);
}

static bool lacks_slaves(const struct plan *plan, const struct node *node)
{
    EACH (struct instance, instance, &node->instances)
        if (plan->leads[instance->index] & FIRST_SLAVE)
            return false;
    return true;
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
    uint8_t *leads = &plan->leads[instance->index];
    if (*taken == 0) {
        vec_push(&plan->used, instance);
        *leads = is_untouched(plan, instance->node) ? FIRST_SLOT : 0;
    }
    book_trial(plan, instance, -1);
    plan->slots += slots - *taken;
    *taken = slots;
    if (slots <= (instance == plan->used.items[0]))
        *leads &= FIRST_SLOT;
    else if (plan->category->has_scopes && lacks_slaves(plan, instance->node))
        *leads |= FIRST_SLAVE;
    book_trial(plan, instance, 1);
}

void plan_undo(struct plan *plan, uint32_t keep)
{
    while (plan->used.count > keep) {
        set_taken(plan, plan->used.items[plan->used.count - 1], 0);
        vec_truncate(&plan->used, plan->used.count - 1);
    }
}

uint32_t plan_match(const struct plan *plan, const struct instance *instance, struct obstacle *ret)
{
    struct site site = { instance->node, instance, &plan->outlook };
    struct share roles = { .is_master = plan->used.count == 0, .first_on_host = is_untouched(plan, instance->node) };
    if (plan->category->has_scopes) {
        roles.first_slave = !roles.is_master && lacks_slaves(plan, instance->node);
        roles.is_spared = is_spared(plan, instance);
    }
    return match_slots(plan->sched, plan->category, &site, &roles, ret);
}

static uint32_t take(struct plan *plan, struct instance *instance, uint32_t most)
{
    const struct request *request = &plan->category->request;
    bool as_master = plan->used.count == 0;
    if (plan->taken[instance->index] == UNLIMITED || most == 0)
        return 0;
    if (request->master_queues.count) {
        if (as_master && !match_queue_list(plan->sched, &request->master_queues, instance))
            return 0;
        if (!match_queue_list(plan->sched, &request->hard_queues, instance))
            most = as_master;
    }
    bool is_for_master_alone = as_master && plan->category->has_scopes;
    uint32_t slots = plan_match(plan, instance, &(struct obstacle){ 0 });
    plan->sched->work++;
    slots = MIN(slots, is_for_master_alone ? 1 : most);
    if (slots)
        set_taken(plan, instance, plan->taken[instance->index] + slots);
    return slots && is_for_master_alone ? 1 + take(plan, instance, most - 1) : slots;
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

/* Otherwise hosts are listed as they are needed, so a small job costs no more in a large cluster.  */
struct instance *plan_host_at(struct plan *plan, uint32_t place)
{
    const struct vec *instances = outlook_instances(plan->sched, &plan->outlook);
    while (place == plan->hosts.count && plan->listed < instances->count) {
        struct instance *instance = instances->items[plan->listed++];
        if (plan->taken[instance->index] != UNLIMITED || !is_choice(plan, instance))
            continue;
        vec_push(&plan->hosts, instance);
        EACH (struct instance, neighbour, &instance->node->instances)
            if (neighbour == instance || ((neighbour->open || plan->outlook.among || plan->outlook.view != VIEW_NOW) &&
                                          is_choice(plan, neighbour)))
                plan->taken[neighbour->index] = 0;
    }
    return place < plan->hosts.count ? plan->hosts.items[place] : NULL;
}

/* From the choice first, then from its neighbours on the host; twice, since only some may take the master. */
uint32_t plan_take_on_host(struct plan *plan, struct instance *choice, uint32_t most)
{
    uint32_t slots = take(plan, choice, most);
    for (int pass = 0; pass < 2 && choice->node->instances.count > 1; pass++)
        EACH (struct instance, instance, &choice->node->instances)
            slots += take(plan, instance, most - slots);
    return slots;
}

void plan_open(struct plan *plan, struct sched *sched, struct category *category, struct outlook outlook)
{
    *plan = (struct plan){ .sched = sched,
                           .category = category,
                           .outlook = outlook,
                           .trial = allocation_new(category, outlook.pe, 0),
                           .taken = xreallocarray(NULL, sched->instances.count + 1, sizeof(uint32_t)),
                           .leads = xcalloc(sched->instances.count, sizeof(uint8_t)) };
    plan->trial->advance = outlook.advance;
    plan->trial->holding = outlook.in_advance ? HELD_IN_ADVANCE : HELD_BY_RUN;
    memset(plan->taken, 0xff, sched->instances.count * sizeof *plan->taken);
    if (outlook.advance || category->request.soft.count || category->request.soft_queues.count)
        list_all_hosts(plan);
}

void plan_close(struct plan *plan)
{
    plan_undo(plan, 0);
    vec_free(&plan->hosts);
    vec_free(&plan->used);
    free(plan->taken);
    free(plan->leads);
    allocation_free(plan->trial);
}

struct allocation *plan_allocation(const struct plan *plan)
{
    struct allocation *allocation =
        plan->slots ? allocation_new(plan->category, plan->outlook.pe, plan->used.count) : NULL;
    EACH (struct instance, instance, &plan->used)
        allocation_add(allocation, instance, plan->taken[instance->index], is_spared(plan, instance));
    return allocation;
}
