/* Holding and looking up configuration objects. */
#include "model/catalog.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/implicit.h"
#include "model/job_class.h"
#include "model/keyfile.h"
#include "model/names.h"

static void *put_new(struct catalog *catalog, enum kind kind, const char *name)
{
    void *object = object_new(kinds[kind].type);
    text_replace(object, name);
    catalog_put(catalog, kind, object);
    return object;
}

void catalog_init(struct catalog *catalog)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    keylines_parse(centry_builtin_text, &lines);
    EACH (struct keyline, line, &lines) {
        struct centry *centry;
        struct error err;
        if (centry_parse(line->key, line->value, &centry, &err) < 0)
            abort(); /* a wrong table */
        catalog_put(catalog, KIND_COMPLEX, centry);
    }
    implicit_settle(&catalog->objects[KIND_COMPLEX]);
    catalog_put(catalog, KIND_CONFIG, config_text_default());
    put_new(catalog, KIND_SCHED_CONFIG, SCHED_CONFIG_NAME);
    put_new(catalog, KIND_HOST, GLOBAL);
    put_new(catalog, KIND_MANAGER, "root");
    put_new(catalog, KIND_JOB_CLASS, JOB_CLASS_TEMPLATE);
    struct userset *department = put_new(catalog, KIND_USERSET, DEFAULT_DEPARTMENT);
    text_replace(&department->types.items[0], "DEPT");
}

static void set_free(struct map *set)
{
    if (set)
        map_free(set);
    free(set);
}

static void sets_free(struct map *sets)
{
    MAP_EACH (struct map, set, sets)
        set_free(set);
    map_free(sets);
}

/* Drops what was worked out from an object that is about to change. Any group may contain the changed one. */
static void forget(struct catalog *catalog, enum kind kind, const char *name)
{
    if (kind == KIND_HOSTGROUP && catalog_find(catalog, kind, name))
        sets_free(&catalog->group_hosts);
    if (kind == KIND_USERSET) {
        set_free(map_remove(&catalog->userset_entries, name));
        vec_free(&catalog->departments);
    }
    catalog->has_quota_usersets &= kind != KIND_QUOTA;
}

void catalog_free(struct catalog *catalog)
{
    sets_free(&catalog->group_hosts);
    sets_free(&catalog->userset_entries);
    vec_free(&catalog->departments);
    strv_free(&catalog->quota_usersets);
    MAP_EACH (uint32_t, gid, &catalog->group_ids)
        free(gid);
    map_free(&catalog->group_ids);
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        MAP_EACH (void, object, &catalog->objects[kind])
            object_free(kinds[kind].type, object);
        map_free(&catalog->objects[kind]);
    }
    object_free(&config_type, TAKE(catalog->config));
}

static bool meets_implicit(enum kind kind, const struct centry *centry)
{
    return kind == KIND_COMPLEX && centry && (implicit_is_named(centry->name) || implicit_is_named(centry->shortcut));
}

void catalog_put(struct catalog *catalog, enum kind kind, void *object)
{
    forget(catalog, kind, object_name(object));
    if (kind == KIND_USERSET)
        ((struct userset *)object)->group_ids = &catalog->group_ids;
    void *old = map_put(&catalog->objects[kind], object_name(object), object);
    if (meets_implicit(kind, old) || meets_implicit(kind, object))
        implicit_settle(&catalog->objects[kind]);
    object_free(kinds[kind].type, old);

    struct config *config;
    struct error err;
    if (kind == KIND_CONFIG && streq(object_name(object), GLOBAL) && config_build(object, NULL, &config, &err) == 0) {
        object_free(&config_type, catalog->config);
        catalog->config = config;
    }
}

void catalog_remove(struct catalog *catalog, enum kind kind, const char *name)
{
    forget(catalog, kind, name);
    void *old = map_remove(&catalog->objects[kind], name);
    if (meets_implicit(kind, old))
        implicit_settle(&catalog->objects[kind]);
    object_free(kinds[kind].type, old);
}

const struct centry *catalog_find_complex(const struct catalog *catalog, const char *name)
{
    const struct centry *found = catalog_find(catalog, KIND_COMPLEX, name);
    if (found)
        return found;
    MAP_EACH (const struct centry, centry, &catalog->objects[KIND_COMPLEX])
        if (streq(centry->shortcut, name))
            return centry;
    return NULL;
}

/* Groups have no cycles, and their depth is bounded: see catalog_check_put(). */
const struct map *catalog_group_hosts(const struct catalog *catalog, const char *name)
{
    struct map *hosts = map_get(&catalog->group_hosts, name);
    const struct hostgroup *group = hosts ? NULL : catalog_find(catalog, KIND_HOSTGROUP, name);
    if (group) {
        hosts = xcalloc(1, sizeof *hosts);
        catalog_resolve_hosts(catalog, &group->members, hosts);
        map_put((struct map *)&catalog->group_hosts, name, hosts);
    }
    return hosts;
}

void catalog_resolve_hosts(const struct catalog *catalog, const struct strv *list, struct map *set)
{
    EACH (char, name, list) {
        const struct map *hosts = catalog_group_hosts(catalog, name);
        if (hosts)
            MAP_EACH (char, host, hosts)
                map_put(set, host, host);
        else if (*name != '@')
            map_put(set, name, name);
    }
}

void catalog_resolve_groups(struct catalog *catalog)
{
    MAP_EACH (const struct hostgroup, group, &catalog->objects[KIND_HOSTGROUP])
        catalog_group_hosts(catalog, group->name);
}

bool catalog_group_has_host(const struct catalog *catalog, const char *group, const char *host)
{
    const struct map *hosts = catalog_group_hosts(catalog, group);
    return hosts && map_get(hosts, host);
}

bool catalog_groups_have_host(const struct catalog *catalog, const char *pattern, const char *host)
{
    if (pattern_is_literal(pattern))
        return catalog_group_has_host(catalog, pattern, host);
    MAP_EACH (const struct hostgroup, group, &catalog->objects[KIND_HOSTGROUP])
        if (pattern_match(pattern, group->name) && catalog_group_has_host(catalog, group->name, host))
            return true;
    return false;
}

struct queue *catalog_queue_on_host(const struct catalog *catalog, const struct queue *queue, const char *host)
{
    struct queue *values = queue_copy_values(queue);
    /* Backwards, so that the first of several groups wins; then the host's own values. */
    for (uint32_t i = queue->overrides.count; i-- > 0;) {
        const struct override *override = queue->overrides.items[i];
        if (*override->target == '@' && catalog_group_has_host(catalog, override->target, host))
            queue_apply_override(values, override);
    }
    EACH (struct override, override, &queue->overrides)
        if (streq(override->target, host))
            queue_apply_override(values, override);
    return values;
}

bool catalog_host_matches(const struct catalog *catalog, const char *pattern, const char *host)
{
    return strchr(pattern, '@') ? catalog_groups_have_host(catalog, pattern, host) : host_matches(pattern, host);
}

bool catalog_queue_matches(const struct catalog *catalog, const char *pattern, const char *queue, const char *host)
{
    const char *at = strchr(pattern, '@');
    if (!at)
        return pattern_match(pattern, queue);
    AUTO(freep) char *queue_part = xstrndup(pattern, (size_t)(at - pattern));
    return pattern_match(queue_part, queue) && catalog_host_matches(catalog, at + 1, host);
}
