#include "model/policy_check.h"

#include "base/text.h"
#include "model/calendar.h"
#include "model/names.h"
#include "model/quota.h"
#include "model/sharetree.h"
#include "model/subordination.h"

int check_calendar(UNUSED const struct catalog *catalog, const void *object, struct error *err)
{
    AUTO(timetable_free) struct timetable timetable = { 0 };
    return timetable_parse(object, &timetable, err);
}

static int check_formula(const struct catalog *catalog, const struct quota_rule *rule, const char *formula,
                         struct error *err)
{
    AUTO(strv_free) struct strv terms = { 0 };
    const struct strv *hosts = &rule->filters[FILTER_HOSTS];
    if (!rule->each[FILTER_HOSTS] && !(hosts->count == 1 && !strpbrk(hosts->items[0], "@*?[!")))
        return error_set(err, -EINVAL, "dynamic limits are only supported for per host rules");
    if (load_formula_parse(formula, &terms, err) < 0)
        return -EINVAL;
    EACH (char, term, &terms) {
        AUTO(freep) char *name = pair_name(term);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (*name && (!centry || !centry_is_numeric(centry)))
            return error_set(err, -EINVAL, "\"%s\" in a dynamic limit is not a numeric complex attribute", name);
    }
    return 0;
}

int check_quota_set(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct quota_set *set = object;
    EACH (char, text, &set->rules) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (quota_rule_parse(text, &rule, err) < 0)
            return -EINVAL;
        EACH (char, limit, &rule.limits) {
            AUTO(freep) char *name = pair_name(limit);
            const struct centry *centry = catalog_find_complex(catalog, name);
            if (!centry)
                return error_set(err, -ENOENT, "\"resource_quota\" references not existing complex attribute \"%s\"",
                                 name);
            if (strchr(limit, '$') ? check_formula(catalog, &rule, pair_value(limit), err) < 0
                                   : centry_measure(centry, pair_value(limit), &(double){ 0 }, err) < 0)
                return -EINVAL;
        }
    }
    return set->rules.count ? 0 : error_set(err, -EINVAL, "resource quota set \"%s\" has no limit", set->name);
}

/* A name is once in the whole tree, but for a user's, which is once in each project and once outside them. */
static int check_share_nodes(const struct catalog *catalog, const struct share_tree *tree, struct map *seen,
                             struct error *err)
{
    const struct share_node *project = NULL;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        uint32_t most = i ? share_tree_at(tree, i - 1)->depth + 1 : 0;
        if (!node->name || node->depth > most || (i && !node->depth) || node->depth > SHARE_TREE_MOST_DEPTH)
            return error_set(err, -EINVAL, "denied: a share tree needs one root, names, and at most %d levels",
                             SHARE_TREE_MOST_DEPTH);
        if (strpbrk(node->name, "/=," BLANKS))
            return error_set(err, -EINVAL, "denied: \"%s\" cannot be the name of a node", node->name);
        bool is_leaf = share_tree_end_of(tree, i) == i + 1,
             is_project = catalog_find(catalog, KIND_PROJECT, node->name);
        bool is_user = streq(node->name, DEFAULT_LEAF) || catalog_find(catalog, KIND_USER, node->name);
        project = project && node->depth > project->depth ? project : NULL;
        if (is_project && project && !(is_leaf && is_user))
            return error_set(err, -EINVAL, "denied: found project \"%s\" in project \"%s\" sub-tree", node->name,
                             project->name);
        if (i && is_leaf && !is_user && !is_project)
            return error_set(err, -ENOENT, "denied: share tree contains reference to unknown user/project \"%s\"",
                             node->name);
        AUTO(freep) char *key = xasprintf("%s/%s", project ? project->name : "", node->name);
        if ((is_leaf || is_project) && map_put(seen, key, seen))
            return error_set(err, -EEXIST, "denied: found %s \"%s\" twice in share tree",
                             is_project ? "project" : "user", node->name);
        project = is_project && !project ? node : project;
    }
    return 0;
}

int check_share_tree(const struct catalog *catalog, const void *object, struct error *err)
{
    const struct share_tree *tree = object;
    AUTO(map_free) struct map seen = { 0 };
    if (!streq(tree->name, SHARE_TREE_NAME) || tree->nodes.count == 0)
        return error_set(err, -EINVAL, "there is only one share tree, and it has a root");
    return check_share_nodes(catalog, tree, &seen, err);
}

static int add_subordinates(const struct strv *list, struct strv *names, struct error *err)
{
    AUTO(subordination_free) struct subordination parsed = { 0 };
    if (subordination_parse(list, &parsed, err) < 0)
        return -EINVAL;
    EACH (struct subordinate, subordinate, &parsed.queues)
        strv_add(names, subordinate->queue);
    return 0;
}

/* Adds the queues that are subordinate to this one on any host. */
static int list_subordinates(const struct queue *queue, struct strv *names, struct error *err)
{
    EACH (struct override, override, &queue->overrides) {
        if (!streq(override->attribute, "subordinate_list"))
            continue;
        AUTO(queue_clear) struct queue values = { 0 };
        queue_apply_override(&values, override);
        if (add_subordinates(&values.subordinates, names, err) < 0)
            return -EINVAL;
    }
    return add_subordinates(&queue->subordinates, names, err);
}

/* Two queues may be subordinate to each other: whichever fills first keeps the other out. */
int check_subordinates(const struct catalog *catalog, const struct queue *queue, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 };
    if (list_subordinates(queue, &names, err) < 0)
        return -EINVAL;
    EACH (char, name, &names) {
        if (streq(name, queue->name))
            return error_set(err, -EINVAL, "Cluster queue \"%s\" can't be subordinated by itself", name);
        if (!catalog_find(catalog, KIND_QUEUE, name))
            return error_set(err, -ENOENT, "Subordinated cluster queue \"%s\" referenced in \"%s\" does not exist",
                             name, queue->name);
    }
    return 0;
}

static bool quota_names(const struct quota_set *set, const struct centry *centry)
{
    bool found = false;
    EACH (char, text, &set->rules) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        quota_rule_parse(text, &rule, &(struct error){ 0 }); /* checked when it was set */
        found |= centry_is_among(centry, &rule.limits);
    }
    return found;
}

int check_unused_by_policies(const struct catalog *catalog, enum kind kind, const char *name, struct error *err)
{
    const struct share_tree *tree = catalog_find(catalog, KIND_SHARE_TREE, SHARE_TREE_NAME);
    for (uint32_t i = 0; tree && (kind == KIND_USER || kind == KIND_PROJECT) && i < tree->nodes.count; i++)
        if (streq(share_tree_at(tree, i)->name, name))
            return error_set(err, -EBUSY, "denied: may not remove %s \"%s\" still referenced in share tree",
                             kinds[kind].noun, name);
    MAP_EACH (const struct quota_set, set, &catalog->objects[KIND_QUOTA])
        if (kind == KIND_COMPLEX && quota_names(set, catalog_find(catalog, kind, name)))
            return error_set(err, -EBUSY,
                             "denied: complex attribute \"%s\" is still referenced in resource quota set \"%s\"", name,
                             set->name);
    MAP_EACH (const struct queue, queue, &catalog->objects[KIND_QUEUE]) {
        AUTO(strv_free) struct strv names = { 0 };
        if (kind == KIND_QUEUE && list_subordinates(queue, &names, err) == 0 && strv_contains(&names, name))
            return error_set(err, -EBUSY, "denied: cluster queue \"%s\" is still referenced as a subordinate of \"%s\"",
                             name, queue->name);
    }
    return 0;
}
