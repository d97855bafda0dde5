/* Who is in a userset, and whom the access lists admit. */
#include "model/catalog.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/quota.h"

#define MOST_ENTRIES_TO_SCAN 32

bool catalog_set_group_id(struct catalog *catalog, const char *group, uint32_t gid)
{
    AUTO(freep) uint32_t *old = map_put(&catalog->group_ids, group, memcpy(xmalloc(sizeof gid), &gid, sizeof gid));
    return !old || *old != gid;
}

static const struct map *entries_of(const struct catalog *catalog, const struct userset *userset)
{
    struct map *entries = map_get(&catalog->userset_entries, userset->name);
    if (!entries) {
        map_put((struct map *)&catalog->userset_entries, userset->name, entries = xcalloc(1, sizeof *entries));
        EACH (char, entry, &userset->entries)
            map_put(entries, entry, entry);
    }
    return entries;
}

static bool lists(const struct catalog *catalog, const struct userset *userset, const char *entry)
{
    return userset->entries.count <= MOST_ENTRIES_TO_SCAN ? strv_contains(&userset->entries, entry)
                                                          : map_get(entries_of(catalog, userset), entry) != NULL;
}

static bool lists_group(const struct catalog *catalog, const struct userset *userset, const char *group)
{
    AUTO(freep) char *entry = xasprintf("@%s", group);
    return lists(catalog, userset, entry);
}

bool catalog_userset_contains(const struct catalog *catalog, const struct userset *userset, const struct identity *who)
{
    if (userset->entries.count <= MOST_ENTRIES_TO_SCAN || who->unnamed.count)
        return userset_contains(userset, who);
    if (who->user && *who->user != '@' && lists(catalog, userset, who->user))
        return true;
    EACH (char, group, &who->groups)
        if (lists_group(catalog, userset, group))
            return true;
    return who->group && lists_group(catalog, userset, who->group);
}

static bool in_any(const struct catalog *catalog, const struct strv *usersets, const struct identity *who,
                   bool if_unknown)
{
    EACH (char, name, usersets) {
        const struct userset *userset = catalog_find(catalog, KIND_USERSET, name);
        if (userset && (if_unknown && who->unnamed.count ? userset_judge(userset, who) != MEMBER_NO
                                                         : catalog_userset_contains(catalog, userset, who)))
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

/* By name, so that a restart changes nobody's first. */
static void list_departments(struct catalog *catalog)
{
    AUTO(vec_free) struct vec usersets = map_sorted(&catalog->objects[KIND_USERSET]);
    EACH (struct userset, userset, &usersets)
        if (strv_contains(&userset->types, "DEPT"))
            vec_push(&catalog->departments, userset);
}

const char *catalog_department(const struct catalog *catalog, const struct identity *who, const char *wanted)
{
    const struct userset *chosen = catalog_find(catalog, KIND_USERSET, wanted);
    const char *through_group = NULL;
    if (chosen && strv_contains(&chosen->types, "DEPT") && catalog_userset_contains(catalog, chosen, who))
        return chosen->name;
    if (catalog->departments.count == 0)
        list_departments((struct catalog *)catalog);
    EACH (struct userset, department, &catalog->departments) {
        if (who->user && lists(catalog, department, who->user))
            return department->name;
        if (!through_group && catalog_userset_contains(catalog, department, who))
            through_group = department->name;
    }
    return text_or(through_group, DEFAULT_DEPARTMENT);
}
