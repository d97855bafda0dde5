/* Holding and looking up configuration objects. */
#include "model/catalog.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/keyfile.h"
#include "model/names.h"
#include "model/quota.h"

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
    catalog_put(catalog, KIND_CONFIG, config_text_default());
    put_new(catalog, KIND_SCHED_CONFIG, SCHED_CONFIG_NAME);
    put_new(catalog, KIND_HOST, GLOBAL);
    put_new(catalog, KIND_MANAGER, "root");
    struct userset *department = put_new(catalog, KIND_USERSET, DEFAULT_DEPARTMENT);
    text_replace(&department->types.items[0], "DEPT");
}

static void forget_group_hosts(struct catalog *catalog)
{
    MAP_EACH (struct map, hosts, &catalog->group_hosts) {
        map_free(hosts);
        free(hosts);
    }
    map_free(&catalog->group_hosts);
}

void catalog_free(struct catalog *catalog)
{
    forget_group_hosts(catalog);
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

void catalog_put(struct catalog *catalog, enum kind kind, void *object)
{
    if (kind == KIND_HOSTGROUP)
        forget_group_hosts(catalog);
    if (kind == KIND_USERSET)
        ((struct userset *)object)->group_ids = &catalog->group_ids;
    catalog->has_quota_usersets &= kind != KIND_QUOTA;
    object_free(kinds[kind].type, map_put(&catalog->objects[kind], object_name(object), object));

    struct config *config;
    struct error err;
    if (kind == KIND_CONFIG && streq(object_name(object), GLOBAL) && config_build(object, NULL, &config, &err) == 0) {
        object_free(&config_type, catalog->config);
        catalog->config = config;
    }
}

void catalog_remove(struct catalog *catalog, enum kind kind, const char *name)
{
    if (kind == KIND_HOSTGROUP)
        forget_group_hosts(catalog);
    catalog->has_quota_usersets &= kind != KIND_QUOTA;
    object_free(kinds[kind].type, map_remove(&catalog->objects[kind], name));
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

/* NULL if there is no such group. Groups have no cycles, and their depth is bounded: see catalog_check_put(). */
static const struct map *hosts_of_group(const struct catalog *catalog, const char *name)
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
        const struct map *hosts = hosts_of_group(catalog, name);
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
        hosts_of_group(catalog, group->name);
}

bool catalog_group_has_host(const struct catalog *catalog, const char *group, const char *host)
{
    const struct map *hosts = hosts_of_group(catalog, group);
    return hosts && map_get(hosts, host);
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

const char *catalog_queue_ambiguity(const struct catalog *catalog, const struct queue *queue, const char *host)
{
    AUTO(map_free) struct map values = { 0 };
    EACH (struct override, override, &queue->overrides) {
        if (*override->target != '@' || !catalog_group_has_host(catalog, override->target, host))
            continue;
        const char *other = map_put(&values, override->attribute, override->value);
        if (other && !streq(other, override->value) && !queue_find_override(queue, override->attribute, host))
            return override->attribute;
    }
    return NULL;
}

bool catalog_queue_matches(const struct catalog *catalog, const char *pattern, const char *queue, const char *host)
{
    const char *at = strchr(pattern, '@');
    if (!at)
        return pattern_match(pattern, queue);
    AUTO(freep) char *queue_part = xstrndup(pattern, (size_t)(at - pattern));
    const char *where = at + 1;
    if (!pattern_match(queue_part, queue))
        return false;
    if (!strchr(where, '@'))
        return host_matches(where, host);
    MAP_EACH (const struct hostgroup, group, &catalog->objects[KIND_HOSTGROUP])
        if (pattern_match(where, group->name) && catalog_group_has_host(catalog, group->name, host))
            return true;
    return false;
}

bool catalog_set_group_id(struct catalog *catalog, const char *group, uint32_t gid)
{
    AUTO(freep) uint32_t *old = map_put(&catalog->group_ids, group, memcpy(xmalloc(sizeof gid), &gid, sizeof gid));
    return !old || *old != gid;
}

static bool in_any(const struct catalog *catalog, const struct strv *usersets, const struct identity *who,
                   bool if_unknown)
{
    EACH (char, name, usersets) {
        const struct userset *userset = catalog_find(catalog, KIND_USERSET, name);
        enum membership_verdict verdict = userset ? userset_judge(userset, who) : MEMBER_NO;
        if (verdict == MEMBER_YES || (verdict == MEMBER_UNKNOWN && if_unknown))
            return true;
    }
    return false;
}

static void list_quota_usersets(struct catalog *catalog)
{
    strv_free(&catalog->quota_usersets);
    MAP_EACH (const struct quota_set, set, &catalog->objects[KIND_QUOTA]) {
        EACH (char, text, &set->rules) {
            AUTO(quota_rule_free) struct quota_rule rule = { 0 };
            if (set->enabled && quota_rule_parse(text, &rule, &(struct error){ 0 }) == 0)
                EACH (char, entry, &rule.filters[FILTER_USERS])
                    if (entry[*entry == '!'] == '@')
                        strv_add(&catalog->quota_usersets, strchr(entry, '@') + 1);
        }
    }
    catalog->has_quota_usersets = true;
}

static bool are_quotas_unknown(const struct catalog *catalog, const struct identity *who)
{
    if (who->unnamed.count == 0)
        return false;
    if (!catalog->has_quota_usersets)
        list_quota_usersets((struct catalog *)catalog);
    EACH (char, pattern, &catalog->quota_usersets)
        MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
            if (pattern_match(pattern, userset->name) && userset_judge(userset, who) == MEMBER_UNKNOWN)
                return true;
    return false;
}

bool catalog_admits_user(const struct catalog *catalog, const struct access *access, const struct identity *who)
{
    return !in_any(catalog, &access->xuser_lists, who, true) &&
           (access->user_lists.count == 0 || in_any(catalog, &access->user_lists, who, false)) &&
           !are_quotas_unknown(catalog, who);
}

bool access_admits_project(const struct access *access, const char *project)
{
    if (!project)
        return access->projects.count == 0;
    return !strv_contains(&access->xprojects, project) &&
           (access->projects.count == 0 || strv_contains(&access->projects, project));
}

const char *catalog_department(const struct catalog *catalog, const struct identity *who)
{
    const char *through_group = NULL;
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET]) {
        if (!strv_contains(&userset->types, "DEPT"))
            continue;
        if (strv_contains(&userset->entries, who->user))
            return userset->name;
        if (!through_group && userset_contains(userset, who))
            through_group = userset->name;
    }
    return text_or(through_group, DEFAULT_DEPARTMENT);
}
