#include "sched/quota_rules.h"

#include "base/pattern.h"
#include "model/job_class.h"
#include "model/names.h"
#include "sched/describe.h"
#include "sched/resource.h"

#define A_WORD 64U
#define RULES_A_UNIT 8 /* of work */

static bool entry_matches(const struct catalog *catalog, enum quota_filter filter, const char *entry, const char *name,
                          const struct identity *who)
{
    if (filter == FILTER_CLASSES)
        return streq(name, NO_JOB_CLASS) ? streq(entry, name) : job_class_is_listed(entry, name);
    if (*entry != '@')
        return filter == FILTER_HOSTS ? host_matches(entry, name) : pattern_match(entry, name);
    if (filter != FILTER_USERS)
        return filter == FILTER_HOSTS && catalog_groups_have_host(catalog, entry, name);
    struct identity bare = { .user = (char *)name };
    if (pattern_is_literal(entry + 1)) {
        const struct userset *named = catalog_find(catalog, KIND_USERSET, entry + 1);
        return named && catalog_userset_contains(catalog, named, who ? who : &bare);
    }
    MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
        if (pattern_match(entry + 1, userset->name) && catalog_userset_contains(catalog, userset, who ? who : &bare))
            return true;
    return false;
}

/* A list of exclusions alone lets all others through, also a job without a project or a PE. */
bool quota_filter_admits(const struct catalog *catalog, const struct quota_rule *rule, enum quota_filter filter,
                         const char *name, const struct identity *who)
{
    bool lists_some = false, listed = false;
    EACH (char, entry, &rule->filters[filter]) {
        bool excludes = *entry == '!', matches = name && entry_matches(catalog, filter, entry + excludes, name, who);
        if (excludes && matches)
            return false;
        lists_some |= !excludes;
        listed |= matches;
    }
    return listed || !lists_some;
}

static bool looks_at_places(const struct rule *rule)
{
    return rule->parsed.filters[FILTER_QUEUES].count || rule->parsed.filters[FILTER_HOSTS].count;
}

static struct rule *rule_new(struct sched *sched, const struct quota_set *set, uint32_t index)
{
    struct rule *rule = xcalloc(1, sizeof *rule);
    quota_rule_parse(set->rules.items[index], &rule->parsed, &(struct error){ 0 }); /* checked when it was set */
    rule->following = set->rules.count - 1 - index;
    rule->label =
        rule->parsed.name ? xasprintf("%s/%s", set->name, rule->parsed.name) : xasprintf("%s/%u", set->name, index + 1);
    rule->limits = xcalloc(rule->parsed.limits.count + 1, sizeof *rule->limits);
    EACH (char, pair, &rule->parsed.limits) {
        struct limit_of_rule *limit = &rule->limits[rule->limit_count];
        limit->resource = resource_use_pair(sched, pair, &limit->value);
        if (strchr(pair, '$') && load_formula_parse(pair_value(pair), &limit->terms, &(struct error){ 0 }) == 0)
            limit->resource = resource_named(sched, pair);
        if (limit->resource)
            rule->limit_count++;
        else
            strv_free(&limit->terms);
    }
    return rule;
}

static struct vec *set_new(struct sched *sched, const struct quota_set *set)
{
    struct vec *rules = xcalloc(1, sizeof *rules);
    bool placeless = true;
    for (uint32_t i = 0; set->enabled && i < set->rules.count; i++) {
        struct rule *rule = rule_new(sched, set, i);
        rule->placeless = placeless = placeless && !looks_at_places(rule);
        vec_push(rules, rule);
    }
    return rules;
}

static void set_free(struct vec *rules)
{
    if (!rules)
        return;
    EACH (struct rule, rule, rules) {
        for (uint32_t i = 0; i < rule->limit_count; i++)
            strv_free(&rule->limits[i].terms);
        quota_rule_free(&rule->parsed);
        free(rule->label);
        free(rule->limits);
        free(rule);
    }
    vec_free(rules);
    free(rules);
}

static void forget_numbers(struct quotas *quotas)
{
    MAP_EACH (struct ids, numbers, &quotas->by_host) {
        ids_free(numbers);
        free(numbers);
    }
    map_free(&quotas->by_host);
    ids_free(&quotas->others);
    vec_free(&quotas->rules);
    free(quotas->anywhere);
    *quotas = (struct quotas){ quotas->sets };
}

void quota_rules_free(struct sched *sched)
{
    AUTO(freep) struct quotas *quotas = TAKE(sched->quotas);
    if (!quotas)
        return;
    forget_numbers(quotas);
    MAP_EACH (struct vec, rules, &quotas->sets)
        set_free(rules);
    map_free(&quotas->sets);
}

static size_t words_of(const struct quotas *quotas)
{
    return quotas->rules.count / A_WORD + 1;
}

static void set_bit(uint64_t *bits, uint32_t number)
{
    bits[number / A_WORD] |= (uint64_t)1 << number % A_WORD;
}

static bool names_groups(const struct strv *filter)
{
    EACH (char, entry, filter)
        if (entry[*entry == '!'] == '@')
            return true;
    return false;
}

static bool names_single_hosts(const struct strv *filter)
{
    EACH (char, entry, filter)
        if (*entry == '@' || !pattern_is_literal(entry))
            return false;
    return filter->count > 0;
}

static bool admits_all(const struct strv *filter)
{
    return filter->count == 0 || (filter->count == 1 && streq(filter->items[0], "*"));
}

static void file_rule(struct quotas *quotas, uint32_t number)
{
    const struct strv *filters = ((const struct rule *)quotas->rules.items[number])->parsed.filters;
    quotas->name_usersets |= names_groups(&filters[FILTER_USERS]);
    quotas->name_hostgroups |= names_groups(&filters[FILTER_HOSTS]);
    if (admits_all(&filters[FILTER_QUEUES]) && admits_all(&filters[FILTER_HOSTS])) {
        set_bit(quotas->anywhere, number);
    } else if (!names_single_hosts(&filters[FILTER_HOSTS])) {
        ids_push(&quotas->others, number);
    } else {
        EACH (char, host, &filters[FILTER_HOSTS]) {
            AUTO(freep) char *label = host_label(host);
            struct ids *numbers = map_get(&quotas->by_host, label);
            if (!numbers)
                map_put(&quotas->by_host, label, numbers = xcalloc(1, sizeof *numbers));
            ids_push(numbers, number);
        }
    }
}

void quota_rules_read(struct sched *sched, const char *name)
{
    if (!name) {
        quota_rules_free(sched);
        sched->quotas = xcalloc(1, sizeof *sched->quotas);
    }
    struct quotas *quotas = sched->quotas;
    forget_numbers(quotas);
    set_free(name ? map_remove(&quotas->sets, name) : NULL);
    MAP_EACH (const struct quota_set, set, &sched->catalog->objects[KIND_QUOTA]) {
        struct vec *rules = map_get(&quotas->sets, set->name);
        if (!rules)
            map_put(&quotas->sets, set->name, rules = set_new(sched, set));
        EACH (struct rule, rule, rules)
            vec_push(&quotas->rules, rule);
    }
    quotas->anywhere = xcalloc(words_of(quotas), sizeof(uint64_t));
    for (uint32_t number = 0; number < quotas->rules.count; number++)
        file_rule(quotas, number);
    sched->quota_epoch++;
}

void quotas_compile(struct sched *sched, struct submitter *submitter)
{
    const struct quotas *quotas = sched->quotas;
    free(TAKE(submitter->quota_rules));
    for (uint32_t number = 0; number < quotas->rules.count; number++) {
        const struct rule *rule = quotas->rules.items[number];
        if (!quota_filter_admits(sched->catalog, &rule->parsed, FILTER_USERS, submitter->owner.user,
                                 &submitter->owner) ||
            !quota_filter_admits(sched->catalog, &rule->parsed, FILTER_PROJECTS, submitter->project, NULL) ||
            !quota_filter_admits(sched->catalog, &rule->parsed, FILTER_CLASSES,
                                 text_or(submitter->job_class, NO_JOB_CLASS), NULL))
            continue;
        if (!submitter->quota_rules)
            submitter->quota_rules = xcalloc(words_of(quotas), sizeof(uint64_t));
        set_bit(submitter->quota_rules, number);
    }
    sched->work += quotas->rules.count / RULES_A_UNIT;
}

static void try_rules(const struct sched *sched, const struct ids *numbers, struct instance *instance)
{
    for (uint32_t i = 0; numbers && i < numbers->count; i++) {
        const struct rule *rule = sched->quotas->rules.items[numbers->items[i]];
        if (quota_filter_admits(sched->catalog, &rule->parsed, FILTER_QUEUES, instance->values->name, NULL) &&
            quota_filter_admits(sched->catalog, &rule->parsed, FILTER_HOSTS, instance->node->name, NULL))
            set_bit(instance->quota_rules, numbers->items[i]);
    }
}

static void find_rules(const struct sched *sched, struct instance *instance)
{
    const struct quotas *quotas = sched->quotas;
    instance->quota_epoch = sched->quota_epoch;
    instance->quota_rules = xreallocarray(instance->quota_rules, words_of(quotas), sizeof(uint64_t));
    memcpy(instance->quota_rules, quotas->anywhere, words_of(quotas) * sizeof(uint64_t));
    try_rules(sched, map_get(&quotas->by_host, instance->node->name), instance);
    try_rules(sched, &quotas->others, instance);
}

struct rule_walk rule_walk_start(const struct sched *sched, const struct submitter *submitter,
                                 const struct instance *instance, const struct pe *pe)
{
    if (instance->quota_epoch != sched->quota_epoch)
        find_rules(sched, (struct instance *)instance);
    return (struct rule_walk){ sched, submitter->quota_rules, instance->quota_rules, pe };
}

struct rule *rule_walk_next(struct rule_walk *walk)
{
    const struct vec *rules = &walk->sched->quotas->rules;
    while (walk->number < rules->count) {
        uint32_t word = walk->number / A_WORD;
        uint64_t left = (walk->of_submitter[word] & walk->of_instance[word]) >> walk->number % A_WORD;
        if (!left) {
            walk->number = (word + 1) * A_WORD;
            continue;
        }
        walk->number += (uint32_t)__builtin_ctzll(left);
        struct rule *rule = rules->items[walk->number++];
        if (quota_filter_admits(walk->sched->catalog, &rule->parsed, FILTER_PES, walk->pe ? walk->pe->name : NULL,
                                NULL)) {
            walk->number += rule->following;
            return rule;
        }
    }
    return NULL;
}
