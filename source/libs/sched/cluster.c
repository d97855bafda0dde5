/* The scheduler's picture of hosts and queue instances, built from the catalog and the load reports. */
#include "sched/internal.h"

#include "base/number.h"
#include "base/text.h"

static bool is_steady(const struct centry *centry)
{
    static const char *const steady[] = { "num_proc",  "m_socket",   "m_core",       "m_thread",
                                          "mem_total", "swap_total", "virtual_total" };
    for (size_t i = 0; i < ARRAY_SIZE(steady); i++)
        if (streq(centry->name, steady[i]))
            return true;
    return !centry_is_numeric(centry) && !streq(centry->name, "m_topology_inuse");
}

/* Finds the resource of "name=value" and measures the value; NULL if either fails. */
static struct resource *read_pair(const struct sched *sched, const char *pair, struct value *ret)
{
    struct resource *resource = map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
    struct error ignored;
    ret->text = pair_value(pair);
    return resource && centry_measure(resource->centry, ret->text, &ret->number, &ignored) == 0 ? resource : NULL;
}

static void build_resources(struct sched *sched)
{
    const struct map *centries = &sched->catalog->objects[KIND_COMPLEX];
    map_free(&sched->resource_names);
    sched->resources = xreallocarray(sched->resources, map_count(centries), sizeof(struct resource));
    sched->resource_count = 0;
    MAP_EACH (const struct centry, centry, centries) {
        struct resource *resource = &sched->resources[sched->resource_count];
        *resource =
            (struct resource){ .centry = centry, .index = sched->resource_count++, .steady = is_steady(centry) };
        map_put(&sched->resource_names, centry->name, resource);
        map_put(&sched->resource_names, centry->shortcut, resource);
    }

    AUTO(strv_free) struct strv terms = { 0 };
    struct resource *resource;
    struct value value;
    EACH (char, pair, &sched->config->job_load_adjustments)
        if ((resource = read_pair(sched, pair, &value)))
            resource->adjustment = value.number;
    load_formula_parse(text_or(sched->config->load_formula, ""), &terms,
                       &(struct error){ 0 }); /* checked when it was set */
    EACH (char, term, &terms)
        if ((resource = map_get_bytes(&sched->resource_names, term, strcspn(term, "="))))
            resource->sort_weight += strtod(pair_value(term), NULL);
}

static void level_free(struct level *level)
{
    free(level->fixed);
    free(level->load);
    free(level->used);
    free(level->trial);
}

static void set_values(const struct sched *sched, struct value *values, const struct strv *pairs)
{
    EACH (char, pair, pairs) {
        struct value value;
        const struct resource *resource = read_pair(sched, pair, &value);
        if (resource)
            values[resource->index] = value;
    }
}

static void level_build(const struct sched *sched, struct level *level, const struct strv *complex_values)
{
    level_free(level);
    size_t count = sched->resource_count;
    *level = (struct level){ .fixed = xcalloc(count, sizeof(struct value)),
                             .used = xcalloc(count, sizeof(double)),
                             .trial = xcalloc(count, sizeof(double)),
                             .slots_used = level->slots_used };
    if (complex_values)
        set_values(sched, level->fixed, complex_values);
}

static void node_read_load(const struct sched *sched, struct node *node)
{
    free(node->level.load);
    node->level.load = xcalloc(sched->resource_count, sizeof(struct value));
    set_values(sched, node->level.load, &node->reported);
    if (!node->config)
        return;
    EACH (char, pair, &node->config->load_scaling) {
        const struct resource *resource = map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
        if (resource)
            node->level.load[resource->index].number *= strtod(pair_value(pair), NULL);
    }
}

static void node_build(const struct sched *sched, struct node *node)
{
    node->config = catalog_find(sched->catalog, KIND_HOST, node->name);
    level_build(sched, &node->level, node->config ? &node->config->complex_values : NULL);
    node_read_load(sched, node);
}

static struct node *node_get(struct sched *sched, const char *name)
{
    struct node *node = map_get(&sched->node_names, name);
    if (!node) {
        node = xcalloc(1, sizeof *node);
        node->name = xstrdup(name);
        map_put(&sched->node_names, name, node);
    }
    return node;
}

static void node_free(struct sched *sched, struct node *node)
{
    map_remove(&sched->node_names, node->name);
    level_free(&node->level);
    vec_free(&node->instances);
    strv_free(&node->reported);
    free(node->name);
    free(node);
}

/* complex_values win over the queue's own attributes. */
static void offer_attribute(const struct sched *sched, struct instance *instance, const char *name, const char *text,
                            double number)
{
    const struct resource *resource = map_get(&sched->resource_names, name);
    if (resource && !instance->level.fixed[resource->index].text)
        instance->level.fixed[resource->index] = (struct value){ text_or(text, ""), number };
}

static void instance_build(const struct sched *sched, struct instance *instance)
{
    const struct queue *values = instance->values;
    level_build(sched, &instance->level, &values->complex_values);
    offer_attribute(sched, instance, "qname", values->name, 0);
    offer_attribute(sched, instance, "hostname", instance->node->name, 0);
    offer_attribute(sched, instance, "tmpdir", values->tmpdir, 0);
    offer_attribute(sched, instance, "calendar", text_or(values->calendar, "NONE"), 0);
    offer_attribute(sched, instance, "slots", NULL, values->slots);
    offer_attribute(sched, instance, "seq_no", NULL, values->seq_no);
    offer_attribute(sched, instance, "rerun", NULL, values->rerun);
    offer_attribute(sched, instance, "min_cpu_interval", NULL, values->min_cpu_interval.value);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        char name[16] = "s_";
        strncat(name, limit_names[limit], sizeof name - 3);
        offer_attribute(sched, instance, name, NULL, values->soft[limit].value);
        *name = 'h';
        offer_attribute(sched, instance, name, NULL, values->hard[limit].value);
    }
}

/* Takes the values, and keeps the state of an instance that exists. */
static struct instance *instance_put(struct sched *sched, struct queue *values, const char *host)
{
    AUTO(freep) char *name = xasprintf("%s@%s", values->name, host);
    struct instance *instance = map_get(&sched->instance_names, name);
    bool is_new = !instance;
    if (is_new) {
        instance = xcalloc(1, sizeof *instance);
        instance->name = TAKE(name);
        instance->node = node_get(sched, host);
        vec_push(&instance->node->instances, instance);
        map_put(&sched->instance_names, instance->name, instance);
    }
    object_free(&queue_type, instance->values);
    instance->values = values;
    instance->state &= INSTANCE_SET_STATES;
    if (is_new && sched->hooks.instance_added)
        instance->state = sched->hooks.instance_added(instance, sched->hooks.context);
    return instance;
}

static void instance_free(struct sched *sched, struct instance *instance)
{
    map_remove(&sched->instance_names, instance->name);
    vec_remove(&instance->node->instances, instance);
    level_free(&instance->level);
    object_free(&queue_type, instance->values);
    free(instance->name);
    free(instance);
}

static void build_instances(struct sched *sched)
{
    MAP_EACH (struct instance, instance, &sched->instance_names) {
        instance->state |= INSTANCE_ORPHANED;
        instance->open = false;
    }
    MAP_EACH (const struct queue, queue, &sched->catalog->objects[KIND_QUEUE]) {
        AUTO(map_free) struct map hosts = { 0 };
        catalog_resolve_hosts(sched->catalog, &queue->hosts, &hosts);
        MAP_EACH (const char, host, &hosts)
            instance_put(sched, catalog_queue_on_host(sched->catalog, queue, host), host);
    }
    MAP_EACH (struct instance, instance, &sched->instance_names) {
        if (!(instance->state & INSTANCE_ORPHANED) || instance->level.slots_used) {
            instance_build(sched, instance);
            continue;
        }
        if (sched->hooks.instance_removed)
            sched->hooks.instance_removed(instance, sched->hooks.context);
        instance_free(sched, instance);
    }
    vec_free(&sched->instances);
    sched->instances = map_sorted(&sched->instance_names);
    for (uint32_t i = 0; i < sched->instances.count; i++)
        ((struct instance *)sched->instances.items[i])->index = i;
}

static void build_nodes(struct sched *sched)
{
    MAP_EACH (const struct host, host, &sched->catalog->objects[KIND_HOST]) {
        if (streq(host->name, GLOBAL))
            level_build(sched, &sched->global, &host->complex_values);
        else
            node_get(sched, host->name);
    }
    MAP_EACH (struct node, node, &sched->node_names) {
        node_build(sched, node);
        if (!node->config && node->instances.count == 0)
            node_free(sched, node);
    }
    vec_free(&sched->nodes);
    sched->nodes = map_sorted(&sched->node_names);
}

void cluster_refresh(struct sched *sched)
{
    if (!sched->stale)
        return;
    sched->stale = false;
    sched->epoch++;
    sched->config = catalog_sched_config(sched->catalog);
    vec_truncate(&sched->open, 0);
    build_resources(sched);
    build_instances(sched);
    build_nodes(sched);
    MAP_EACH (struct category, category, &sched->categories)
        category_compile(sched, category);
    categories_wake(sched, NULL);
    booking_redo_all(sched);
}

void cluster_free(struct sched *sched)
{
    MAP_EACH (struct instance, instance, &sched->instance_names)
        instance_free(sched, instance);
    MAP_EACH (struct node, node, &sched->node_names)
        node_free(sched, node);
    level_free(&sched->global);
    vec_free(&sched->nodes);
    vec_free(&sched->instances);
    vec_free(&sched->open);
    map_free(&sched->resource_names);
    free(sched->resources);
}

struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host)
{
    AUTO(freep) char *name = xasprintf("%s@%s", queue, host);
    struct instance *instance = map_get(&sched->instance_names, name);
    if (instance)
        return instance;
    struct queue *values = object_new(&queue_type);
    text_replace(&values->name, queue);
    sched->stale = true; /* the next refresh builds it, as an orphan */
    return instance_put(sched, values, host);
}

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

static bool is_in_alarm(const struct sched *sched, const struct instance *instance)
{
    struct site site = { instance->node, instance, VIEW_NOW };
    EACH (char, pair, &instance->values->load_thresholds) {
        struct value threshold;
        struct offer offer;
        const struct resource *resource = read_pair(sched, pair, &threshold);
        if (!resource || !match_offer(sched, &site, resource, &offer))
            continue;
        if (centry_is_numeric(resource->centry)
                ? centry_number_fits(resource->centry, offer.value.number, threshold.number)
                : centry_text_fits(resource->centry, threshold.text, offer.value.text))
            return true;
    }
    return false;
}

static double weigh_load(const struct sched *sched, const struct node *node)
{
    struct site site = { node, NULL, VIEW_NOW };
    struct offer offer;
    double load = 0;
    for (const struct resource *resource = sched->resources; resource < sched->resources + sched->resource_count;
         resource++)
        if (resource->sort_weight != 0 && match_offer(sched, &site, resource, &offer) && isfinite(offer.value.number))
            load += resource->sort_weight * offer.value.number;
    return load;
}

bool cluster_update_node(struct sched *sched, struct node *node)
{
    bool opened = false;
    EACH (struct instance, instance, &node->instances)
        if (instance->open)
            vec_remove_at(&sched->open, place_in_order(sched, instance));
    node->sort_load = weigh_load(sched, node);
    node->sort_slots = node->level.slots_used;
    EACH (struct instance, instance, &node->instances) {
        bool was_open = instance->open;
        instance->state &= ~(uint32_t)(INSTANCE_UNKNOWN | INSTANCE_ALARM);
        if (!node->up)
            instance->state |= INSTANCE_UNKNOWN | (instance->values->load_thresholds.count ? INSTANCE_ALARM : 0);
        else if (is_in_alarm(sched, instance))
            instance->state |= INSTANCE_ALARM;
        instance->open = !instance->state && instance->level.slots_used < instance->values->slots;
        if (instance->open)
            vec_insert(&sched->open, place_in_order(sched, instance), instance);
        opened |= instance->open && !was_open;
    }
    return opened;
}

static bool steady_values_differ(const struct sched *sched, const struct value *old, const struct value *new)
{
    for (uint32_t i = 0; i < sched->resource_count; i++)
        if (sched->resources[i].steady ? !streq(old[i].text, new[i].text) : !old[i].text != !new[i].text)
            return true;
    return false;
}

void sched_report(struct sched *sched, const char *host, const struct strv *load)
{
    struct node *node = sched_node(sched, host);
    if (!node)
        return;
    node->up = load != NULL;
    if (load) { /* a host that is down keeps its last values, for qsub -w */
        struct strv old_texts = node->reported;
        AUTO(freep) struct value *old = TAKE(node->level.load);
        node->reported = (struct strv){ 0 };
        strv_extend(&node->reported, load);
        node_read_load(sched, node);
        sched->epoch += steady_values_differ(sched, old, node->level.load);
        strv_free(&old_texts);
    }
    cluster_update_node(sched, node);
    categories_wake(sched, node);
}

void sched_set_state(struct sched *sched, struct instance *instance, uint32_t set_states)
{
    instance->state = (instance->state & ~(uint32_t)INSTANCE_SET_STATES) | set_states;
    if (!sched->stale && cluster_update_node(sched, instance->node))
        categories_wake(sched, instance->node);
}

const struct vec *sched_instances(struct sched *sched)
{
    cluster_refresh(sched);
    return &sched->instances;
}

const struct vec *sched_nodes(struct sched *sched)
{
    cluster_refresh(sched);
    return &sched->nodes;
}

struct node *sched_node(struct sched *sched, const char *name)
{
    cluster_refresh(sched);
    return map_get(&sched->node_names, name);
}
