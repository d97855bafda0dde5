#include "sched/why.h"

#include "sched/match.h"
#include "sched/plan.h"
#include "sched/reasons.h"

#define MOST_NAMES 3

/* What is found on one instance. It is compared as bytes, which is much cheaper than making its reason. */
struct finding {
    const struct want *want;
    const char *name; /* of a forced resource, or a quota rule */
    const char *text; /* on offer */
    double number;    /* on offer */
    uint32_t code;
    uint32_t reserved; /* it would fit but for reservations */
};

/* The instances with one reason. */
struct group {
    struct reason reason;
    struct buf names;
    uint32_t count;
};

static enum wait_code code_of_rule(const struct obstacle *obstacle)
{
    static const enum wait_code codes[] = {
        [RULE_QUEUE_LIST] = WAIT_WHY_QUEUE_LIST,
        [RULE_PE] = WAIT_WHY_PE_LIST,
        [RULE_CHECKPOINT] = WAIT_WHY_CHECKPOINT_LIST,
        [RULE_INTERACTIVE] = WAIT_WHY_NOT_INTERACTIVE,
        [RULE_BATCH] = WAIT_WHY_NOT_BATCH,
        [RULE_CALENDAR] = WAIT_WHY_CALENDAR,
        [RULE_AVOIDED] = WAIT_WHY_HOST_AVOIDED,
        [RULE_CLASS] = WAIT_WHY_CLASS_LIST,
    };
    char level = obstacle->offer.level;
    if (obstacle->rule == RULE_USER)
        return code_at_level(level, WAIT_WHY_CLUSTER_BARS_USER, WAIT_WHY_HOST_BARS_USER, WAIT_WHY_QUEUE_BARS_USER);
    if (obstacle->rule == RULE_PROJECT)
        return code_at_level(level, WAIT_WHY_CLUSTER_BARS_PROJECT, WAIT_WHY_HOST_BARS_PROJECT,
                             WAIT_WHY_QUEUE_BARS_PROJECT);
    return codes[obstacle->rule];
}

static struct finding finding_of(const struct obstacle *obstacle)
{
    const struct want *want = obstacle->want;
    const struct offer *offer = &obstacle->offer;
    if (obstacle->kind == OBSTACLE_RULE)
        return (struct finding){ .code = code_of_rule(obstacle) };
    if (obstacle->kind == OBSTACLE_FORCED)
        return (struct finding){ .code = WAIT_WHY_FORCED, .name = obstacle->text };
    if (obstacle->kind == OBSTACLE_UNITS)
        return (struct finding){ .code = offer->level ? WAIT_WHY_HOST_HAS_UNITS : WAIT_WHY_NO_UNITS,
                                 .number = offer->value.number };
    if (!want->resource)
        return (struct finding){ .code = WAIT_WHY_RESOURCE_GONE };
    const struct centry *centry = want->resource->centry;
    if (!offer->level)
        return (struct finding){ want, .code = WAIT_WHY_NONE_OFFERED };
    if (centry->relation == RELATION_EXCL)
        return (struct finding){ want,
                                 .code = want->value.number > 0 ? WAIT_WHY_NOT_EMPTY : WAIT_WHY_TAKEN_EXCLUSIVELY };
    struct finding finding = { want, obstacle->text, centry_is_numeric(centry) ? NULL : offer->value.text,
                               centry->consumable ? MAX(0, offer->value.number) : offer->value.number };
    finding.code = obstacle->kind != OBSTACLE_QUOTA
                       ? code_at_level(offer->level, WAIT_WHY_CLUSTER_HAS, WAIT_WHY_HOST_HAS, WAIT_WHY_QUEUE_HAS)
                   : centry->consumable ? WAIT_WHY_QUOTA_HAS
                                        : WAIT_WHY_QUOTA_ALLOWS;
    return finding;
}

/* 0 if its state stops no job. */
static uint32_t code_of_state(const struct instance *instance)
{
    static const struct {
        uint32_t bits;
        enum wait_code code;
    } states[] = {
        { INSTANCE_UNKNOWN, WAIT_WHY_HOST_DOWN },
        { INSTANCE_ERROR, WAIT_WHY_QUEUE_IN_ERROR },
        { INSTANCE_DISABLED | INSTANCE_ORPHANED, WAIT_WHY_DISABLED },
        { INSTANCE_AMBIGUOUS, WAIT_WHY_AMBIGUOUS },
        { INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED, WAIT_WHY_CLOSED_BY_CALENDAR },
        { INSTANCE_SUSPENDED, WAIT_WHY_SUSPENDED },
        { INSTANCE_SUBORDINATED, WAIT_WHY_SUBORDINATED },
        { INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM, WAIT_WHY_OVERLOADED },
    };
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (instance->state & states[i].bits)
            return states[i].code;
    return instance->overloaded ? WAIT_WHY_OVERLOADED_ADJUSTED : 0;
}

static struct finding examine(const struct sched *sched, const struct category *category,
                              const struct instance *instance, struct outlook outlook)
{
    struct share roles = roles_to_explain(category, &outlook);
    struct site site = { instance->node, instance, &outlook };
    struct obstacle obstacle;
    if (!match_static(sched, category, instance, &obstacle))
        return finding_of(&obstacle);
    if (code_of_state(instance))
        return (struct finding){ .code = code_of_state(instance) };
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    uint32_t slots = match_slots(sched, category, &site, &roles, &obstacle);
    if (slots && (outlook.of_master || (!category->request.pe && category->request.together > 1)))
        return (struct finding){ .code = outlook.of_master ? WAIT_WHY_MASTER_FITS : WAIT_WHY_TASK_FITS };
    if (slots)
        return category->request.pe ? (struct finding){ .code = WAIT_WHY_ROOM, .number = slots }
                                    : (struct finding){ .code = WAIT_WHY_FITS };
    struct finding finding = finding_of(&obstacle);
    outlook.job = NULL;
    finding.reserved = sched->claims.count && match_slots(sched, category, &site, &roles, &obstacle);
    return finding;
}

/* The first two arguments are left for the names. */
static struct reason reason_of_finding(const struct category *category, const struct finding *finding)
{
    const char *reserved = reason_flag(finding->reserved);
    if (finding->code == WAIT_WHY_ROOM)
        return reason_make(finding->code, "%s%s%s%s%u", "", "", reserved, category->request.slot_range,
                           (uint32_t)finding->number);
    if (finding->code == WAIT_WHY_HOST_HAS_UNITS || finding->code == WAIT_WHY_NO_UNITS)
        return reason_make(finding->code, "%s%s%s%s%u%u", "", "", reserved, unit_word(category->binding.unit),
                           category->binding.amount, (uint32_t)finding->number);
    if (!finding->want)
        return reason_make(finding->code, "%s%s%s%s", "", "", reserved, text_or(finding->name, ""));
    const struct centry *centry = finding->want->resource->centry;
    AUTO(buf_free) struct buf offered = { 0 };
    if (centry_is_numeric(centry))
        centry_format(centry, finding->number, &offered);
    return reason_make(finding->code, "%s%s%s%s%s%s%s", "", "", reserved, centry->name,
                       text_or(finding->want->value.text, ""), text_or(finding->text, buf_text(&offered)),
                       text_or(finding->name, reason_flag(centry->consumable)));
}

/* Findings that differ can read the same, once their numbers are rounded. */
static struct group *group_of(struct map *groups, const struct category *category, const struct finding *finding)
{
    struct reason reason = reason_of_finding(category, finding);
    AUTO(buf_free) struct buf key = { 0 };
    reason_key(&reason, &key);
    struct group *group = map_get_bytes(groups, key.data, key.size);
    if (group) {
        reason_clear(&reason);
        return group;
    }
    group = xcalloc(1, sizeof *group);
    group->reason = reason;
    map_put_bytes(groups, key.data, key.size, group);
    return group;
}

struct grouping {
    const struct category *category;
    struct map groups, by_finding;
};

static void grouping_add(struct grouping *grouping, const struct instance *instance, struct finding finding)
{
    struct group *group = map_get_bytes(&grouping->by_finding, &finding, sizeof finding);
    if (!group) {
        group = group_of(&grouping->groups, grouping->category, &finding);
        map_put_bytes(&grouping->by_finding, &finding, sizeof finding, group);
    }
    if (group->count++ < MOST_NAMES)
        buf_printf(&group->names, "%s%s", group->count > 1 ? ", " : "", instance->name);
}

static void grouping_finish(struct grouping *grouping, struct vec *out)
{
    MAP_EACH (struct group, group, &grouping->groups) {
        AUTO(freep) char *more = group->count > MOST_NAMES ? xasprintf("%u", group->count - MOST_NAMES) : NULL;
        text_replace(&group->reason.arguments.items[0], group->names.data);
        text_replace(&group->reason.arguments.items[1], text_or(more, ""));
        if (out->count < MOST_REASONS)
            reasons_push(out, group->reason);
        else
            reason_clear(&group->reason);
        buf_free(&group->names);
        free(group);
    }
    map_free(&grouping->groups);
    map_free(&grouping->by_finding);
}

void why_of_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                      struct vec *out)
{
    struct grouping grouping = { category };
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances)
        grouping_add(&grouping, instance, examine(sched, category, instance, *outlook));
    grouping_finish(&grouping, out);
}

/* That the slots themselves run out, and what stops even the first one on a host, has been said already. */
static bool is_news(const struct sched *sched, const struct obstacle *obstacle, bool has_given)
{
    return obstacle->kind == OBSTACLE_QUOTA ||
           ((has_given || obstacle->offer.level == 'g') &&
            (obstacle->kind == OBSTACLE_UNITS ||
             (obstacle->kind == OBSTACLE_RESOURCE && obstacle->want->resource != sched->slots)));
}

void why_of_further_slots(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out)
{
    struct grouping grouping = { category };
    struct plan plan;
    struct instance *host;
    uint32_t least = ranges_hull(&category->slot_range).first;
    outlook.pe = category->pes.items[0];
    bool on_one_host = streq(text_or(category->request.rule, outlook.pe->allocation_rule), "$pe_slots");
    plan_open(&plan, sched, category, outlook);
    for (uint32_t i = 0; plan.slots < least && (host = plan_host_at(&plan, i)); i++) {
        struct obstacle obstacle = { 0 };
        bool has_given = plan_take_on_host(&plan, host, least - plan.slots);
        if (plan.slots && plan.slots < least && !plan_match(&plan, host, &obstacle) &&
            is_news(sched, &obstacle, has_given))
            grouping_add(&grouping, host, finding_of(&obstacle));
        if (on_one_host)
            plan_undo(&plan, 0);
    }
    if (map_count(&grouping.groups))
        reasons_push(out, (struct reason){ WAIT_WHY_FOR_FURTHER_SLOT });
    grouping_finish(&grouping, out);
    plan_close(&plan);
}
