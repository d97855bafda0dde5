#include "model/tidy.h"

#include "base/number.h"
#include "model/quota.h"
#include "model/sharetree.h"

#define PROJECT_NODE 1

void resources_spell_out(const struct catalog *catalog, struct strv *pairs)
{
    for (uint32_t i = 0; i < pairs->count; i++) {
        AUTO(freep) char *name = pair_name(pairs->items[i]);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (centry) {
            AUTO(freep) char *old = pairs->items[i];
            pairs->items[i] = xasprintf("%s%s", centry->name, old + strlen(name));
        }
    }
    pairs_fold(pairs);
}

/* Grid Engine shows the times of hosts and quotas in seconds, though not those of queues. */
static void tidy_capacities(const struct catalog *catalog, struct strv *pairs)
{
    resources_spell_out(catalog, pairs);
    for (uint32_t i = 0; i < pairs->count; i++) {
        AUTO(freep) char *name = pair_name(pairs->items[i]);
        const struct centry *centry = catalog_find_complex(catalog, name);
        double seconds;
        if (centry && centry->type == TYPE_TIME && parse_duration(pair_value(pairs->items[i]), &seconds) &&
            isfinite(seconds)) {
            free(pairs->items[i]);
            pairs->items[i] = xasprintf("%s=%.0f", name, seconds);
        }
    }
}

static void tidy_quota_set(const struct catalog *catalog, struct quota_set *set)
{
    for (uint32_t i = 0; i < set->rules.count; i++) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (quota_rule_parse(set->rules.items[i], &rule, &(struct error){ 0 }) < 0)
            continue; /* the check says so */
        tidy_capacities(catalog, &rule.limits);
        free(set->rules.items[i]);
        set->rules.items[i] = quota_rule_format(&rule);
    }
}

static void tidy_share_tree(const struct catalog *catalog, struct share_tree *tree)
{
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        struct share_node *node = share_tree_at(tree, i);
        bool is_leaf = i + 1 == tree->nodes.count || share_tree_at(tree, i + 1)->depth <= node->depth;
        if (is_leaf && node->name && catalog_find(catalog, KIND_PROJECT, node->name))
            node->type = PROJECT_NODE;
    }
}

void object_tidy(const struct catalog *catalog, enum kind kind, void *object)
{
    if (kind == KIND_QUEUE)
        resources_spell_out(catalog, &((struct queue *)object)->complex_values);
    else if (kind == KIND_HOST)
        tidy_capacities(catalog, &((struct host *)object)->complex_values);
    else if (kind == KIND_QUOTA)
        tidy_quota_set(catalog, object);
    else if (kind == KIND_SHARE_TREE)
        tidy_share_tree(catalog, object);
}
