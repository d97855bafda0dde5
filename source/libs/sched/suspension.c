#include "sched/suspension.h"

/* A share in the tree below a queue with a slot-wise list. */
struct underling {
    struct share *share;
    uint64_t start_usec;
    uint32_t depth, rank;
    bool longest_first;
};

/* An instance of that tree. */
struct member_queue {
    struct instance *instance;
    struct underling order;
};

struct family {
    struct member_queue members[64];
    size_t count;
};

static struct instance *neighbour(const struct node *node, const char *queue)
{
    EACH (struct instance, instance, &node->instances)
        if (streq(instance->values->name, queue))
            return instance;
    return NULL;
}

static const struct member_queue *find_member(const struct family *family, const struct instance *instance)
{
    for (size_t i = 0; i < family->count; i++)
        if (family->members[i].instance == instance)
            return &family->members[i];
    return NULL;
}

static void gather(struct instance *head, struct family *family)
{
    family->members[0] = (struct member_queue){ head };
    family->count = 1;
    for (size_t i = 0; i < family->count; i++) {
        const struct subordination *list = &family->members[i].instance->subordination;
        EACH (struct subordinate, subordinate, &list->queues) {
            struct instance *instance = neighbour(head->node, subordinate->queue);
            if (list->slots && instance && !find_member(family, instance) &&
                family->count < ARRAY_SIZE(family->members))
                family->members[family->count++] =
                    (struct member_queue){ instance,
                                           { .depth = family->members[i].order.depth + 1,
                                             .rank = subordinate->rank,
                                             .longest_first = subordinate->longest_first } };
        }
    }
}

static bool is_lower(const struct underling *a, const struct underling *b)
{
    return a->depth != b->depth ? a->depth > b->depth : a->rank > b->rank;
}

/* Returns the slots that run in the family, and the share that is next to be suspended. */
static uint32_t survey(const struct family *family, struct underling *ret)
{
    uint32_t slots = 0;
    *ret = (struct underling){ 0 };
    EACH (struct allocation, run, &family->members[0].instance->node->allocations) {
        for (struct share *share = run->shares; share < run->shares + run->count; share++) {
            const struct member_queue *member = find_member(family, share->instance);
            if (!member || run->stopped || run->lent || share->preempted ||
                (share->instance->state & INSTANCE_SUSPENSIONS))
                continue;
            struct underling candidate = member->order;
            candidate.share = share;
            candidate.start_usec = run->start_usec;
            slots += share->slots;
            bool by_age = candidate.longest_first ? candidate.start_usec < ret->start_usec
                                                  : candidate.start_usec >= ret->start_usec;
            if (candidate.depth && (!ret->share || is_lower(&candidate, ret) || (!is_lower(ret, &candidate) && by_age)))
                *ret = candidate;
        }
    }
    return slots;
}

/* A run that a person suspends as well stays preempted until there is room for it. */
static void preempt(struct instance *head)
{
    struct family family;
    struct underling victim;
    gather(head, &family);
    while (survey(&family, &victim) > head->subordination.slots && victim.share)
        victim.share->preempted = true;
    if (survey(&family, &victim) >= head->subordination.slots)
        return;
    EACH (struct allocation, run, &head->node->allocations)
        for (struct share *share = run->shares; run->stopped && share < run->shares + run->count; share++)
            share->preempted &= !find_member(&family, share->instance);
}

void subordinate_instances(struct node *node)
{
    bool slotwise = false;
    EACH (struct instance, instance, &node->instances) {
        instance->state &= ~(uint32_t)INSTANCE_SUBORDINATED;
        slotwise |= instance->subordination.slots > 0;
    }
    EACH (struct instance, instance, &node->instances) {
        EACH (struct subordinate, subordinate, &instance->subordination.queues) {
            struct instance *lower = instance->subordination.slots ? NULL : neighbour(node, subordinate->queue);
            if (lower && instance->level.slots_used >=
                             (subordinate->threshold ? subordinate->threshold : MAX(1, instance->values->slots)))
                lower->state |= INSTANCE_SUBORDINATED;
        }
    }
    if (slotwise || node->suspending)
        EACH (struct allocation, run, &node->allocations)
            for (struct share *share = run->shares; share < run->shares + run->count; share++)
                share->preempted &= share->instance->node != node || (slotwise && run->stopped);
    EACH (struct instance, instance, &node->instances)
        if (instance->subordination.slots)
            preempt(instance);
}

static enum suspension suspension_of(const struct allocation *run)
{
    if (run->lent)
        return SUSPENDED_BY_PREEMPTION;
    for (uint32_t i = 0; i < run->count; i++)
        if (run->shares[i].preempted || (run->shares[i].instance->state & INSTANCE_SUSPENSIONS))
            return SUSPENDED_WITH_QUEUE;
    return run->over_threshold ? SUSPENDED_BY_THRESHOLD : SUSPENDED_NOT;
}

void suspensions_update(struct sched *sched, struct node *node)
{
    bool possible = node->suspending;
    EACH (struct instance, instance, &node->instances)
        possible |= (instance->state & INSTANCE_SUSPENSIONS) || instance->subordination.slots;
    if (!possible)
        return;
    node->suspending = false;
    EACH (struct allocation, run, &node->allocations) {
        enum suspension before = run->suspension;
        run->suspension = suspension_of(run);
        node->suspending |= run->suspension != SUSPENDED_NOT;
        if (run->suspension != before && run->owner && sched->hooks.suspension_changed)
            sched->hooks.suspension_changed(run, sched->hooks.context);
    }
}

/* The youngest run that is not yet suspended, or the oldest that is. */
static struct allocation *next_for_threshold(const struct instance *instance, bool to_suspend)
{
    struct allocation *next = NULL;
    EACH (struct allocation, run, &instance->node->allocations)
        if (run->shares[0].instance == instance && run->over_threshold != to_suspend &&
            (!next || (run->start_usec >= next->start_usec) == to_suspend))
            next = run;
    return next;
}

void sched_restore_threshold(struct allocation *allocation)
{
    allocation->over_threshold = allocation->shares[0].instance->node->suspending = true;
    allocation->suspension = suspension_of(allocation);
}

/* The load of a host that is away is not known to have fallen. */
void thresholds_apply(struct sched *sched, struct node *node)
{
    EACH (struct instance, instance, &node->instances) {
        bool alarm = instance->state & INSTANCE_SUSPEND_ALARM;
        struct allocation *run;
        if ((!alarm && !node->suspending) || (instance->state & INSTANCE_UNKNOWN) ||
            sched->now_usec < instance->next_threshold_usec)
            continue;
        for (uint32_t i = 0; i < instance->values->nsuspend && (run = next_for_threshold(instance, alarm)); i++) {
            run->over_threshold = alarm;
            node->suspending = true;
            instance->next_threshold_usec = sched->now_usec + seconds_to_usec(instance->values->suspend_interval.value);
        }
    }
    suspensions_update(sched, node);
}
