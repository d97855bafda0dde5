#include "sched/resource.h"

#include "base/number.h"
#include "model/implicit.h"
#include "sched/want.h"

#define MOST_UNKNOWN_NAMES 10000 /* with so many, any name counts as one of them */

static struct resource *measured(struct resource *resource, const char *pair, struct value *ret)
{
    struct error ignored;
    ret->text = pair_value(pair);
    return resource && centry_measure(resource->centry, ret->text, &ret->number, &ignored) == 0 ? resource : NULL;
}

struct resource *resource_of_pair(const struct sched *sched, const char *pair, struct value *ret)
{
    return measured(resource_named(sched, pair), pair, ret);
}

struct resource *resource_use(struct sched *sched, const char *pair)
{
    struct resource *resource = resource_named(sched, pair);
    if (resource)
        resource->used = true;
    else if (map_count(&sched->unknown_names) < MOST_UNKNOWN_NAMES)
        map_put_bytes(&sched->unknown_names, pair, strcspn(pair, "="), sched);
    return resource;
}

struct resource *resource_use_pair(struct sched *sched, const char *pair, struct value *ret)
{
    return measured(resource_use(sched, pair), pair, ret);
}

static bool is_steady(const struct centry *centry)
{
    static const char *const steady[] = { "num_proc",  "m_socket",   "m_core",        "m_thread",
                                          "mem_total", "swap_total", "virtual_total", "m_mem_total" };
    for (size_t i = 0; i < ARRAY_SIZE(steady); i++)
        if (streq(centry->name, steady[i]))
            return true;
    return !centry_is_numeric(centry) && !streq(centry->name, "m_topology_inuse");
}

static enum limit limit_named(const char *name)
{
    enum limit limit = 0;
    while (limit < LIMIT_COUNT && !streq(name, limit_names[limit]))
        limit++;
    return limit;
}

static void describe(struct resource *resource, const struct centry *centry)
{
    resource->centry = centry;
    resource->steady = is_steady(centry);
    parse_size(text_or(centry->urgency, "0"), &resource->urgency);
    resource->is_expected_time = centry->type == TYPE_TIME && streq(centry->name, RUN_TIME_COMPLEX);
    resource->freed_from = streq(centry->name, "slots")             ? DISPLACE_SLOTS
                           : !centry_is_freed_by_preemption(centry) ? 0
                           : centry->type == TYPE_MEMORY            ? DISPLACE_MEMORY
                                                                    : DISPLACE_CONSUMABLES;
    resource->hard = *centry->name == 'h';
    resource->limit = limit_named(text_after(centry->name, resource->hard ? "h_" : "s_"));
}

static void resource_add(struct sched *sched, const struct centry *centry)
{
    struct resource *resource = xmalloc(sizeof *resource);
    *resource = (struct resource){ .shortcut = xstrdup(centry->shortcut), .index = sched->next_index++ };
    describe(resource, centry);
    vec_push(&sched->resources, resource);
    map_put(&sched->resource_names, centry->name, resource);
    map_put(&sched->resource_names, centry->shortcut, resource);
}

static void resource_free(struct resource *resource)
{
    free(resource->shortcut);
    free(resource);
}

static void list_forced(struct sched *sched)
{
    vec_truncate(&sched->forced, 0);
    EACH (struct resource, resource, &sched->resources)
        if (resource->centry->requestable == REQUESTABLE_FORCED)
            vec_push(&sched->forced, resource);
}

static void read_sched_config(struct sched *sched)
{
    AUTO(strv_free) struct strv terms = { 0 };
    struct resource *named;
    struct value value;
    EACH (char, pair, &sched->config->job_load_adjustments)
        if ((named = resource_use_pair(sched, pair, &value)))
            named->adjustment = value.number;
    sched->queue_sort = sched_config_queue_sort(sched->config);
    load_formula_parse(sched_config_formula(sched->config), &terms, &(struct error){ 0 }); /* checked when it was set */
    EACH (char, term, &terms)
        if ((named = resource_use(sched, term)))
            named->sort_weight += strtod(pair_value(term), NULL);
    EACH (struct resource, resource, &sched->resources)
        if (resource->sort_weight != 0)
            vec_push(&sched->sort_terms, resource);
}

static void find_stand_ins(struct sched *sched)
{
    static const char *const names[] = { MEMORY_COMPLEX, "m_mem_total", "m_mem_used" };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        struct resource *resource = map_get(&sched->resource_names, names[i]);
        if (!resource || !streq(resource->centry->name, names[i]) || resource->centry->type != TYPE_MEMORY)
            continue;
        resource->load_from = map_get(&sched->resource_names, names[i] + strlen("m_"));
        resource->capacity_from = map_get(&sched->resource_names, "mem_total");
    }
}

static void find_totals(struct sched *sched)
{
    static const char *const pairs[][2] = { { "mem_free", "mem_total" },
                                            { "swap_free", "swap_total" },
                                            { "virtual_free", "virtual_total" } };
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
        struct resource *resource = map_get(&sched->resource_names, pairs[i][0]);
        if (resource && streq(resource->centry->name, pairs[i][0]) && resource->centry->relation == RELATION_LE)
            resource->total = map_get(&sched->resource_names, pairs[i][1]);
    }
}

void resources_build(struct sched *sched)
{
    resources_free(sched);
    MAP_EACH (const struct centry, centry, &sched->catalog->objects[KIND_COMPLEX])
        resource_add(sched, centry);
    find_stand_ins(sched);
    find_totals(sched);
    list_forced(sched);
    read_sched_config(sched);
    sched->slots = map_get(&sched->resource_names, "slots");
    EACH (struct resource, resource, &sched->resources) {
        struct want want = { resource };
        if (want_by_default(resource->centry, &want.value)) {
            resource->used = true;
            wants_push(&sched->defaults, want);
        }
    }
}

static bool was_missed(const struct sched *sched, const struct centry *centry)
{
    return map_count(&sched->unknown_names) == MOST_UNKNOWN_NAMES || map_get(&sched->unknown_names, centry->name) ||
           map_get(&sched->unknown_names, centry->shortcut);
}

bool resources_follow(struct sched *sched, const char *name)
{
    const struct centry *centry = catalog_find(sched->catalog, KIND_COMPLEX, name);
    struct resource *resource = map_get(&sched->resource_names, name);
    if (centry_is_builtin(name) || implicit_is_named(name) || (centry && implicit_is_named(centry->shortcut)) ||
        (resource && (resource->used || implicit_is_named(resource->shortcut))) ||
        (resource && centry && !streq(resource->shortcut, centry->shortcut)) ||
        (centry && (was_missed(sched, centry) || want_by_default(centry, &(struct value){ 0 }))))
        return false;
    if (resource && centry) {
        describe(resource, centry);
    } else if (centry) {
        resource_add(sched, centry);
    } else if (resource) {
        map_remove(&sched->resource_names, name);
        map_remove(&sched->resource_names, resource->shortcut);
        vec_remove(&sched->resources, resource);
        resource_free(resource);
    }
    list_forced(sched);
    return true;
}

void resources_free(struct sched *sched)
{
    EACH (struct resource, resource, &sched->resources)
        resource_free(resource);
    vec_free(&sched->resources);
    vec_free(&sched->forced);
    vec_free(&sched->sort_terms);
    map_free(&sched->resource_names);
    map_free(&sched->unknown_names);
    free(sched->defaults.items);
    sched->defaults = (struct wants){ 0 };
    sched->next_index = 0;
}
