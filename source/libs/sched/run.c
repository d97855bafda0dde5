#include "sched/run.h"

#include "sched/booking.h"
#include "sched/category.h"
#include "sched/charges.h"
#include "sched/node.h"
#include "sched/rank.h"
#include "sched/sleep.h"
#include "sched/tickets.h"

/* Adds how much of a run's load has yet to show in its hosts' reports, as of the last tick. */
static void add_recent_slots(const struct sched *sched, const struct allocation *allocation, int sign)
{
    double decay = sched->config->load_adjustment_decay_time.value;
    double age = usec_to_seconds(sched->tick_usec) - usec_to_seconds(allocation->start_usec);
    double freshness = decay <= 0 || age >= decay ? 0 : age <= 0 ? 1 : 1 - age / decay;
    for (uint32_t i = 0; i < allocation->count; i++) {
        struct node *node = allocation->shares[i].instance->node;
        node->recent_slots += sign * freshness * allocation->shares[i].slots;
        if (node->recent_slots < ROUNDING)
            node->recent_slots = 0;
    }
}

/* These counts outlast a refresh. */
static void book_slots(struct sched *sched, struct allocation *allocation, int sign)
{
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        struct node *node = share->instance->node;
        uint32_t change = (uint32_t)sign * share->slots;
        share->instance->level.slots_used += change;
        node->level.slots_used += change;
        if (share->first_on_host && sign > 0)
            vec_push(&node->allocations, allocation);
        else if (share->first_on_host)
            vec_remove(&node->allocations, allocation);
    }
    allocation->category->holders[HOLDER_USER]->runs += (uint32_t)sign;
    category_set_active(sched, allocation->category, sign);
}

static void join_group(struct sched *sched, struct allocation *allocation)
{
    struct category *category = allocation->job->category;
    if (!category->runs)
        category->runs = xcalloc(1, sizeof *category->runs);
    struct run_group *group = allocation->group = category->runs;
    if (group->count++ == 0) {
        category->references++;
        group->category = category;
        group->charges = (struct charges){ 0 };
        group->place = sched->run_groups.count;
        vec_push(&sched->run_groups, group);
    }
    charges_count(allocation, 1);
}

static void leave_group(struct sched *sched, struct allocation *allocation)
{
    struct run_group *group = allocation->group, *last = sched->run_groups.items[sched->run_groups.count - 1];
    charges_count(allocation, -1);
    if (--group->count)
        return;
    last->place = group->place;
    sched->run_groups.items[last->place] = last;
    vec_truncate(&sched->run_groups, sched->run_groups.count - 1);
    category_put(sched, group->category);
}

void sched_regroup(struct sched *sched, struct allocation *allocation)
{
    memmove(allocation->tickets, tickets_of_run(sched, allocation), sizeof allocation->tickets);
    allocation->ranking = sched->rankings;
    leave_group(sched, allocation);
    join_group(sched, allocation);
}

void run_book(struct sched *sched, struct allocation *allocation)
{
    allocation->category->references++;
    allocation->place = sched->allocations.count;
    vec_push(&sched->allocations, allocation);
    join_group(sched, allocation);
    book_slots(sched, allocation, 1);
    if (sched->stale)
        return;
    booking_add(sched, allocation, 1);
    add_recent_slots(sched, allocation, 1);
    for (uint32_t i = 0; i < allocation->count; i++)
        node_update(sched, allocation->shares[i].instance->node);
}

void run_unbook(struct sched *sched, struct allocation *allocation)
{
    struct allocation *last = sched->allocations.items[sched->allocations.count - 1];
    last->place = allocation->place;
    sched->allocations.items[last->place] = last;
    vec_truncate(&sched->allocations, sched->allocations.count - 1);
    booking_add(sched, allocation, -1);
    add_recent_slots(sched, allocation, -1);
    book_slots(sched, allocation, -1);
    leave_group(sched, allocation);
}

void runs_refade(struct sched *sched)
{
    EACH (struct node, node, &sched->nodes)
        node->recent_slots = 0;
    if (sched->config->load_adjustment_decay_time.value > 0)
        EACH (struct allocation, allocation, &sched->allocations)
            add_recent_slots(sched, allocation, 1);
    EACH (struct node, node, &sched->nodes)
        if (node_update(sched, node))
            categories_stir(sched, node);
}
