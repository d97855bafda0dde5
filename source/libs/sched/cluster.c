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

struct resource *resource_of_pair(const struct sched *sched, const char *pair, struct value *ret)
{
    struct resource *resource = map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
    struct error ignored;
    ret->text = pair_value(pair);
    return resource && centry_measure(resource->centry, ret->text, &ret->number, &ignored) == 0 ? resource : NULL;
}

static enum limit limit_named(const char *name)
{
    enum limit limit = 0;
    while (limit < LIMIT_COUNT && !streq(name, limit_names[limit]))
        limit++;
    return limit;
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
        resource->urgency = strtod(text_or(centry->urgency, "0"), NULL);
        resource->hard = *centry->name == 'h';
        resource->limit = limit_named(text_after(centry->name, resource->hard ? "h_" : "s_"));
        map_put(&sched->resource_names, centry->name, resource);
        map_put(&sched->resource_names, centry->shortcut, resource);
    }

    AUTO(strv_free) struct strv terms = { 0 };
    struct resource *resource;
    struct value value;
    EACH (char, pair, &sched->config->job_load_adjustments)
        if ((resource = resource_of_pair(sched, pair, &value)))
            resource->adjustment = value.number;
    load_formula_parse(text_or(sched->config->load_formula, ""), &terms,
                       &(struct error){ 0 }); /* checked when it was set */
    EACH (char, term, &terms)
        if ((resource = map_get_bytes(&sched->resource_names, term, strcspn(term, "="))))
            resource->sort_weight += strtod(pair_value(term), NULL);
    vec_truncate(&sched->sort_terms, 0);
    for (uint32_t i = 0; i < sched->resource_count; i++)
        if (sched->resources[i].sort_weight != 0)
            vec_push(&sched->sort_terms, &sched->resources[i]);
    sched->slots = map_get(&sched->resource_names, "slots");
    wants_compile_defaults(sched, &sched->defaults);
}

static void level_free(struct level *level)
{
    free(level->fixed);
    free(level->load);
    for (uint32_t i = 0; i < level->size; i++)
        meter_free(&level->meters[i]);
    free(level->meters);
    maps_free(level);
}

static void set_values(const struct sched *sched, struct value *values, const struct strv *pairs)
{
    EACH (char, pair, pairs) {
        struct value value;
        const struct resource *resource = resource_of_pair(sched, pair, &value);
        if (resource)
            values[resource->index] = value;
    }
}

static void level_build(struct sched *sched, struct level *level, const struct strv *complex_values)
{
    level_free(level);
    uint32_t count = sched->resource_count;
    *level = (struct level){ .fixed = xcalloc(count, sizeof(struct value)),
                             .meters = xcalloc(count, sizeof(struct meter)),
                             .size = count,
                             .slots_used = level->slots_used };
    if (complex_values && complex_values->count) {
        set_values(sched, level->fixed, complex_values);
        maps_build(sched, level);
    }
}

void level_read_load(const struct sched *sched, struct level *level, const struct host *config,
                     const struct strv *first, const struct strv *second)
{
    free(level->load);
    level->load = xcalloc(sched->resource_count, sizeof(struct value));
    set_values(sched, level->load, first);
    if (second)
        set_values(sched, level->load, second);
    if (!config)
        return;
    EACH (char, pair, &config->load_scaling) {
        const struct resource *resource = map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
        if (resource)
            level->load[resource->index].number *= strtod(pair_value(pair), NULL);
    }
}

static void node_build(struct sched *sched, struct node *node)
{
    node->config = catalog_find(sched->catalog, KIND_HOST, node->name);
    level_build(sched, &node->level, node->config ? &node->config->complex_values : NULL);
    level_read_load(sched, &node->level, node->config, &node->borrowed, &node->reported);
}

static void calendars_free(struct sched *sched)
{
    MAP_EACH (struct opening_hours, hours, &sched->calendars) {
        timetable_free(&hours->timetable);
        free(hours);
    }
    map_free(&sched->calendars);
}

static void build_calendars(struct sched *sched)
{
    calendars_free(sched);
    MAP_EACH (const struct calendar, calendar, &sched->catalog->objects[KIND_CALENDAR]) {
        struct opening_hours *hours = xcalloc(1, sizeof *hours);
        timetable_parse(calendar, &hours->timetable, &(struct error){ 0 }); /* checked when it was set */
        map_put(&sched->calendars, calendar->name, hours);
    }
    calendars_update(sched);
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
    vec_free(&node->allocations);
    strv_free(&node->borrowed);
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

static void instance_build(struct sched *sched, struct instance *instance)
{
    const struct queue *values = instance->values;
    instance->hours = values->calendar ? map_get(&sched->calendars, values->calendar) : NULL;
    subordination_free(&instance->subordination);
    subordination_parse(&values->subordinates, &instance->subordination,
                        &(struct error){ 0 }); /* checked when it was set */
    level_build(sched, &instance->level, &values->complex_values);
    offer_attribute(sched, instance, "qname", values->name, 0);
    offer_attribute(sched, instance, "hostname", instance->node->name, 0);
    offer_attribute(sched, instance, "tmpdir", values->tmpdir, 0);
    offer_attribute(sched, instance, "calendar", text_or(values->calendar, "NONE"), 0);
    offer_attribute(sched, instance, "slots", NULL, values->slots);
    offer_attribute(sched, instance, "seq_no", NULL, values->seq_no);
    offer_attribute(sched, instance, "rerun", NULL, values->rerun);
    offer_attribute(sched, instance, "min_cpu_interval", NULL, values->min_cpu_interval.value);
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
    subordination_free(&instance->subordination);
    free(instance->ambiguous);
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
        MAP_EACH (const char, host, &hosts) {
            struct instance *instance = instance_put(sched, catalog_queue_on_host(sched->catalog, queue, host), host);
            text_replace(&instance->ambiguous, catalog_queue_ambiguity(sched->catalog, queue, host));
            instance->state |= instance->ambiguous ? INSTANCE_AMBIGUOUS : 0;
        }
    }
    MAP_EACH (struct instance, instance, &sched->instance_names) {
        if (!(instance->state & INSTANCE_ORPHANED) || instance->level.slots_used ||
            sched_is_reserved(sched, instance)) {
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
        if (streq(host->name, GLOBAL)) {
            level_build(sched, &sched->global, &host->complex_values);
            level_read_load(sched, &sched->global, host, &sched->global_reported, NULL);
        } else {
            node_get(sched, host->name);
        }
    }
    sched->globally_exclusive = false;
    for (uint32_t i = 0; i < sched->resource_count; i++)
        sched->globally_exclusive |=
            sched->global.fixed[i].text && sched->resources[i].centry->relation == RELATION_EXCL;
    MAP_EACH (struct node, node, &sched->node_names) {
        node_build(sched, node);
        if (!node->config && node->instances.count == 0)
            node_free(sched, node);
    }
    vec_free(&sched->nodes);
    sched->nodes = map_sorted(&sched->node_names);
}

bool cluster_rebuild(struct sched *sched)
{
    if (!sched->stale || sched->rebuilt)
        return false;
    sched->rebuilt = true;
    sched->epoch++;
    sched->refreshes++;
    sched->config = catalog_sched_config(sched->catalog);
    sched->offset_usec = seconds_to_usec(sched_config_params(sched->config).duration_offset.value);
    sched->planning = sched->planning || sched->config->max_reservation;
    claims_drop(sched, NULL, false);
    categories_calm(sched);
    vec_truncate(&sched->open, 0);
    build_resources(sched);
    build_calendars(sched);
    build_instances(sched);
    build_nodes(sched);
    quotas_build(sched);
    tickets_notice_overrides(sched);
    sched->ranks_stale = true;
    sched->outdated = sched->category_list.count;
    categories_catch_up(sched);
    categories_stir(sched, NULL);
    return true;
}

void cluster_refresh(struct sched *sched)
{
    if (!sched->stale)
        return;
    cluster_rebuild(sched);
    sched->stale = sched->rebuilt = false;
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
    free(sched->defaults.items);
    vec_free(&sched->sort_terms);
    strv_free(&sched->global_reported);
    calendars_free(sched);
}

struct instance *cluster_instance(struct sched *sched, const char *queue, const char *host)
{
    AUTO(freep) char *name = xasprintf("%s@%s", queue, host);
    struct instance *instance = map_get(&sched->instance_names, name);
    if (instance)
        return instance;
    struct queue *values = object_new(&queue_type);
    text_replace(&values->name, queue);
    sched_invalidate(sched); /* the next refresh builds it, as an orphan */
    return instance_put(sched, values, host);
}

void sched_host_changed(struct sched *sched, const char *name)
{
    struct node *node = map_get(&sched->node_names, name);
    if (node)
        node->config = catalog_find(sched->catalog, KIND_HOST, name);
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
