#include "model/tidy.h"

#include "base/number.h"
#include "base/text.h"
#include "model/quota.h"
#include "model/sharetree.h"

#define PROJECT_NODE 1

static void spell_out(const struct catalog *catalog, struct strv *pairs)
{
    for (uint32_t i = 0; i < pairs->count; i++) {
        AUTO(freep) char *name = pair_name(pairs->items[i]);
        const struct centry *centry = catalog_find_complex(catalog, name);
        if (centry) {
            AUTO(freep) char *old = pairs->items[i];
            pairs->items[i] = xasprintf("%s%s", centry->name, old + strlen(name));
        }
    }
}

void resources_spell_out(const struct catalog *catalog, struct strv *pairs)
{
    spell_out(catalog, pairs);
    pairs_fold(pairs);
}

/* Grid Engine shows the times among capacities and quotas in seconds. */
static void count_seconds(const struct catalog *catalog, struct strv *pairs)
{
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

static void tidy_capacities(const struct catalog *catalog, struct strv *pairs)
{
    resources_spell_out(catalog, pairs);
    count_seconds(catalog, pairs);
}

/* Only overrides with a colon are parsed: a queue may have thousands. */
static void tidy_queue(const struct catalog *catalog, struct queue *queue)
{
    tidy_capacities(catalog, &queue->complex_values);
    EACH (struct override, override, &queue->overrides) {
        if (!streq(override->attribute, "complex_values") || !strchr(text_or(override->value, ""), ':'))
            continue;
        AUTO(queue_clear) struct queue values = { 0 };
        AUTO(buf_free) struct buf text = { 0 };
        queue_apply_override(&values, override);
        tidy_capacities(catalog, &values.complex_values);
        strv_join(&values.complex_values, ",", &text);
        if (text.size) /* or else it is malformed, and the check says so */
            text_replace(&override->value, text.data);
    }
}

static void tidy_quota_set(const struct catalog *catalog, struct quota_set *set)
{
    for (uint32_t i = 0; i < set->rules.count; i++) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (quota_rule_parse(set->rules.items[i], &rule, &(struct error){ 0 }) < 0)
            continue; /* the check says so */
        spell_out(catalog, &rule.limits);
        count_seconds(catalog, &rule.limits);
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

/* Univa's file lacks the classic keys. They then say what its own do. */
static void tidy_sched_config(struct sched_config *config)
{
    const struct field *formula = object_field(&sched_config_type, "load_formula");
    if (config->host_sort_formula && streq(config->load_formula, formula->initial))
        field_parse(formula, config, config->host_sort_formula, &(struct error){ 0 }); /* it takes any text */
    if (config->queue_sort == SORT_BY_LOAD)
        config->queue_sort = sched_config_queue_sort(config);
}

void object_tidy(const struct catalog *catalog, enum kind kind, void *object)
{
    if (kind == KIND_QUEUE)
        tidy_queue(catalog, object);
    else if (kind == KIND_HOST)
        tidy_capacities(catalog, &((struct host *)object)->complex_values);
    else if (kind == KIND_QUOTA)
        tidy_quota_set(catalog, object);
    else if (kind == KIND_SHARE_TREE)
        tidy_share_tree(catalog, object);
    else if (kind == KIND_SCHED_CONFIG)
        tidy_sched_config(object);
}
