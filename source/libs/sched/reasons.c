#include "sched/reasons.h"

#include "model/job_class.h"
#include "sched/match.h"
#include "sched/place.h"
#include "sched/settings.h"
#include "sched/submitter.h"
#include "sched/want.h"

void offer_format(const struct centry *centry, const struct offer *offer, bool as_reason, struct buf *out)
{
    buf_printf(out, "%c%c:%s=", offer->level, offer->source, centry->name);
    if (!centry_is_numeric(centry))
        buf_puts(out, offer->value.text);
    else if (as_reason && centry->type == TYPE_BOOL)
        buf_puts(out, offer->value.number != 0 ? "true" : "false");
    else if (as_reason && centry->type != TYPE_TIME && centry->type != TYPE_MEMORY)
        buf_printf(out, "%f", offer->value.number);
    else
        centry_format(centry, offer->value.number, out);
}

struct share roles_to_explain(const struct category *category, const struct outlook *outlook)
{
    bool is_master = !category->request.pe || outlook->of_master;
    return (struct share){ .is_master = is_master, .first_on_host = true, .first_slave = !is_master };
}

bool find_obstacle(const struct sched *sched, const struct category *category, const struct instance *instance,
                   struct outlook outlook, struct obstacle *ret)
{
    struct share roles = roles_to_explain(category, &outlook);
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    return !match_static(sched, category, instance, ret) ||
           match_slots(sched, category, &(struct site){ instance->node, instance, &outlook }, &roles, ret) == 0;
}

/* Whether there would be more on offer but for what is reserved for later. */
static bool is_due_to_reservation(const struct sched *sched, const struct site *site, const struct obstacle *obstacle)
{
    struct outlook present = outlook_at_present(sched, site->outlook->view);
    struct offer offer;
    if (obstacle->want->resource->centry->type == TYPE_RSMAP) /* its offer counts only the ids that suit the job */
        return false;
    return obstacle->offer.source == 'c' && !site->outlook->advance &&
           match_offer(sched, &(struct site){ site->node, site->instance, &present }, obstacle->want->resource,
                       &offer) &&
           want_slots_in(obstacle->want, offer.value.number) > 0;
}

static const char *name_at_level(const struct instance *instance, char level)
{
    return level == 'g' ? GLOBAL : level == 'h' ? instance->node->name : instance->name;
}

static struct reason reason_of_resource(const struct sched *sched, const struct request *request,
                                        const struct site *site, const struct obstacle *obstacle)
{
    const struct resource *resource = obstacle->want->resource;
    char level = obstacle->offer.level;
    const char *place = name_at_level(site->instance, level);
    const char *by_default = reason_flag(!obstacle->want->requested && resource != sched->slots);
    AUTO(buf_free) struct buf requests = { 0 }, offer = { 0 };
    AUTO(strv_free) struct strv asked = { 0 };
    strv_extend(&asked, &request->hard);
    strv_extend(&asked, site->outlook->of_master ? &request->master_hard : &request->slave_hard);
    pairs_fold(&asked);
    buf_puts(&requests, asked.count ? "" : "NONE");
    strv_join(&asked, ",", &requests);
    if (!resource)
        return reason_make(WAIT_RESOURCE_GONE, "%s%s%s", requests.data, place, by_default);
    if (!level || resource->centry->relation == RELATION_EXCL)
        return reason_make(
            !level ? WAIT_RESOURCE_UNKNOWN
                   : code_at_level(level, WAIT_CLUSTER_EXCLUSIVE, WAIT_HOST_EXCLUSIVE, WAIT_INSTANCE_EXCLUSIVE),
            "%s%s%s%s", requests.data, place, by_default, resource->centry->name);
    offer_format(resource->centry, &obstacle->offer, true, &offer);
    return reason_make(code_at_level(level, WAIT_CLUSTER_OFFERS_ONLY, WAIT_HOST_OFFERS_ONLY, WAIT_INSTANCE_OFFERS_ONLY),
                       "%s%s%s%s%s", requests.data, place, by_default, offer.data,
                       reason_flag(is_due_to_reservation(sched, site, obstacle)));
}

/* A queue's list is named for the cluster queue, unless the instance has one of its own. */
static struct reason reason_of_access(const struct sched *sched, const struct category *category,
                                      const struct instance *instance, const struct obstacle *obstacle)
{
    enum place { HOST, QUEUE, INSTANCE };
    static const enum wait_code for_user[] = { WAIT_HOST_BARS_USER, WAIT_QUEUE_BARS_USER, WAIT_INSTANCE_BARS_USER },
                                for_project[] = { WAIT_HOST_BARS_PROJECT, WAIT_QUEUE_BARS_PROJECT,
                                                  WAIT_INSTANCE_BARS_PROJECT },
                                for_no_project[] = { WAIT_HOST_BARS_NO_PROJECT, WAIT_QUEUE_BARS_NO_PROJECT,
                                                     WAIT_INSTANCE_BARS_NO_PROJECT };
    const struct request *request = &category->request;
    const struct queue *queue = settings_plain(instance->queue);
    enum place place = obstacle->offer.level != 'q'                                   ? HOST
                       : submitter_recall(sched, category->submitter, &queue->access) ? QUEUE
                                                                                      : INSTANCE;
    const char *name = place == QUEUE ? instance->values->name : name_at_level(instance, obstacle->offer.level);
    if (obstacle->rule == RULE_USER)
        return reason_make(for_user[place], "%s", name);
    return request->project ? reason_make(for_project[place], "%s%s", name, request->project)
                            : reason_make(for_no_project[place], "%s", name);
}

static bool names_hosts(const struct strv *queues)
{
    EACH (char, pattern, queues)
        if (strchr(pattern, '@'))
            return true;
    return false;
}

static struct reason reason_of_rule(const struct sched *sched, const struct category *category,
                                    const struct instance *instance, const struct obstacle *obstacle)
{
    const struct request *request = &category->request;
    const char *queue = instance->values->name;
    switch (obstacle->rule) {
    case RULE_QUEUE_LIST:
        return reason_make(WAIT_QUEUE_LIST, "%s",
                           names_hosts(&request->hard_queues) || category->has_scopes ? instance->name : queue);
    case RULE_AVOIDED:
        return reason_make(WAIT_HOST_AVOIDED, "%s", instance->node->name);
    case RULE_CLASS:
        return reason_make(WAIT_CLASS_LIST, "%s%s", instance->name, text_or(request->job_class, NO_JOB_CLASS));
    case RULE_PE:
        return reason_make(WAIT_PE_LIST, "%s%s", instance->name, request->pe);
    case RULE_CHECKPOINT:
        return reason_make(WAIT_CHECKPOINT_LIST, "%s%s", instance->name, request->checkpoint);
    case RULE_INTERACTIVE:
        return reason_make(WAIT_NOT_INTERACTIVE, "%s", queue);
    case RULE_BATCH:
        return reason_make(WAIT_NOT_BATCH, "%s", instance->name);
    case RULE_CALENDAR:
        return reason_make(WAIT_CALENDAR, "%s", instance->name);
    default:
        return reason_of_access(sched, category, instance, obstacle);
    }
}

const char *unit_word(struct bind_unit unit)
{
    static const char *const words[][UNIT_KINDS] = {
        { "threads", "cores", "sockets", "NUMA nodes", "L3 caches", "L2 caches" },
        { "threads of efficiency cores", "efficiency cores", "sockets of efficiency cores",
          "NUMA nodes of efficiency cores", "L3 caches of efficiency cores", "L2 caches of efficiency cores" },
    };
    return words[unit.efficient][unit.kind];
}

struct reason reason_of_obstacle(const struct sched *sched, const struct category *category, const struct site *site,
                                 const struct obstacle *obstacle)
{
    const char *const *holders = obstacle->holders;
    char level = obstacle->offer.level;
    switch (obstacle->kind) {
    case OBSTACLE_RULE:
        return reason_of_rule(sched, category, site->instance, obstacle);
    case OBSTACLE_FORCED:
        return reason_make(level == 'q' ? WAIT_INSTANCE_FORCES : WAIT_HOST_FORCES, "%s%s",
                           name_at_level(site->instance, level), obstacle->text);
    case OBSTACLE_UNITS:
        return reason_make(WAIT_HOST_LACKS_UNITS, "%s%u%s", site->node->name, (uint32_t)obstacle->offer.value.number,
                           unit_word(category->binding.unit));
    case OBSTACLE_BUDGET:
        return reason_make(WAIT_BUDGET, "%s", obstacle->text);
    case OBSTACLE_QUOTA:
        return reason_make(WAIT_QUOTA, "%s%s%s%s%s%s", obstacle->text, text_or(holders[0], ""), text_or(holders[1], ""),
                           text_or(holders[2], ""), text_or(holders[3], ""), text_or(holders[4], ""));
    default:
        return reason_of_resource(sched, &category->request, site, obstacle);
    }
}

static struct reason reason_of_threshold(const struct sched *sched, const struct instance *instance,
                                         const char *threshold, const struct resource *resource,
                                         const struct offer *offer)
{
    const struct centry *centry = resource->centry;
    struct offer reported = { 0 };
    match_threshold(sched, instance, threshold, false, &reported);
    bool adjusted = offer->value.number != reported.value.number;
    AUTO(freep) char *value =
        centry_is_numeric(centry) ? xasprintf("%f", offer->value.number) : xstrdup(offer->value.text);
    struct reason reason =
        reason_make(adjusted ? WAIT_CLOSED_OVERLOADED_ADJUSTED : WAIT_CLOSED_OVERLOADED, "%s%s%s%s%s", instance->name,
                    centry->name, value, codec_relation.words[centry->relation], pair_value(threshold));
    if (adjusted) {
        strv_push_owned(&reason.arguments, xasprintf("%f", reported.value.number));
        strv_push_owned(&reason.arguments, xasprintf("%g", resource->adjustment));
        strv_push_owned(&reason.arguments, xasprintf("%f", instance->node->recent_slots));
    }
    return reason;
}

static struct reason reason_of_overload(const struct sched *sched, const struct instance *instance)
{
    EACH (char, threshold, &instance->values->load_thresholds) {
        struct offer offer = { 0 };
        const struct resource *resource = match_threshold(sched, instance, threshold, true, &offer);
        if (resource)
            return reason_of_threshold(sched, instance, threshold, resource, &offer);
    }
    struct reason reason = reason_make(WAIT_CLOSED_NO_LOAD_VALUE, "%s", instance->name);
    EACH (char, threshold, &instance->values->load_thresholds)
        if (threshold_lacks_value(sched, instance, threshold))
            strv_push_owned(&reason.arguments, pair_name(threshold));
    return reason;
}

struct reason reason_of_closing(const struct sched *sched, const struct instance *instance)
{
    if (instance->state & (INSTANCE_DISABLED | INSTANCE_ORPHANED))
        return reason_make(WAIT_CLOSED_DISABLED, "%s", instance->name);
    if (instance->state & ~(uint32_t)(INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM))
        return reason_make(WAIT_CLOSED_UNAVAILABLE, "%s", instance->name);
    if (instance->overloaded)
        return reason_of_overload(sched, instance);
    return reason_make(instance->state ? WAIT_CLOSED_SUSPEND_ALARM : WAIT_CLOSED_FULL, "%s", instance->name);
}

void reasons_of_pes(struct sched *sched, struct category *category, struct outlook outlook, bool plain, struct vec *out)
{
    const char *range = plain ? category->request.slot_range : "";
    for (uint32_t i = 0; i < category->pes.count && category->slot_range.count; i++) {
        const struct pe *pe = outlook.pe = category->pes.items[i];
        if (submitter_recall(sched, category->submitter, &pe->access) != RULE_KEPT)
            reasons_add(out, plain ? WAIT_WHY_PE_BARS_USER : WAIT_PE_BARS_USER, "%s%u%s", pe->name, 0, range);
        else
            reasons_add(out, plain ? WAIT_WHY_PE_OFFERS_ONLY : WAIT_PE_OFFERS_ONLY, "%s%u%s", pe->name,
                        place_count_offered(sched, category, outlook), range);
    }
}

void reason_key(const struct reason *reason, struct buf *out)
{
    buf_append(out, &reason->code, sizeof reason->code);
    EACH (char, argument, &reason->arguments)
        buf_append(out, argument, strlen(argument) + 1);
}

void reasons_push(struct vec *reasons, struct reason reason)
{
    vec_push(reasons, memcpy(xmalloc(sizeof reason), &reason, sizeof reason));
}
