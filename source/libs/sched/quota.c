/* Resource quotas. In each set the first rule that matches counts, and has a tally for each holder that uses it. */
#include "base/number.h"
#include "base/pattern.h"
#include "model/names.h"
#include "sched/internal.h"

enum verdict { UNTRIED, MATCHES, DIFFERS };

struct limit_of_rule {
    const struct resource *resource;
    struct value value;
    struct strv terms; /* of a formula */
};

struct rule {
    struct quota_rule parsed;
    const struct quota_set *set;
    char *label;
    bool placeless; /* neither it nor a rule before it in its set looks at queues or hosts */
    struct limit_of_rule *limits;
    uint32_t limit_count;
    unsigned char *instances; /* an enum verdict for each */
    struct map tallies;
};

/* The names are those of lasting objects, so their addresses will do as a key. */
struct tally_key {
    const char *holders[FILTER_COUNT];
};

struct tally {
    struct tally_key key;
    const struct node *node; /* for a formula */
    int64_t bookings;
    struct meter meters[];
};

static void add_rule(struct sched *sched, const struct quota_set *set, uint32_t index)
{
    struct rule *rule = xcalloc(1, sizeof *rule);
    quota_rule_parse(set->rules.items[index], &rule->parsed, &(struct error){ 0 }); /* checked when it was set */
    rule->set = set;
    const struct rule *previous = index ? sched->quota_rules.items[sched->quota_rules.count - 1] : NULL;
    rule->placeless = (!previous || previous->placeless) && !rule->parsed.filters[FILTER_QUEUES].count &&
                      !rule->parsed.filters[FILTER_HOSTS].count;
    rule->label =
        rule->parsed.name ? xasprintf("%s/%s", set->name, rule->parsed.name) : xasprintf("%s/%u", set->name, index + 1);
    rule->instances = xcalloc(sched->instances.count + 1, 1);
    rule->limits = xcalloc(rule->parsed.limits.count + 1, sizeof *rule->limits);
    EACH (char, pair, &rule->parsed.limits) {
        struct limit_of_rule *limit = &rule->limits[rule->limit_count];
        limit->resource = resource_of_pair(sched, pair, &limit->value);
        if (strchr(pair, '$') && load_formula_parse(pair_value(pair), &limit->terms, &(struct error){ 0 }) == 0)
            limit->resource = map_get_bytes(&sched->resource_names, pair, strcspn(pair, "="));
        if (limit->resource)
            rule->limit_count++;
        else
            strv_free(&limit->terms);
    }
    vec_push(&sched->quota_rules, rule);
}

static void tally_free(struct rule *rule, struct tally *tally)
{
    map_remove_bytes(&rule->tallies, &tally->key, sizeof tally->key);
    for (uint32_t i = 0; i < rule->limit_count; i++)
        meter_free(&tally->meters[i]);
    free(tally);
}

void quotas_free(struct sched *sched)
{
    EACH (struct rule, rule, &sched->quota_rules) {
        MAP_EACH (struct tally, tally, &rule->tallies)
            tally_free(rule, tally);
        for (uint32_t i = 0; i < rule->limit_count; i++)
            strv_free(&rule->limits[i].terms);
        quota_rule_free(&rule->parsed);
        free(rule->label);
        free(rule->limits);
        free(rule->instances);
        free(rule);
    }
    vec_free(&sched->quota_rules);
}

void quotas_build(struct sched *sched)
{
    quotas_free(sched);
    MAP_EACH (const struct quota_set, set, &sched->catalog->objects[KIND_QUOTA])
        for (uint32_t i = 0; set->enabled && i < set->rules.count; i++)
            add_rule(sched, set, i);
}

static bool entry_matches(const struct catalog *catalog, enum quota_filter filter, const char *entry, const char *name,
                          const struct identity *who)
{
    if (*entry != '@')
        return filter == FILTER_HOSTS ? host_matches(entry, name) : pattern_match(entry, name);
    if (filter == FILTER_HOSTS) {
        MAP_EACH (const struct hostgroup, group, &catalog->objects[KIND_HOSTGROUP])
            if (pattern_match(entry, group->name) && catalog_group_has_host(catalog, group->name, name))
                return true;
    } else if (filter == FILTER_USERS) {
        MAP_EACH (const struct userset, userset, &catalog->objects[KIND_USERSET])
            if (pattern_match(entry + 1, userset->name) &&
                userset_contains(userset, who ? who : &(struct identity){ .user = (char *)name }))
                return true;
    }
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

void quotas_compile(const struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    vec_truncate(&category->quota_rules, 0);
    EACH (struct rule, rule, &sched->quota_rules)
        if (quota_filter_admits(sched->catalog, &rule->parsed, FILTER_USERS, request->owner.user, &request->owner) &&
            quota_filter_admits(sched->catalog, &rule->parsed, FILTER_PROJECTS, request->project, NULL))
            vec_push(&category->quota_rules, rule);
}

static bool applies(const struct sched *sched, struct rule *rule, const struct pe *pe, const struct instance *instance)
{
    unsigned char *verdict = &rule->instances[instance->index];
    if (*verdict == UNTRIED)
        *verdict = quota_filter_admits(sched->catalog, &rule->parsed, FILTER_QUEUES, instance->values->name, NULL) &&
                           quota_filter_admits(sched->catalog, &rule->parsed, FILTER_HOSTS, instance->node->name, NULL)
                       ? MATCHES
                       : DIFFERS;
    return *verdict == MATCHES &&
           quota_filter_admits(sched->catalog, &rule->parsed, FILTER_PES, pe ? pe->name : NULL, NULL);
}

static struct tally_key key_of(const struct sched *sched, const struct rule *rule, const struct category *category,
                               const struct pe *pe, const struct instance *instance)
{
    const bool *each = rule->parsed.each;
    const struct holder *project = category->holders[HOLDER_PROJECT];
    const struct queue *queue =
        each[FILTER_QUEUES] ? catalog_find(sched->catalog, KIND_QUEUE, instance->values->name) : NULL;
    return (struct tally_key){ { each[FILTER_USERS] ? category->holders[HOLDER_USER]->name : NULL,
                                 each[FILTER_PROJECTS] && project ? project->name : NULL,
                                 each[FILTER_PES] && pe ? pe->name : NULL, queue ? queue->name : NULL,
                                 each[FILTER_HOSTS] ? instance->node->name : NULL } };
}

/* A value that the host does not have counts as 0. */
static double limit_on(const struct sched *sched, const struct limit_of_rule *limit, const struct node *node)
{
    double sum = 0;
    EACH (char, term, &limit->terms) {
        const struct resource *resource = map_get_bytes(&sched->resource_names, term, strcspn(term, "="));
        const struct value *values[] = { node->level.fixed, node->level.load, sched->global.fixed, sched->global.load };
        double factor = *term == '=';
        for (size_t i = ARRAY_SIZE(values); resource && i-- > 0;)
            factor = values[i] && values[i][resource->index].text ? values[i][resource->index].number : factor;
        sum += factor * strtod(pair_value(term), NULL);
    }
    return limit->terms.count ? sum : limit->value.number;
}

static const struct want *want_for(const struct category *category, const struct resource *resource)
{
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++)
        if (want->resource == resource)
            return want;
    return NULL;
}

static uint32_t rule_allows(const struct sched *sched, const struct rule *rule, const struct category *category,
                            const struct site *site, const struct share *roles, struct obstacle *ret)
{
    struct tally_key key = key_of(sched, rule, category, site->outlook->pe, site->instance);
    const struct tally *tally = map_get_bytes(&rule->tallies, &key, sizeof key);
    uint32_t slots = UNLIMITED;
    for (uint32_t i = 0; i < rule->limit_count; i++) {
        const struct centry *centry = rule->limits[i].resource->centry;
        const struct want *want = want_for(category, rule->limits[i].resource);
        struct share one_slot = { .slots = 1, .is_master = roles->is_master, .first_on_host = roles->first_on_host };
        if (!want || (centry->consumable && want_amount(want, &one_slot) == 0))
            continue;
        struct value left = { rule->limits[i].value.text, limit_on(sched, &rule->limits[i], site->node) };
        left.number -= tally ? meter_peak(sched, &tally->meters[i], site) : 0;
        bool fits = centry_is_numeric(centry) ? centry_number_fits(centry, want->value.number, left.number)
                                              : centry_text_fits(centry, want->value.text, left.text);
        uint32_t here = centry->consumable ? want_slots_in(want, left.number) : fits ? UNLIMITED : 0;
        slots = MIN(slots, here);
        if (slots == 0) {
            *ret = (struct obstacle){ OBSTACLE_QUOTA, rule->label, want, { left, 'g', 'c' } };
            memcpy(ret->holders, key.holders, sizeof key.holders);
            break;
        }
    }
    return slots;
}

uint32_t quotas_allow(const struct sched *sched, const struct category *category, const struct site *site,
                      const struct share *roles, struct obstacle *ret)
{
    const struct quota_set *settled = NULL;
    uint32_t slots = UNLIMITED;
    EACH (struct rule, rule, &category->quota_rules) {
        if (slots == 0 || rule->set == settled || !applies(sched, rule, site->outlook->pe, site->instance))
            continue;
        uint32_t here = rule_allows(sched, rule, category, site, roles, ret);
        slots = MIN(slots, here);
        settled = rule->set;
        ret->everywhere = !slots && rule->placeless && !sched->planning;
    }
    return slots;
}

void quotas_book(struct sched *sched, const struct allocation *holder, const struct share *share, enum booking booking,
                 int sign)
{
    const struct pe *pe = catalog_find(sched->catalog, KIND_PE, holder->pe);
    const struct quota_set *settled = NULL;
    EACH (struct rule, rule, &holder->category->quota_rules) {
        if (rule->set == settled || !applies(sched, rule, pe, share->instance))
            continue;
        settled = rule->set;
        struct tally_key key = key_of(sched, rule, holder->category, pe, share->instance);
        struct tally *tally = map_get_bytes(&rule->tallies, &key, sizeof key);
        if (!tally) {
            tally = xcalloc(1, sizeof *tally + rule->limit_count * sizeof(struct meter));
            *tally = (struct tally){ key, share->instance->node };
            map_put_bytes(&rule->tallies, &key, sizeof key, tally);
        }
        for (uint32_t i = 0; i < rule->limit_count; i++) {
            const struct want *want = want_for(holder->category, rule->limits[i].resource);
            meter_book(sched, &tally->meters[i], holder, booking, want ? sign * want_amount(want, share) : 0);
        }
        if ((tally->bookings += sign) == 0)
            tally_free(rule, tally);
    }
}

static void format_amount(const struct centry *centry, double amount, struct buf *out)
{
    if (centry->type == TYPE_BOOL || (centry->type == TYPE_TIME && !centry->consumable))
        buf_printf(out, "%.0f", amount);
    else
        centry_format(centry, amount, out);
}

void sched_describe_quotas(struct sched *sched, void (*visit)(const struct quota_use *use, void *context),
                           void *context)
{
    cluster_refresh(sched);
    EACH (struct rule, rule, &sched->quota_rules) {
        for (uint32_t i = 0; i < rule->limit_count; i++) {
            const struct limit_of_rule *limit = &rule->limits[i];
            const struct centry *centry = limit->resource->centry;
            struct quota_use use = { rule->label, &rule->parsed, .resource = centry->name, .limit = limit->value.text };
            AUTO(buf_free) struct buf fixed = { 0 };
            if (centry->type == TYPE_TIME && !limit->terms.count) {
                format_amount(centry, limit->value.number, &fixed);
                use.limit = fixed.data;
            }
            if (!centry->consumable)
                visit(&use, context);
            MAP_EACH (const struct tally, tally, &rule->tallies) {
                AUTO(buf_free) struct buf used = { 0 }, most = { 0 };
                if (tally->meters[i].used <= 0)
                    continue;
                format_amount(centry, tally->meters[i].used, &used);
                format_amount(centry, limit_on(sched, limit, tally->node), &most);
                memcpy(use.holders, tally->key.holders, sizeof use.holders);
                use.used = used.data;
                use.limit = most.data;
                visit(&use, context);
            }
        }
    }
}
