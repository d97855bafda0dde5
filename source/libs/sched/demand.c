/* A request passes one test after another, and the instances that are left get fewer. The cause is the test that leaves
 * too few. Tests that requests share come from a sieve. The others, such as quotas and reservations, are made on a
 * sample of what is left: the job is known to wait, and only the name of the cause is wanted. */
#include "sched/demand.h"

#include "base/number.h"
#include "sched/booking.h"
#include "sched/category.h"
#include "sched/describe.h"
#include "sched/match.h"
#include "sched/meter.h"
#include "sched/outlook.h"
#include "sched/quota.h"
#include "sched/reasons.h"
#include "sched/refresh.h"
#include "sched/shortfall.h"
#include "sched/sieve.h"
#include "sched/stock.h"
#include "sched/together.h"
#include "sched/want.h"

#define SAMPLES 4
#define MOST_WORK 400000 /* for whole placements of parallel jobs; after that, the samples decide alone */
#define WORK_A_PLACEMENT 50
#define HOST_CAUSES (DEMAND_HOST_SICK - DEMAND_HOST_FAILED + 1)
#define ALARMS (INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM)

struct inquiry {
    struct sieve sieve;
    const struct map *selection;
    struct instance_set *selected;
    struct map causes; /* of categories with several jobs, by number */
    uint64_t changes;  /* of the scheduler, by then */
    uint64_t work;
    struct wants scaled;
    enum demand_cause (*closing)(const char *host, const void *context);
    const void *context;
    struct instance_set *on_closed_hosts[HOST_CAUSES], *on_open_hosts; /* once they are needed */
};

/* One category, while it is judged. */
struct question {
    struct inquiry *inquiry;
    struct sched *sched;
    struct sieve *sieve;
    struct category *category;
    const struct sched_job *job;
    uint32_t tasks, least; /* that start together, and the slots of each */
    uint32_t per_host;     /* the slots that a host must give, if any */
    uint64_t needed;       /* from the instances that pass the tests */
    bool has_roles;        /* so the tests are those of its master */
};

static const struct share master = { .is_master = true, .first_on_host = true };

uint32_t sched_job_least_slots(const struct sched_job *job)
{
    return job->category->slot_range.count ? MAX(1, ranges_hull(&job->category->slot_range).first) : 1;
}

void **category_memo(struct category *category)
{
    return &category->memo;
}

const struct sched_job *category_first_in_line(const struct category *category)
{
    return category->first;
}

static uint32_t slots_per_host(const struct category *category, uint32_t least)
{
    uint32_t fewest = least;
    EACH (struct pe, pe, &category->pes) {
        const char *rule = text_or(category->request.rule, pe->allocation_rule);
        uint32_t slots = least;
        if (!streq(rule, "$pe_slots") && !parse_u32(rule, &slots))
            slots = 1;
        fewest = MIN(fewest, MAX(1, slots));
    }
    return fewest;
}

static void forget_causes(struct inquiry *inquiry)
{
    MAP_EACH (struct cause, cause, &inquiry->causes)
        free(cause);
    map_free(&inquiry->causes);
}

static void forget_sets(struct inquiry *inquiry)
{
    free(TAKE(inquiry->selected));
    free(TAKE(inquiry->on_open_hosts));
    for (size_t i = 0; i < HOST_CAUSES; i++)
        free(TAKE(inquiry->on_closed_hosts[i]));
}

static struct question question_of(struct inquiry *inquiry, const struct sched_job *job)
{
    struct sched *sched = inquiry->sieve.sched;
    struct category *category = job->category;
    const struct request *request = &category->request;
    cluster_refresh(sched);
    category_refresh(sched, category);
    if (sieve_sync(&inquiry->sieve))
        forget_sets(inquiry);
    if (inquiry->selection && !inquiry->selected) {
        inquiry->selected = set_new(sched);
        EACH (struct instance, instance, &sched->instances)
            set_put(inquiry->selected, instance->index, map_get(inquiry->selection, instance->name));
    }
    struct question q = { inquiry, sched, &inquiry->sieve, category, job };
    q.tasks = together_count(sched, category, &(struct outlook){ .job = job });
    q.least = sched_job_least_slots(job);
    q.has_roles = category->has_scopes || request->master_queues.count || request->master_rule || request->slave_rule;
    q.per_host = q.has_roles ? 1 : slots_per_host(category, q.least);
    q.needed = (uint64_t)q.tasks * (q.has_roles ? 1 : q.least);
    return q;
}

static uint32_t consumable_of(const struct want *want)
{
    return want->resource && want->resource->centry->relation != RELATION_EXCL ? want->resource->centry->consumable
                                                                               : CONSUMABLE_NO;
}

static struct want want_for_slots(const struct want *want, uint64_t slots)
{
    struct want scaled = *want;
    scaled.value.number *= consumable_of(want) == CONSUMABLE_PER_SLOT ? (double)slots : 1;
    return scaled;
}

/* A copy, of which one slot takes as much as that many do. It lasts until the next call. */
static struct category category_for_slots(const struct question *q, uint64_t slots)
{
    struct category copy = *q->category;
    q->inquiry->scaled.count = 0;
    for (uint32_t i = 0; i < copy.hard.count; i++)
        wants_push(&q->inquiry->scaled, want_for_slots(&copy.hard.items[i], slots));
    copy.hard = q->inquiry->scaled;
    copy.binding.amount *= copy.binding.per_host ? 1 : (uint32_t)slots;
    return copy;
}

static struct cause lack_of(const struct question *q, enum demand_cause code, const struct resource *resource)
{
    if (code == DEMAND_HOST_RESOURCE && resource == q->sched->slots)
        return (struct cause){ DEMAND_FULL };
    return (struct cause){ code, .resource = resource ? resource->centry->name : NULL };
}

/* ---- The tests that requests share */

static bool is_enough(const struct question *q, const struct instance_set *set, enum sched_view view)
{
    return q->needed > q->per_host ? sieve_has_slots(q->sieve, set, q->needed, view) : set_next(set, 0) != UNLIMITED;
}

/* Narrows the set to the instances that meet all wants. Returns the want that leaves the fewest, if too few are left.
 */
static const struct want *sift(const struct question *q, struct instance_set *set, enum sched_view view)
{
    const struct wants *wants = &q->category->hard;
    const struct want *tightest = NULL;
    AUTO(freep) struct instance_set *before = set_copy(set);
    uint32_t fewest = UNLIMITED;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        if (!want_is_for(want, &master))
            continue;
        struct want scaled = want_for_slots(want, q->per_host);
        const struct instance_set *granting = sieve_granting(q->sieve, &scaled, view);
        uint32_t count = set_count_shared(before, granting);
        bool is_for_one = consumable_of(want) == CONSUMABLE_PER_JOB && q->least > q->per_host && !q->has_roles;
        if (is_for_one && count)
            continue;
        set_intersect(set, granting);
        if (count < fewest) {
            fewest = count;
            tightest = want;
        }
    }
    return is_enough(q, set, view) ? NULL : tightest;
}

/* The instances that it may use, whatever they have. */
static struct instance_set *permitted(const struct question *q)
{
    const struct request *request = &q->category->request;
    const struct strv *patterns = request->master_queues.count ? &request->master_queues : &request->hard_queues;
    const struct instance_set *admitting = sieve_admitting(q->sieve, q->category);
    if (patterns->count == 0)
        return set_copy(admitting);
    struct instance_set *set = set_new(q->sched);
    EACH (char, pattern, patterns)
        set_unite(set, sieve_named(q->sieve, pattern));
    set_intersect(set, admitting);
    return set;
}

static void sort_by_host(struct inquiry *inquiry, struct sched *sched)
{
    inquiry->on_open_hosts = set_new(sched);
    for (size_t i = 0; i < HOST_CAUSES; i++)
        inquiry->on_closed_hosts[i] = set_new(sched);
    EACH (struct instance, instance, &sched->instances) {
        enum demand_cause code = inquiry->closing && (instance->state & INSTANCE_DISABLED)
                                     ? inquiry->closing(instance->node->name, inquiry->context)
                                     : DEMAND_NONE;
        set_put(code ? inquiry->on_closed_hosts[code - DEMAND_HOST_FAILED] : inquiry->on_open_hosts, instance->index,
                true);
    }
}

static struct cause cause_of_closing(const struct question *q, const struct instance_set *set)
{
    static const struct {
        uint32_t states;
        enum demand_cause code;
    } closings[] = {
        { INSTANCE_UNKNOWN, DEMAND_UNKNOWN },
        { INSTANCE_ERROR | INSTANCE_AMBIGUOUS, DEMAND_QUEUE_ERROR },
        { INSTANCE_DISABLED | INSTANCE_ORPHANED, DEMAND_DISABLED },
        { INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED, DEMAND_CALENDAR },
        { INSTANCE_SUSPENDED | INSTANCE_SUBORDINATED, DEMAND_SUSPENDED },
    };
    struct cause cause = { DEMAND_FULL };
    uint32_t most = 0;
    if (!q->inquiry->on_open_hosts)
        sort_by_host(q->inquiry, q->sched);
    for (uint32_t i = 0; i < HOST_CAUSES; i++) {
        uint32_t count = set_count_shared(set, q->inquiry->on_closed_hosts[i]);
        cause.code = count > most ? DEMAND_HOST_FAILED + i : cause.code;
        most = MAX(most, count);
    }
    AUTO(freep) struct instance_set *rest = set_copy(set);
    set_intersect(rest, q->inquiry->on_open_hosts);
    for (size_t i = 0; i < ARRAY_SIZE(closings); i++) {
        uint32_t count = set_count_shared(rest, sieve_in_states(q->sieve, closings[i].states, true));
        cause.code = count > most ? closings[i].code : cause.code;
        most = MAX(most, count);
    }
    return cause;
}

/* Narrows the set to the instances that take this job now, if they have room. */
static struct cause sift_closed(const struct question *q, struct instance_set *set)
{
    AUTO(freep) struct instance_set *before = set_copy(set);
    set_intersect(set, sieve_in_states(q->sieve, ~(uint32_t)ALARMS, false));
    if (!is_enough(q, set, VIEW_EMPTY))
        return cause_of_closing(q, before);
    if (q->category->request.avoided_hosts.count == 0)
        return (struct cause){ 0 };
    EACH (char, host, &q->category->request.avoided_hosts) {
        const struct node *node = map_get(&q->sched->node_names, host);
        EACH (struct instance, instance, node ? &node->instances : &(struct vec){ 0 })
            set_put(set, instance->index, false);
    }
    return (struct cause){ is_enough(q, set, VIEW_EMPTY) ? DEMAND_NONE : DEMAND_TURNED_AWAY };
}

/* And to those that have it. A full host is often past a load threshold too, so the slots come first. */
static struct cause sift_busy(const struct question *q, struct instance_set *set)
{
    struct want slots = { q->sched->slots, { "", q->per_host } };
    if (!sieve_has_slots(q->sieve, set, q->needed, VIEW_NOW))
        return (struct cause){ DEMAND_FULL };
    set_intersect(set, sieve_granting(q->sieve, &slots, VIEW_NOW));
    if (!is_enough(q, set, VIEW_NOW))
        return (struct cause){ DEMAND_SCATTERED };
    set_intersect(set, sieve_in_states(q->sieve, ALARMS, false));
    if (!is_enough(q, set, VIEW_NOW))
        return (struct cause){ DEMAND_LOAD };
    const struct want *want = sift(q, set, VIEW_NOW);
    return want ? lack_of(q, DEMAND_HOST_RESOURCE, want->resource) : (struct cause){ 0 };
}

/* ---- What the whole cluster shares */

static struct cause cause_in_cluster(const struct question *q, const struct outlook *outlook)
{
    const struct wants *wants = &q->category->hard;
    struct share all = { .slots = q->least, .is_master = true, .first_on_host = true, .first_slave = q->least > 1 };
    struct site site = { .outlook = outlook };
    bool has_pe = !q->category->request.pe;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        struct want whole = *want;
        struct offer offer;
        if (!want->resource || stock_at(&q->sched->global, want->resource) == &no_stock)
            continue;
        if (consumable_of(want) && isfinite(want->value.number))
            whole.value.number = q->tasks * wants_amount(wants, want->resource, &all);
        if (!match_want(q->sched, &site, &whole, &offer) && offer.level)
            return lack_of(q, DEMAND_CLUSTER_RESOURCE, want->resource);
    }
    EACH (struct pe, pe, &q->category->pes)
        has_pe |= meter_peak(q->sched, pe_meter(q->sched, pe->name), &site) + (double)q->tasks * q->least <= pe->slots;
    return has_pe ? (struct cause){ 0 } : (struct cause){ DEMAND_PE_SLOTS, q->category->request.pe };
}

static struct outlook outlook_unreserved(const struct question *q, enum sched_view view)
{
    struct outlook outlook = outlook_at_present(q->sched, view);
    outlook.unreserved = true;
    outlook.pe = q->category->pes.count ? q->category->pes.items[0] : NULL;
    return outlook;
}

/* A quota that would hold the job back on each of these instances, if they had room. One for each host counts only on
 * hosts that do: elsewhere it says no more than that they are full. */
static struct cause cause_in_quotas(const struct question *q, const struct instance_set *set, enum sched_view view)
{
    struct cause cause = { 0 };
    if (!q->category->submitter->quota_rules)
        return cause;
    struct outlook outlook = outlook_unreserved(q, view);
    struct category whole = category_for_slots(q, q->needed);
    uint32_t samples[SAMPLES];
    for (uint32_t i = set_sample(set, SAMPLES, samples); i-- > 0;) {
        const struct instance *instance = q->sched->instances.items[samples[i]];
        struct obstacle obstacle;
        if (quotas_allow(q->sched, &whole, &(struct site){ instance->node, instance, &outlook }, &master, &obstacle) ||
            obstacle.holders[FILTER_HOSTS])
            return (struct cause){ 0 };
        cause = (struct cause){ DEMAND_QUOTA, obstacle.text, obstacle.want->resource->centry->name };
        if (obstacle.everywhere)
            break;
    }
    return cause;
}

/* ---- Whole placements */

static bool is_simple(const struct question *q)
{
    return q->needed == 1 && !q->has_roles;
}

static bool may_place(const struct question *q)
{
    return q->inquiry->work < MOST_WORK;
}

static bool can_be_placed(const struct question *q, const struct outlook *outlook)
{
    uint64_t before = q->sched->work;
    bool fits = outlook->view == VIEW_EMPTY ? sched_could_ever_start(q->sched, q->job)
                                            : together_is_possible(q->sched, q->category, *outlook);
    q->inquiry->work += WORK_A_PLACEMENT + q->sched->work - before;
    return fits;
}

/* Narrows the set to the instances that suit the job. */
static struct cause sift_unsuited(struct question *q, struct instance_set *set)
{
    struct outlook outlook = outlook_unreserved(q, VIEW_EMPTY);
    struct cause cause = cause_in_cluster(q, &outlook);
    if (cause.code || set_next(set, 0) == UNLIMITED)
        return (struct cause){ DEMAND_NEVER, .resource = cause.resource };
    AUTO(freep) struct instance_set *before = set_copy(set);
    const struct want *want = sift(q, set, VIEW_EMPTY);
    bool is_sure = is_simple(q) &&
                   (want || !(q->category->binding.amount || q->category->id_filters.count || q->category->request.pe));
    if (is_sure || !may_place(q) ? !want : can_be_placed(q, &outlook)) {
        if (want) { /* several queues of a host give the slots */
            q->per_host = 1;
            set_unite(set, before);
            sift(q, set, VIEW_EMPTY);
        }
        return (struct cause){ 0 };
    }
    cause = want ? cause : cause_in_quotas(q, set, VIEW_EMPTY);
    return cause.code ? cause : lack_of(q, DEMAND_NEVER, want ? want->resource : NULL);
}

/* ---- Samples of the instances that have room */

static struct cause cause_of_reservations(const struct question *q, struct map *in_the_way)
{
    const struct allocation *first = NULL;
    MAP_EACH (const struct allocation, holder, in_the_way)
        first = !first || holder->start_usec < first->start_usec ? holder : first;
    if (first && first->job)
        return (struct cause){ DEMAND_RESERVATION, .number = first->job->id };
    MAP_EACH (const struct advance, advance, &q->sched->advances)
        if (first && advance->allocation == first)
            return (struct cause){ DEMAND_ADVANCE, .number = advance->reservation->id };
    return (struct cause){ 0 };
}

static bool has_reservations(const struct sched *sched)
{
    return sched->claims.count || map_count(&sched->advances);
}

/* What keeps the instance from giving more slots than it does; or DEMAND_FITS if it gives all that are needed. */
static struct cause cause_on(const struct question *q, const struct instance *instance, struct outlook outlook)
{
    AUTO(map_free) struct map in_the_way = { 0 };
    struct site site = { instance->node, instance, &outlook };
    struct obstacle obstacle;
    struct offer offer;
    uint32_t slots = match_slots(q->sched, q->category, &site, &master, &obstacle);
    if (slots >= q->needed)
        return (struct cause){ DEMAND_FITS };
    struct category more = category_for_slots(q, slots + 1);
    if (slots && match_slots(q->sched, &more, &site, &master, &obstacle))
        return (struct cause){ DEMAND_LAYOUT };
    if (obstacle.kind == OBSTACLE_RULE || obstacle.kind == OBSTACLE_FORCED)
        return (struct cause){ obstacle.rule == RULE_CALENDAR ? DEMAND_CALENDAR : DEMAND_LAYOUT };
    if (has_reservations(q->sched)) {
        struct obstacle other;
        outlook.unreserved = true;
        if (match_slots(q->sched, &more, &site, &master, &other)) {
            outlook.unreserved = false;
            outlook.in_the_way = &in_the_way;
            if (obstacle.kind == OBSTACLE_RESOURCE)
                match_want(q->sched, &site, obstacle.want, &offer);
            else
                match_slots(q->sched, &more, &site, &master, &other);
        } else if (other.kind != OBSTACLE_RULE) {
            obstacle = other;
        }
    }
    struct cause cause = cause_of_reservations(q, &in_the_way);
    if (cause.code || obstacle.kind == OBSTACLE_UNITS)
        return cause.code ? cause : (struct cause){ DEMAND_BINDING };
    if (obstacle.kind == OBSTACLE_BUDGET)
        return (struct cause){ DEMAND_BUDGET, obstacle.text };
    if (obstacle.kind == OBSTACLE_QUOTA)
        return (struct cause){ DEMAND_QUOTA, obstacle.text, obstacle.want->resource->centry->name };
    return lack_of(q, obstacle.offer.level == 'g' ? DEMAND_CLUSTER_RESOURCE : DEMAND_HOST_RESOURCE,
                   obstacle.want->resource);
}

static struct cause cause_of_whole(const struct question *q, struct outlook outlook)
{
    AUTO(map_free) struct map in_the_way = { 0 };
    outlook.in_the_way = &in_the_way;
    if (can_be_placed(q, &outlook))
        return (struct cause){ DEMAND_FITS };
    outlook.unreserved = true;
    return map_count(&in_the_way) && can_be_placed(q, &outlook) ? cause_of_reservations(q, &in_the_way)
                                                                : (struct cause){ 0 };
}

static struct cause cause_in_samples(const struct question *q, const struct instance_set *set)
{
    struct outlook outlook = has_reservations(q->sched) || q->sched->config->max_reservation
                                 ? outlook_of(q->sched, q->category, q->job, VIEW_NOW)
                                 : outlook_at_present(q->sched, VIEW_NOW);
    bool is_placed = !is_simple(q) && may_place(q);
    struct cause cause = is_placed ? cause_of_whole(q, outlook) : (struct cause){ 0 };
    uint32_t samples[SAMPLES], count = cause.code ? 0 : set_sample(set, SAMPLES, samples);
    outlook.pe = q->category->pes.count ? q->category->pes.items[0] : NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct cause here = cause_on(q, q->sched->instances.items[samples[i]], outlook);
        if (here.code == DEMAND_FITS && is_simple(q))
            return here;
        if (here.code == DEMAND_FITS && (is_placed || q->category->asleep))
            here.code = DEMAND_LAYOUT;
        if (!cause.code || cause.code == DEMAND_FULL || cause.code == DEMAND_LAYOUT)
            cause = here;
        if (q->category->asleep && cause.code != DEMAND_FULL && cause.code != DEMAND_LAYOUT)
            break;
    }
    return cause;
}

/* ---- The order of the tests */

static struct cause cause_in_advance(const struct question *q)
{
    struct outlook outlook = outlook_of(q->sched, q->category, q->job, VIEW_NOW);
    return !q->category->asleep && may_place(q) && can_be_placed(q, &outlook)
               ? (struct cause){ DEMAND_FITS }
               : (struct cause){ DEMAND_OWN_ADVANCE, .number = q->category->request.reservation };
}

static const char *short_budget(const struct question *q, const struct outlook *now)
{
    uint64_t before = q->sched->work;
    const char *budget = find_short_budget(q->sched, q->category, may_place(q) ? now : NULL, NULL);
    q->inquiry->work += q->sched->work > before ? WORK_A_PLACEMENT + q->sched->work - before : 0;
    return budget;
}

static struct cause judge(struct question *q)
{
    struct outlook now = outlook_unreserved(q, VIEW_NOW);
    AUTO(freep) struct instance_set *set = permitted(q);
    struct cause cause = sift_unsuited(q, set);
    if (cause.code)
        return cause;
    if (outlook_obstacle(q->sched, q->category, &now) == WAIT_USER_LIMIT)
        return (struct cause){ DEMAND_USER_LIMIT };
    if ((cause.subject = short_budget(q, &now)))
        return (struct cause){ DEMAND_BUDGET, cause.subject };
    if (q->category->request.reservation)
        return cause_in_advance(q);
    if ((cause = cause_in_cluster(q, &now)).code)
        return cause;
    if (q->inquiry->selected) {
        AUTO(freep) struct instance_set *chosen = set_copy(set);
        set_intersect(chosen, q->inquiry->selected);
        if (is_enough(q, chosen, VIEW_EMPTY))
            set_intersect(set, chosen);
    }
    if ((cause = sift_closed(q, set)).code || (cause = cause_in_quotas(q, set, VIEW_NOW)).code ||
        (cause = sift_busy(q, set)).code)
        return cause;
    return cause_in_samples(q, set);
}

struct inquiry *inquiry_new(struct sched *sched, const struct map *selection)
{
    struct inquiry *inquiry = xmalloc(sizeof *inquiry);
    *inquiry = (struct inquiry){ { sched }, selection };
    return inquiry;
}

void inquiry_know_hosts(struct inquiry *inquiry, enum demand_cause (*closing)(const char *host, const void *context),
                        const void *context)
{
    inquiry->closing = closing;
    inquiry->context = context;
}

void inquiry_free(struct inquiry *inquiry)
{
    if (!inquiry)
        return;
    sieve_clear(&inquiry->sieve);
    forget_causes(inquiry);
    forget_sets(inquiry);
    free(inquiry->scaled.items);
    free(inquiry);
}

bool inquiry_concerns(struct inquiry *inquiry, const struct sched_job *job)
{
    if (!inquiry->selection)
        return true;
    struct question q = question_of(inquiry, job);
    if (q.has_roles)
        return sched_suits_any(q.sched, &q.category->request, inquiry->selection);
    AUTO(freep) struct instance_set *set = permitted(&q);
    q.per_host = 1;
    sift(&q, set, VIEW_EMPTY);
    return set_count_shared(set, inquiry->selected) > 0;
}

struct cause inquiry_cause(struct inquiry *inquiry, const struct sched_job *job)
{
    struct question q = question_of(inquiry, job);
    if (inquiry->changes != q.sched->changes)
        forget_causes(inquiry);
    inquiry->changes = q.sched->changes;
    /* A reservation stands in the way only of the jobs behind it, so the jobs of a category may differ in those. */
    const struct cause *known = map_get_bytes(&inquiry->causes, &q.category->number, sizeof(uint32_t));
    struct cause cause = known ? *known : judge(&q);
    bool goes_by_rank = cause.code == DEMAND_RESERVATION || (cause.code == DEMAND_FITS && q.sched->claims.count);
    if (!known && q.category->waiting > 1 && !goes_by_rank)
        map_put_bytes(&inquiry->causes, &q.category->number, sizeof(uint32_t),
                      memcpy(xmalloc(sizeof cause), &cause, sizeof cause));
    return cause;
}

struct idle_slots sched_idle_slots(struct sched *sched, const struct instance *instance)
{
    struct outlook outlook = outlook_at_present(sched, VIEW_NOW);
    struct site site = { instance->node, instance, &outlook };
    struct want slot = { sched->slots, { "1", 1 } };
    struct offer offer;
    uint32_t free = match_want(sched, &site, &slot, &offer);
    outlook.unreserved = true;
    uint32_t all = match_want(sched, &site, &slot, &offer);
    return instance->state || instance->overloaded ? (struct idle_slots){ .closed = all }
                                                   : (struct idle_slots){ free, all - MIN(all, free) };
}
