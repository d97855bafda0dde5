/* The state of a host's queue instances, from its load, calendars and subordination; and the order of open ones. */
#include "sched/internal.h"

static int compare_doubles(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_instances(const struct sched *sched, const struct instance *a, const struct instance *b)
{
    int by_load = compare_doubles(a->node->sort_load, b->node->sort_load);
    int by_seq_no = compare_doubles(a->values->seq_no, b->values->seq_no);
    int first = sched->config->queue_sort == SORT_BY_SEQNO && by_seq_no ? by_seq_no : by_load ? by_load : by_seq_no;
    int by_slots = compare_doubles(a->node->sort_slots, b->node->sort_slots);
    return first ? first : by_slots ? by_slots : compare_doubles(a->index, b->index);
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

bool node_update(struct sched *sched, struct node *node)
{
    bool opened = false;
    EACH (struct instance, instance, &node->instances) {
        if (instance->open)
            vec_remove_at(&sched->open, place_in_order(sched, instance));
        instance->overloaded = is_crossed(sched, instance, &instance->values->load_thresholds, true);
        instance->state = state_of(sched, instance);
    }
    node->sort_load = weigh_load(sched, node);
    node->sort_slots = node->level.slots_used;
    subordinate_instances(node);
    EACH (struct instance, instance, &node->instances) {
        bool was_open = instance->open;
        instance->open =
            !instance->state && !instance->overloaded && instance->level.slots_used < instance->values->slots;
        if (instance->open)
            vec_insert(&sched->open, place_in_order(sched, instance), instance);
        opened |= instance->open && !was_open;
    }
    suspensions_update(sched, node);
    return opened;
}

bool calendars_update(struct sched *sched)
{
    bool changed = false;
    MAP_EACH (struct opening_hours, hours, &sched->calendars) {
        enum calendar_state state = timetable_state(&hours->timetable, sched->now_usec);
        if (state != hours->state || hours->closes_usec == 0)
            hours->closes_usec = timetable_next_closing(&hours->timetable, sched->now_usec, NEVER);
        changed |= state != hours->state;
        hours->state = state;
    }
    return changed;
}

/* Returns whether a value came or went, or a steady one changed. */
static bool reread_load(struct sched *sched, struct level *level, const struct host *config, const struct strv *first,
                        const struct strv *second)
{
    AUTO(freep) struct value *old = TAKE(level->load);
    bool differs = !old;
    level_read_load(sched, level, config, first, second);
    for (uint32_t i = 0; old && level->load && i < sched->resource_count; i++)
        differs |= sched->resources[i].steady ? !streq(old[i].text, level->load[i].text)
                                              : !old[i].text != !level->load[i].text;
    return differs;
}

/* A sensor's "host:name=value" for the cluster, or for another host. */
static void lend(struct sched *sched, const char *entry, bool withdrawn)
{
    AUTO(freep) char *host = xstrndup(entry, strcspn(entry, ":"));
    struct node *node = map_get(&sched->node_names, host);
    struct strv *values = node ? &node->borrowed : &sched->global_reported;
    const char *pair = entry + strlen(host) + 1;
    AUTO(freep) char *name = pair_name(pair);
    if ((!node && !streq(host, GLOBAL)) || (!withdrawn && streq(pairs_get(values, name), pair_value(pair))))
        return;
    AUTO(strv_free) struct strv old = *values; /* the level points into these until it is read again */
    *values = (struct strv){ 0 };
    strv_extend(values, &old);
    if (withdrawn)
        pairs_remove(values, name);
    else
        pairs_put(values, pair);
    sched->epoch +=
        node ? reread_load(sched, &node->level, node->config, &node->borrowed, &node->reported)
             : reread_load(sched, &sched->global, catalog_find(sched->catalog, KIND_HOST, GLOBAL), values, NULL);
    EACH (struct node, other, &sched->nodes)
        if (!node || other == node)
            node_update(sched, other);
    categories_stir(sched, node);
}

static bool is_lent(const char *entry)
{
    return entry[strcspn(entry, ":=")] == ':';
}

void sched_report(struct sched *sched, const char *host, const struct strv *load)
{
    struct node *node = sched_node(sched, host);
    if (!node)
        return;
    node->up = load != NULL;
    if (load) { /* a host that is down keeps its last values, for qsub -w */
        AUTO(strv_free) struct strv old = node->reported;
        node->reported = (struct strv){ 0 };
        strv_extend(&node->reported, load);
        sched->epoch += reread_load(sched, &node->level, node->config, &node->borrowed, &node->reported);
        EACH (char, entry, &old) {
            AUTO(freep) char *name = is_lent(entry) ? pair_name(entry) : NULL;
            if (name && !pairs_get(load, name))
                lend(sched, entry, true);
        }
        EACH (char, entry, load)
            if (is_lent(entry))
                lend(sched, entry, false);
    }
    node_update(sched, node);
    categories_stir(sched, node);
    sched->replanning.due |= !load;
}

void sched_set_state(struct sched *sched, struct instance *instance, uint32_t set_states)
{
    instance->state = (instance->state & ~(uint32_t)INSTANCE_SET_STATES) | set_states;
    sched->replanning.due = true;
    if (!sched->stale && node_update(sched, instance->node))
        categories_stir(sched, instance->node);
}
