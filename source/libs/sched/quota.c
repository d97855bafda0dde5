#include "sched/quota.h"

#include "base/number.h"
#include "sched/meter.h"
#include "sched/quota_rules.h"
#include "sched/resource.h"
#include "sched/settings.h"
#include "sched/stock.h"
#include "sched/want.h"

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

static void tally_free(struct rule *rule, struct tally *tally)
{
    map_remove_bytes(&rule->tallies, &tally->key, sizeof tally->key);
    for (uint32_t i = 0; i < rule->limit_count; i++)
        meter_free(&tally->meters[i]);
    free(tally);
}

void quotas_clear(struct sched *sched)
{
    if (sched->quotas)
        EACH (struct rule, rule, &sched->quotas->rules)
            MAP_EACH (struct tally, tally, &rule->tallies)
                tally_free(rule, tally);
}

static struct tally_key key_of(const struct rule *rule, const struct category *category, const struct pe *pe,
                               const struct instance *instance)
{
    const bool *each = rule->parsed.each;
    const struct holder *project = category->holders[HOLDER_PROJECT];
    return (struct tally_key){
        { each[FILTER_USERS] ? category->holders[HOLDER_USER]->name : NULL,
          each[FILTER_PROJECTS] && project ? project->name : NULL, each[FILTER_PES] && pe ? pe->name : NULL,
          each[FILTER_QUEUES] ? instance->queue->name : NULL, each[FILTER_HOSTS] ? instance->node->name : NULL,
          each[FILTER_CLASSES] ? category->submitter->class_name : NULL }
    };
}

/* A value that the host does not have counts as 0. */
static double limit_on(const struct sched *sched, const struct limit_of_rule *limit, const struct node *node)
{
    double sum = 0;
    EACH (char, term, &limit->terms) {
        const struct resource *resource = resource_named(sched, term);
        const struct stock *own = resource ? stock_at(&node->level, resource) : &no_stock,
                           *global = resource ? stock_at(&sched->global, resource) : &no_stock;
        const struct value *values[] = { &own->fixed, &own->load, &global->fixed, &global->load };
        double factor = *term == '=';
        for (size_t i = ARRAY_SIZE(values); i-- > 0;)
            factor = values[i]->text ? values[i]->number : factor;
        sum += factor * strtod(pair_value(term), NULL);
    }
    return limit->terms.count ? sum : limit->value.number;
}

static uint32_t rule_allows(const struct sched *sched, const struct rule *rule, const struct category *category,
                            const struct site *site, const struct share *roles, struct obstacle *ret)
{
    struct tally_key key = key_of(rule, category, site->outlook->pe, site->instance);
    const struct tally *tally = map_get_bytes(&rule->tallies, &key, sizeof key);
    uint32_t slots = UNLIMITED;
    for (uint32_t i = 0; i < rule->limit_count; i++) {
        const struct centry *centry = rule->limits[i].resource->centry;
        const struct want *want = wants_find_for(&category->hard, rule->limits[i].resource, roles);
        struct share one_slot = *roles;
        one_slot.slots = 1;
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
    struct rule_walk walk = rule_walk_start(sched, category->submitter, site->instance, site->outlook->pe);
    uint32_t slots = UNLIMITED;
    for (const struct rule *rule; slots && (rule = rule_walk_next(&walk));) {
        uint32_t here = rule_allows(sched, rule, category, site, roles, ret);
        slots = MIN(slots, here);
        ret->everywhere = !slots && rule->placeless && !sched->planning;
    }
    return slots;
}

static bool is_under_quotas(const struct allocation *holder)
{
    return !holder->advance && holder->holding != HELD_IN_ADVANCE && holder->category->submitter->quota_rules;
}

void quotas_book(struct sched *sched, const struct allocation *holder, const struct share *share, enum booking booking,
                 int sign)
{
    if (!is_under_quotas(holder))
        return;
    const struct pe *pe = catalog_find(sched->catalog, KIND_PE, holder->pe);
    struct rule_walk walk = rule_walk_start(sched, holder->category->submitter, share->instance, pe);
    for (struct rule *rule; (rule = rule_walk_next(&walk));) {
        struct tally_key key = key_of(rule, holder->category, pe, share->instance);
        struct tally *tally = map_get_bytes(&rule->tallies, &key, sizeof key);
        if (!tally) {
            tally = xcalloc(1, sizeof *tally + rule->limit_count * sizeof(struct meter));
            *tally = (struct tally){ key, share->instance->node };
            map_put_bytes(&rule->tallies, &key, sizeof key, tally);
        }
        for (uint32_t i = 0; i < rule->limit_count; i++)
            if (booking != BOOK_YIELD || resource_is_freed(rule->limits[i].resource, holder->yields))
                meter_book(sched, &tally->meters[i], holder, booking,
                           sign * wants_amount(&holder->category->hard, rule->limits[i].resource, share));
        if (booking != BOOK_YIELD && (tally->bookings += sign) == 0)
            tally_free(rule, tally);
    }
}

bool quotas_find_gauge(const struct sched *sched, const struct allocation *holder, const struct share *share,
                       gauge_test *test, void *context)
{
    if (!is_under_quotas(holder))
        return false;
    const struct pe *pe = catalog_find(sched->catalog, KIND_PE, holder->pe);
    struct rule_walk walk = rule_walk_start(sched, holder->category->submitter, share->instance, pe);
    for (const struct rule *rule; (rule = rule_walk_next(&walk));) {
        struct tally_key key = key_of(rule, holder->category, pe, share->instance);
        const struct tally *tally = map_get_bytes(&rule->tallies, &key, sizeof key);
        for (uint32_t i = 0; tally && i < rule->limit_count; i++) {
            const struct limit_of_rule *limit = &rule->limits[i];
            struct gauge gauge = { limit->resource, &tally->meters[i], limit_on(sched, limit, share->instance->node),
                                   'l', rule->label };
            if (wants_amount(&holder->category->hard, limit->resource, share) > 0 && test(&gauge, context))
                return true;
        }
    }
    return false;
}

void quotas_describe_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                           const char *head, struct buf *out)
{
    if (!is_under_quotas(holder))
        return;
    const struct pe *pe = catalog_find(sched->catalog, KIND_PE, holder->pe);
    struct rule_walk walk = rule_walk_start(sched, holder->category->submitter, share->instance, pe);
    for (const struct rule *rule; (rule = rule_walk_next(&walk));) {
        struct tally_key key = key_of(rule, holder->category, pe, share->instance);
        for (uint32_t i = 0; i < rule->limit_count; i++) {
            double amount = wants_amount(&holder->category->hard, rule->limits[i].resource, share);
            if (amount == 0)
                continue;
            buf_printf(out, "%s:L:%.*s:", head, (int)strcspn(rule->label, "/"), rule->label);
            for (enum quota_filter filter = 0; filter < (key.holders[FILTER_CLASSES] ? FILTER_COUNT : FILTER_CLASSES);
                 filter++)
                buf_printf(out, "%s/", text_or(key.holders[filter], ""));
            buf_printf(out, ":%f\n", amount);
        }
    }
}

static void format_amount(const struct centry *centry, double amount, struct buf *out)
{
    if (centry->type == TYPE_BOOL || (centry->type == TYPE_TIME && !centry->consumable))
        buf_printf(out, "%.0f", amount);
    else
        centry_format(centry, amount, out);
}

void quotas_describe(struct sched *sched, void (*visit)(const struct quota_use *use, void *context), void *context)
{
    EACH (struct rule, rule, &sched->quotas->rules) {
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
                const struct meter *meter = &tally->meters[i];
                double limit_here = limit_on(sched, limit, tally->node); /* what is lent is booked twice */
                format_amount(centry, MIN(meter->used, MAX(limit_here, meter->used - meter->borrowed)), &used);
                format_amount(centry, limit_here, &most);
                memcpy(use.holders, tally->key.holders, sizeof use.holders);
                use.used = used.data;
                use.limit = most.data;
                visit(&use, context);
            }
        }
    }
}
