#include "sched/why.h"

#include "sched/booking.h"
#include "sched/hours.h"
#include "sched/match.h"
#include "sched/outlook.h"
#include "sched/plan.h"
#include "sched/reasons.h"

#define MOST_NAMES 3

/* What is found on one instance. Findings that differ only in what is on offer have the same cause. */
struct finding {
    const struct want *want;
    const char *name; /* of a forced resource, a quota rule, a budget or a calendar */
    const char *text; /* on offer */
    double number;    /* on offer */
    uint32_t code;
    uint32_t reserved; /* it would have more but for reservations */
};

/* The instances with one cause. */
struct group {
    struct finding finding; /* with the least number */
    double most;
    struct strv texts; /* one more than are shown */
    struct opening_hours *hours;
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
    if (obstacle->kind == OBSTACLE_BUDGET)
        return (struct finding){ .code = WAIT_WHY_BUDGET, .name = obstacle->text };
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

/* Whether it would have more slots there without reservations. If so, they are added to `in_the_way`. */
static bool meets_reservations(const struct sched *sched, const struct category *category, struct site site,
                               uint32_t slots, struct map *in_the_way)
{
    struct outlook outlook = *site.outlook;
    struct share roles = roles_to_explain(category, &outlook);
    struct obstacle obstacle;
    site.outlook = &outlook;
    outlook.unreserved = true;
    if (outlook.view != VIEW_NOW || sched->claims.count + map_count(&sched->advances) == 0 ||
        match_slots(sched, category, &site, &roles, &obstacle) <= slots)
        return false;
    outlook.unreserved = false;
    bool lacks_one = !match_slots(sched, category, &site, &roles, &obstacle) && obstacle.kind == OBSTACLE_RESOURCE;
    outlook.in_the_way = in_the_way;
    if (lacks_one)
        match_want(sched, &site, obstacle.want, &obstacle.offer);
    else
        match_slots(sched, category, &site, &roles, &obstacle);
    return true;
}

static struct finding finding_at(const struct obstacle *obstacle, const struct site *site)
{
    struct finding finding = finding_of(obstacle);
    if (finding.code == WAIT_WHY_CALENDAR)
        finding.name = site->instance->values->calendar;
    if (finding.code == WAIT_WHY_HOST_HAS && site->outlook->view == VIEW_EMPTY && obstacle->offer.source == 'l' &&
        obstacle->want->resource->total) {
        finding.code = WAIT_WHY_HOST_HAS_IN_ALL;
        finding.number = match_total(site->node, obstacle->want->resource);
    }
    return finding;
}

static struct finding examine(const struct sched *sched, const struct category *category,
                              const struct instance *instance, struct outlook outlook, struct map *in_the_way)
{
    struct share roles = roles_to_explain(category, &outlook);
    struct site site = { instance->node, instance, &outlook };
    struct obstacle obstacle;
    uint32_t state = outlook.view == VIEW_NOW ? code_of_state(instance) : 0;
    if (!match_static(sched, category, instance, &obstacle))
        return finding_of(&obstacle);
    if (state)
        return (struct finding){ .code = state,
                                 .name = state == WAIT_WHY_CLOSED_BY_CALENDAR ? instance->values->calendar : NULL };
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    uint32_t slots = match_slots(sched, category, &site, &roles, &obstacle);
    if (slots && (outlook.of_master || (!category->request.pe && category->request.together > 1)))
        return (struct finding){ .code = outlook.of_master ? WAIT_WHY_MASTER_FITS : WAIT_WHY_TASK_FITS };
    if (slots && !category->request.pe)
        return (struct finding){ .code =
                                     outlook_obstacle(sched, category, &outlook) ? WAIT_WHY_TASK_FITS : WAIT_WHY_FITS };
    struct finding finding =
        slots ? (struct finding){ .code = WAIT_WHY_ROOM, .number = slots } : finding_at(&obstacle, &site);
    finding.reserved = meets_reservations(sched, category, site, slots, in_the_way);
    return finding;
}

/* The last arguments: the least that is on offer, a word that the caller gives, and the most if that reads otherwise.
 */
static void add_offers(const struct group *group, const char *word, struct strv *out)
{
    const struct centry *centry = group->finding.want ? group->finding.want->resource->centry : NULL;
    AUTO(buf_free) struct buf least = { 0 }, most = { 0 };
    if (!centry) {
        buf_put_unsigned(&least, (uint32_t)group->finding.number, 0);
        buf_put_unsigned(&most, (uint32_t)group->most, 0);
    } else if (centry_is_numeric(centry)) {
        centry_format(centry, group->finding.number, &least);
        centry_format(centry, group->most, &most);
    }
    for (uint32_t i = 0; i < MIN(group->texts.count, MOST_NAMES); i++)
        buf_printf(&least, "%s%s", i ? ", " : "", group->texts.items[i]);
    strv_push(out, buf_text(&least));
    strv_push(out, word);
    strv_push(out, streq(buf_text(&least), buf_text(&most)) ? "" : buf_text(&most));
    strv_push(out, reason_flag(group->texts.count > MOST_NAMES));
}

static struct reason reason_of_group(const struct sched *sched, const struct category *category,
                                     const struct group *group)
{
    const struct finding *finding = &group->finding;
    AUTO(freep) char *more = group->count > MOST_NAMES ? xasprintf("%u", group->count - MOST_NAMES) : NULL;
    struct reason reason =
        reason_make(finding->code, "%s%s%s", group->names.data, more, reason_flag(finding->reserved));
    struct strv *arguments = &reason.arguments;
    if (finding->want) {
        const struct centry *centry = finding->want->resource->centry;
        strv_push(arguments, centry->name);
        strv_push(arguments, text_or(finding->want->value.text, ""));
        add_offers(group, text_or(finding->name, reason_flag(centry->consumable)), arguments);
    } else if (finding->code == WAIT_WHY_ROOM) {
        strv_push(arguments, category->request.slot_range);
        add_offers(group, "", arguments);
    } else if (finding->code == WAIT_WHY_HOST_HAS_UNITS || finding->code == WAIT_WHY_NO_UNITS) {
        strv_push(arguments, unit_word(category->binding.unit));
        strv_push_owned(arguments, xasprintf("%u", category->binding.amount));
        add_offers(group, "", arguments);
    } else {
        strv_push(arguments, text_or(finding->name, ""));
    }
    if (finding->code == WAIT_WHY_CALENDAR || finding->code == WAIT_WHY_CLOSED_BY_CALENDAR) {
        uint64_t change = finding->code == WAIT_WHY_CALENDAR ? group->hours->closes_usec
                                                             : hours_next_opening(group->hours, sched->now_usec);
        strv_push(arguments, change == NEVER ? "" : date_format(change, DATE_EPOCH).text);
    }
    return reason;
}

static void groups_add(struct map *groups, const struct instance *instance, struct finding finding)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_append(&key, (uintptr_t[]){ (uintptr_t)finding.want, finding.code, finding.reserved }, 3 * sizeof(uintptr_t));
    buf_puts(&key, text_or(finding.name, ""));
    struct group *group = map_get_bytes(groups, key.data, key.size);
    if (!group) {
        map_put_bytes(groups, key.data, key.size, group = xmalloc(sizeof *group));
        *group = (struct group){ finding, finding.number, .hours = instance->hours };
    }
    group->finding.number = MIN(group->finding.number, finding.number);
    group->most = MAX(group->most, finding.number);
    if (finding.text && group->texts.count <= MOST_NAMES)
        strv_add(&group->texts, finding.text);
    if (group->count++ < MOST_NAMES)
        buf_printf(&group->names, "%s%s", group->count > 1 ? ", " : "", instance->name);
}

static void groups_finish(const struct sched *sched, const struct category *category, struct map *groups,
                          struct vec *out)
{
    MAP_EACH (struct group, group, groups) {
        if (out->count < MOST_REASONS)
            reasons_push(out, reason_of_group(sched, category, group));
        strv_free(&group->texts);
        buf_free(&group->names);
        free(group);
    }
    map_free(groups);
}

void why_of_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                      struct map *in_the_way, struct vec *out)
{
    struct map groups = { 0 };
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances)
        groups_add(&groups, instance, examine(sched, category, instance, *outlook, in_the_way));
    groups_finish(sched, category, &groups, out);
}

/* A parallel environment has slots of its own. */
static void note_reserved_pes(struct sched *sched, const struct category *category, struct outlook outlook,
                              struct map *in_the_way)
{
    struct site site = { .outlook = &outlook };
    for (uint32_t i = 0; i < category->pes.count && category->slot_range.count && !outlook.advance; i++) {
        const struct pe *pe = category->pes.items[i];
        const struct meter *meter = pe_meter(sched, pe->name);
        double room = (double)pe->slots - ranges_hull(&category->slot_range).first;
        outlook.in_the_way = NULL;
        if (meter->used > room || meter_peak(sched, meter, &site) <= room)
            continue;
        outlook.in_the_way = in_the_way;
        meter_peak(sched, meter, &site);
    }
}

static int compare_starts(const void *a, const void *b)
{
    const struct allocation *x = *(struct allocation *const *)a, *y = *(struct allocation *const *)b;
    return (x->start_usec > y->start_usec) - (x->start_usec < y->start_usec);
}

struct reason reason_of_advance(enum wait_code code, const struct reservation *reservation)
{
    return reason_make(code, "%u%s%s%s", reservation->id, reservation->name,
                       date_format(reservation->start_usec, DATE_EPOCH).text,
                       date_format(reservation->end_usec, DATE_EPOCH).text);
}

void why_of_reservations(struct sched *sched, const struct category *category, const struct outlook *outlook,
                         struct map *in_the_way, struct vec *out)
{
    AUTO(vec_free) struct vec holders = { 0 };
    AUTO(ids_free) struct ids jobs = { 0 };
    uint32_t count = 0;
    note_reserved_pes(sched, category, *outlook, in_the_way);
    MAP_EACH (struct allocation, holder, in_the_way)
        vec_push(&holders, holder);
    vec_sort(&holders, compare_starts);
    EACH (struct allocation, holder, &holders) {
        if ((holder->job && !ids_add(&jobs, holder->job->id)) || count++ >= MOST_NAMES)
            continue;
        if (holder->job)
            reasons_add(out, WAIT_WHY_RESERVED_BY_JOB, "%u%s%s", holder->job->id, "",
                        date_format(holder->start_usec, DATE_EPOCH).text);
        MAP_EACH (const struct advance, advance, &sched->advances)
            if (advance->allocation == holder)
                reasons_push(out, reason_of_advance(WAIT_WHY_RESERVED_IN_ADVANCE, advance->reservation));
    }
    if (count > MOST_NAMES)
        reasons_add(out, WAIT_WHY_MORE_RESERVATIONS, "%u", count - MOST_NAMES);
    if (count && !category->has_run_time && ((struct allocation *)holders.items[0])->start_usec > sched->now_usec)
        reasons_push(out, (struct reason){ WAIT_WHY_NO_RUN_TIME });
}

/* That the slots themselves run out, and what stops even the first one on a host, has been said already. */
static bool is_news(const struct sched *sched, const struct obstacle *obstacle, bool has_given)
{
    return obstacle->kind == OBSTACLE_QUOTA || obstacle->kind == OBSTACLE_BUDGET ||
           ((has_given || obstacle->offer.level == 'g') &&
            (obstacle->kind == OBSTACLE_UNITS ||
             (obstacle->kind == OBSTACLE_RESOURCE && obstacle->want->resource != sched->slots)));
}

void why_of_further_slots(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out)
{
    struct map groups = { 0 };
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
            groups_add(&groups, host, finding_at(&obstacle, &(struct site){ host->node, host, &outlook }));
        if (on_one_host)
            plan_undo(&plan, 0);
    }
    if (map_count(&groups))
        reasons_push(out, (struct reason){ WAIT_WHY_FOR_FURTHER_SLOT });
    groups_finish(sched, category, &groups, out);
    plan_close(&plan);
}
