/* Why a job waits: in Grid Engine's words, and in plain ones for qstat -why. */
#include "sched/internal.h"

#define ALL_CLOSED "All queues dropped because of overload or full"
#define MOST_REASONS 1000
#define MOST_NAMES 3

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

/* Whether there would be more on offer but for what is reserved for later. */
static bool is_due_to_reservation(const struct sched *sched, const struct instance *instance,
                                  const struct outlook *outlook, const struct obstacle *obstacle)
{
    struct outlook present = outlook_at_present(sched, outlook->view);
    struct offer offer;
    if (obstacle->want->resource->centry->type == TYPE_RSMAP) /* its offer counts only the ids that suit the job */
        return false;
    return obstacle->offer.source == 'c' && !outlook->advance &&
           match_offer(sched, &(struct site){ instance->node, instance, &present }, obstacle->want->resource, &offer) &&
           want_slots_in(obstacle->want, offer.value.number) > 0;
}

static char *word_resource(const struct sched *sched, const struct category *category, const struct site *site,
                           const struct obstacle *obstacle)
{
    const struct instance *instance = site->instance;
    const struct resource *resource = obstacle->want->resource;
    struct buf text = { 0 };
    buf_puts(&text, category->request.hard.count ? "(-l " : "(-l NONE");
    strv_join(&category->request.hard, ",", &text);
    if (obstacle->offer.level == 'g')
        buf_puts(&text, ") cannot run globally");
    else if (obstacle->offer.level == 'h')
        buf_printf(&text, ") cannot run at host \"%s\"", instance->node->name);
    else
        buf_printf(&text, ") cannot run in queue \"%s\"", instance->name);
    buf_puts(&text, " because ");
    if (!obstacle->want->requested && resource != sched->slots)
        buf_puts(&text, "for default request ");
    if (!resource) {
        buf_puts(&text, "job requests unknown resource");
    } else if (!obstacle->offer.level) {
        buf_printf(&text, "job requests unknown resource (%s)", resource->centry->name);
    } else if (resource->centry->relation == RELATION_EXCL) {
        buf_printf(&text, "exclusive resource (%s) is already in use", resource->centry->name);
    } else {
        buf_puts(&text, "it offers only ");
        offer_format(resource->centry, &obstacle->offer, true, &text);
        buf_puts(&text, is_due_to_reservation(sched, instance, site->outlook, obstacle) ? " due to a reservation" : "");
    }
    return buf_take(&text);
}

/* A queue's list is named for the cluster queue, unless the instance has one of its own. */
static char *word_access(const struct sched *sched, const struct request *request, const struct instance *instance,
                         const struct obstacle *obstacle)
{
    const struct queue *queue = catalog_find(sched->catalog, KIND_QUEUE, instance->values->name);
    AUTO(freep) char *place = obstacle->offer.level == 'g'   ? xstrdup("host \"" GLOBAL "\"")
                              : obstacle->offer.level == 'h' ? xasprintf("host \"%s\"", instance->node->name)
                              : queue && match_access(sched, &queue->access, request)
                                  ? xasprintf("cluster queue \"%s\"", queue->name)
                                  : xasprintf("queue \"%s\"", instance->name);
    if (obstacle->rule == RULE_USER)
        return xasprintf("has no permission for %s", place);
    if (!request->project)
        return xasprintf("(no project) does not have the correct project to run in %s", place);
    return xasprintf("(project %s) does not have the correct project to run in %s", request->project, place);
}

static bool names_hosts(const struct strv *queues)
{
    EACH (char, pattern, queues)
        if (strchr(pattern, '@'))
            return true;
    return false;
}

static char *word_rule(const struct sched *sched, const struct request *request, const struct instance *instance,
                       const struct obstacle *obstacle)
{
    const char *queue = instance->values->name;
    switch (obstacle->rule) {
    case RULE_QUEUE_LIST:
        return xasprintf("cannot run in queue \"%s\" because it is not contained in its hard queue list (-q)",
                         names_hosts(&request->hard_queues) ? instance->name : queue);
    case RULE_PE:
        return xasprintf("cannot run in queue \"%s\" because PE \"%s\" is not in PE list", instance->name, request->pe);
    case RULE_CHECKPOINT:
        return xasprintf("cannot run in queue instance \"%s\" because ckpt object \"%s\" is not in ckpt list of queue",
                         instance->name, request->checkpoint);
    case RULE_INTERACTIVE:
        return xasprintf("cannot run in queue \"%s\" because it is not of type interactive", queue);
    case RULE_BATCH:
        return xasprintf("cannot run in queue instance \"%s\" because it is not of type batch", instance->name);
    case RULE_CALENDAR:
        return xasprintf("cannot run in queue \"%s\" because its calendar closes it before the job would end",
                         instance->name);
    default:
        return word_access(sched, request, instance, obstacle);
    }
}

static char *word_classic(const struct sched *sched, const struct category *category, const struct site *site,
                          const struct obstacle *obstacle)
{
    const struct instance *instance = site->instance;
    const char *const *holders = obstacle->holders;
    char level = obstacle->offer.level;
    switch (obstacle->kind) {
    case OBSTACLE_RULE:
        return word_rule(sched, &category->request, instance, obstacle);
    case OBSTACLE_FORCED:
        return xasprintf("does not request 'forced' resource \"%s\" of %s %s", obstacle->text,
                         level == 'q' ? "queue instance" : "host",
                         level == 'q'   ? instance->name
                         : level == 'h' ? instance->node->name
                                        : GLOBAL);
    case OBSTACLE_QUOTA:
        return xasprintf("cannot run because it exceeds limit \"%s/%s/%s/%s/%s/\" in rule \"%s\"",
                         text_or(holders[0], ""), text_or(holders[1], ""), text_or(holders[2], ""),
                         text_or(holders[3], ""), text_or(holders[4], ""), obstacle->text);
    default:
        return word_resource(sched, category, site, obstacle);
    }
}

static char *word_plain(const struct obstacle *obstacle)
{
    static const char *const rules[] = {
        [RULE_QUEUE_LIST] = "it is not contained in its hard queue list (-q)",
        [RULE_USER] = "its owner has no permission for the ",
        [RULE_PROJECT] = "it does not have a project that may use the ",
        [RULE_PE] = "its parallel environment is not in pe_list",
        [RULE_CHECKPOINT] = "its checkpointing environment is not in ckpt_list",
        [RULE_INTERACTIVE] = "it is not an interactive queue",
        [RULE_BATCH] = "it is not a batch queue",
        [RULE_CALENDAR] = "its calendar closes it before the job would end",
    };
    const struct centry *centry = obstacle->want && obstacle->want->resource ? obstacle->want->resource->centry : NULL;
    const struct offer *offer = &obstacle->offer;
    const char *level = offer->level == 'g' ? "cluster" : offer->level == 'h' ? "host" : "queue";
    struct buf text = { 0 };
    if (obstacle->kind == OBSTACLE_RULE)
        return xasprintf("%s%s", rules[obstacle->rule],
                         obstacle->rule == RULE_USER || obstacle->rule == RULE_PROJECT ? level : "");
    if (obstacle->kind == OBSTACLE_FORCED)
        return xasprintf("only for jobs that request %s", obstacle->text);
    if (!centry)
        return xstrdup("it requests a resource that no longer exists");
    if (centry->relation == RELATION_EXCL && offer->level)
        return xasprintf("%s: %s", centry->name,
                         obstacle->want->value.number > 0 ? "other jobs run there" : "another job has it exclusively");
    buf_printf(&text, "%s: asks %s, ", centry->name, obstacle->want->value.text);
    if (!offer->level) {
        buf_puts(&text, "but there is none");
        return buf_take(&text);
    }
    if (obstacle->kind == OBSTACLE_QUOTA)
        buf_printf(&text, "and the quota %s %s ", obstacle->text, centry->consumable ? "has" : "allows");
    else
        buf_printf(&text, "and the %s has ", level);
    if (centry_is_numeric(centry))
        centry_format(centry, centry->consumable ? MAX(0, offer->value.number) : offer->value.number, &text);
    else
        buf_puts(&text, offer->value.text);
    buf_puts(&text, centry->consumable ? " free" : "");
    return buf_take(&text);
}

static bool find_obstacle(const struct sched *sched, const struct category *category, const struct instance *instance,
                          struct outlook outlook, struct obstacle *ret)
{
    struct share roles = { .is_master = !category->request.pe, .first_on_host = true };
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    return !match_static(sched, category, instance, ret) ||
           match_slots(sched, category, &(struct site){ instance->node, instance, &outlook }, &roles, ret) == 0;
}

static void word_overload(const struct sched *sched, const struct instance *instance, struct buf *out)
{
    const struct strv *thresholds = &instance->values->load_thresholds;
    struct offer offer = { 0 }, reported = { 0 };
    const struct resource *resource = NULL;
    uint32_t i = 0;
    while (i < thresholds->count && !(resource = match_threshold(sched, instance, thresholds->items[i], true, &offer)))
        i++;
    buf_puts(out, "overloaded");
    if (!resource) {
        EACH (char, threshold, thresholds)
            if (threshold_lacks_value(sched, instance, threshold))
                buf_printf(out, ": no value for complex attribute \"%.*s\"", (int)strcspn(threshold, "="), threshold);
        return;
    }
    match_threshold(sched, instance, thresholds->items[i], false, &reported);
    buf_printf(out, ": %s=", resource->centry->name);
    if (centry_is_numeric(resource->centry))
        buf_printf(out, "%f", offer.value.number);
    else
        buf_puts(out, offer.value.text);
    if (offer.value.number == reported.value.number)
        buf_puts(out, " (no load adjustment)");
    else
        buf_printf(out, " (= %f + %g * %f)", reported.value.number, resource->adjustment, instance->node->recent_slots);
    buf_printf(out, " %s %s", codec_relation.words[resource->centry->relation], pair_value(thresholds->items[i]));
}

static char *word_closed(const struct sched *sched, const struct instance *instance)
{
    struct buf text = { 0 };
    buf_printf(&text, "queue instance \"%s\" dropped because it is ", instance->name);
    if (instance->state & (INSTANCE_DISABLED | INSTANCE_ORPHANED))
        buf_puts(&text, "disabled");
    else if (instance->state & ~(uint32_t)(INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM))
        buf_puts(&text, "temporarily not available");
    else if (instance->overloaded)
        word_overload(sched, instance, &text);
    else
        buf_puts(&text, instance->state ? "in suspend alarm" : "full");
    return buf_take(&text);
}

bool sched_suits_any(struct sched *sched, const struct request *request, const struct map *names)
{
    cluster_refresh(sched);
    struct category *category = category_get(sched, request);
    struct outlook outlook = outlook_at_present(sched, VIEW_EMPTY);
    bool suits = false;
    for (uint32_t i = 0; i < sched->instances.count && !suits; i++) {
        const struct instance *instance = sched->instances.items[i];
        suits = map_get(names, instance->name) && match_is_candidate(sched, category, instance) &&
                !find_obstacle(sched, category, instance, outlook, &(struct obstacle){ 0 });
    }
    category_put(sched, category);
    return suits;
}

void sched_explain_closed(struct sched *sched, struct strv *why)
{
    EACH (struct instance, instance, sched_instances(sched))
        if (!instance->open && why->count < MOST_REASONS)
            strv_push_owned(why, word_closed(sched, instance));
    if (sched->open.count == 0)
        strv_push(why, ALL_CLOSED);
}

void explain_instances(struct sched *sched, const struct category *category, const struct outlook *outlook,
                       struct strv *why)
{
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances) {
        AUTO(freep) char *reason = NULL;
        struct obstacle obstacle;
        if (outlook->view == VIEW_NOW && !(outlook->advance ? outlook_admits(outlook, instance) : instance->open))
            reason = word_closed(sched, instance);
        else if (find_obstacle(sched, category, instance, *outlook, &obstacle))
            reason = word_classic(sched, category, &(struct site){ instance->node, instance, outlook }, &obstacle);
        if (reason && why->count < MOST_REASONS)
            strv_add(why, reason);
    }
    if (outlook->view == VIEW_NOW && sched->open.count == 0)
        strv_push(why, ALL_CLOSED);
}

static const char *state_in_words(const struct instance *instance)
{
    static const struct {
        uint32_t bits;
        const char *words;
    } states[] = {
        { INSTANCE_UNKNOWN, "the host does not answer" },
        { INSTANCE_ERROR, "in the error state" },
        { INSTANCE_DISABLED | INSTANCE_ORPHANED, "disabled" },
        { INSTANCE_AMBIGUOUS, "its configuration is ambiguous" },
        { INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED, "closed by its calendar" },
        { INSTANCE_SUSPENDED, "suspended" },
        { INSTANCE_SUBORDINATED, "suspended for another queue" },
        { INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM, "over a load threshold" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (instance->state & states[i].bits)
            return states[i].words;
    return instance->overloaded ? "over a load threshold, with the load that recent jobs are expected to add" : NULL;
}

static char *word_instance(struct sched *sched, const struct category *category, const struct instance *instance,
                           struct outlook outlook)
{
    struct obstacle obstacle;
    if (!match_static(sched, category, instance, &obstacle))
        return word_plain(&obstacle);
    if (state_in_words(instance))
        return xstrdup(state_in_words(instance));
    if (find_obstacle(sched, category, instance, outlook, &obstacle)) {
        AUTO(freep) char *words = word_plain(&obstacle);
        outlook.job = NULL;
        return find_obstacle(sched, category, instance, outlook, &obstacle)
                   ? TAKE(words)
                   : xasprintf("%s, as jobs ahead of it have reserved the rest", words);
    }
    struct share roles = { .first_on_host = true };
    outlook.pe = category->pes.count ? category->pes.items[0] : NULL;
    uint32_t slots =
        match_slots(sched, category, &(struct site){ instance->node, instance, &outlook }, &roles, &obstacle);
    return category->request.pe
               ? xasprintf("slots: asks %s in all, and there is room for %u here", category->request.slot_range, slots)
               : xstrdup("it fits, and is about to start");
}

/* The instances with one reason. */
struct crowd {
    char *reason;
    struct buf names;
    uint32_t count;
};

static void explain_crowds(struct sched *sched, const struct category *category, const struct outlook *outlook,
                           struct strv *out)
{
    AUTO(map_free) struct map crowds = { 0 };
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances) {
        AUTO(freep) char *reason = word_instance(sched, category, instance, *outlook);
        struct crowd *crowd = map_get(&crowds, reason);
        if (!crowd) {
            map_put(&crowds, reason, crowd = xcalloc(1, sizeof *crowd));
            crowd->reason = TAKE(reason);
        }
        if (crowd->count++ < MOST_NAMES)
            buf_printf(&crowd->names, "%s%s", crowd->count > 1 ? ", " : "", instance->name);
    }
    MAP_EACH (struct crowd, crowd, &crowds) {
        if (crowd->count > MOST_NAMES)
            buf_printf(&crowd->names, " and %u more", crowd->count - MOST_NAMES);
        if (out->count < MOST_REASONS)
            strv_push_owned(out, xasprintf("%s: %s", crowd->names.data, crowd->reason));
        buf_free(&crowd->names);
        free(crowd->reason);
        free(crowd);
    }
}

static uint32_t count_ahead(const struct sched *sched, const struct sched_job *job, double priority)
{
    uint32_t ahead = 0;
    CATEGORIES_EACH (category, sched)
        for (const struct sched_job *other = TAILQ_FIRST(&category->line);
             other && other != job && ranks_before(rank_of(sched, other, NULL).priority, other, priority, job);
             other = TAILQ_NEXT(other, in_line))
            ahead++;
    return ahead;
}

void sched_explain_job(struct sched *sched, const struct sched_job *job, struct strv *out)
{
    AUTO(strv_free) struct strv classic = { 0 };
    sched_rank(sched);
    struct category *category = job->category;
    const struct allocation *claim = claim_of(sched, job);
    struct outlook outlook = outlook_of(sched, category, job, VIEW_NOW);
    const char *obstacle = outlook_obstacle(sched, category, &outlook);
    strv_push_owned(out, xasprintf("It is number %u of %u in line, with priority %.5f.",
                                   count_ahead(sched, job, outlook.priority) + 1, sched->waiting, outlook.priority));
    bool possible = sched_would_fit(sched, &category->request, VIEW_EMPTY, &classic);
    if (!possible)
        strv_push(out, "It can never start as the cluster is configured, even if nothing else runs.");
    else
        sched_would_fit(sched, &category->request, VIEW_NOW, &classic);
    if (claim)
        strv_push_owned(out,
                        xasprintf("It has a reservation for %s in %s.", date_format(claim->start_usec, DATE_TABLE).text,
                                  claim->shares[0].instance->name));
    if (obstacle)
        strv_push(out, obstacle);
    EACH (char, line, &classic)
        if (strstr(line, "in PE \"") || strstr(line, "access to PE"))
            strv_push_owned(out, xasprintf("It asks for %s slots, and %s.", category->request.slot_range, line));
    if (sched->instances.count == 0)
        strv_push(out, "No queue has a host; install_execd adds one.");
    if (!possible)
        outlook.view = VIEW_EMPTY;
    explain_crowds(sched, category, &outlook, out);
}
