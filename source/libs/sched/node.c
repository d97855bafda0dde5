#include "sched/node.h"

#include "sched/match.h"
#include "sched/suspension.h"

static int compare_doubles(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_instances(const struct sched *sched, const struct instance *a, const struct instance *b)
{
    int by_load = compare_doubles(a->node->sort_load, b->node->sort_load);
    int by_seq_no = compare_doubles(a->values->seq_no, b->values->seq_no);
    int first = sched->queue_sort == SORT_BY_SEQNO && by_seq_no ? by_seq_no : by_load ? by_load : by_seq_no;
    return first ? first : compare_doubles(a->index, b->index);
}

static uint32_t place_in_order(const struct sched *sched, const struct instance *instance)
{
    uint32_t low = 0, high = sched->open.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_instances(sched, sched->open.items[middle], instance) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_crossed(const struct sched *sched, const struct instance *instance, const struct strv *thresholds,
                       bool adjusted)
{
    bool of_load = thresholds == &instance->values->load_thresholds;
    EACH (char, threshold, thresholds) {
        struct offer offer = { 0 };
        if (match_threshold(sched, instance, threshold, adjusted, &offer) ||
            (of_load && !offer.level && threshold_lacks_value(sched, instance, threshold)))
            return true;
    }
    return false;
}

/* A host that lacks one of the values comes last. */
static double weigh_load(const struct sched *sched, const struct node *node)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    struct offer offer;
    double load = 0;
    EACH (struct resource, resource, &sched->sort_terms) {
        if (!match_offer(sched, &(struct site){ node, NULL, &outlook }, resource, &offer))
            return INFINITY;
        if (isfinite(offer.value.number))
            load += resource->sort_weight * offer.value.number;
    }
    return load;
}

static uint32_t state_of(const struct sched *sched, const struct instance *instance)
{
    const struct queue *values = instance->values;
    uint32_t state = instance->state & (INSTANCE_SET_STATES | INSTANCE_ORPHANED | INSTANCE_AMBIGUOUS);
    if (instance->hours && instance->hours->state != CALENDAR_ON)
        state |= instance->hours->state == CALENDAR_OFF ? INSTANCE_CALENDAR_DISABLED : INSTANCE_CALENDAR_SUSPENDED;
    if (!instance->node->up && !sched->catalog->config->qmaster.simulate_execds)
        return state | INSTANCE_UNKNOWN | (values->load_thresholds.count ? INSTANCE_ALARM : 0);
    return state |
           (instance->overloaded && is_crossed(sched, instance, &values->load_thresholds, false) ? INSTANCE_ALARM : 0) |
           (is_crossed(sched, instance, &values->suspend_thresholds, false) ? INSTANCE_SUSPEND_ALARM : 0);
}

void instance_close(struct sched *sched, struct instance *instance)
{
    if (instance->open)
        vec_remove_at(&sched->open, place_in_order(sched, instance));
    instance->open = false;
}

/* An instance that keeps its place among the open ones is left there: to move it is to move thousands of others. */
bool node_update(struct sched *sched, struct node *node)
{
    bool opened = false;
    double load = weigh_load(sched, node);
    bool moves = load != node->sort_load;
    sched->changes++;
    EACH (struct instance, instance, &node->instances) {
        if (instance->open && moves)
            vec_remove_at(&sched->open, place_in_order(sched, instance));
        instance->overloaded = is_crossed(sched, instance, &instance->values->load_thresholds, true);
        instance->state = state_of(sched, instance);
    }
    node->sort_load = load;
    subordinate_instances(node);
    EACH (struct instance, instance, &node->instances) {
        bool was_open = instance->open, is_listed = was_open && !moves;
        instance->open =
            !instance->state && !instance->overloaded && instance->level.slots_used < instance->values->slots;
        if (instance->open && !is_listed)
            vec_insert(&sched->open, place_in_order(sched, instance), instance);
        else if (!instance->open && is_listed)
            vec_remove_at(&sched->open, place_in_order(sched, instance));
        opened |= instance->open && !was_open;
    }
    suspensions_update(sched, node);
    return opened;
}
