/* Categories of equal requests: what they want, which comes first, and which are worth trying. */
#include "sched/internal.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"

static void wants_push(struct wants *wants, struct want want)
{
    wants->items = xreallocarray(wants->items, wants->count + 1, sizeof want);
    wants->items[wants->count++] = want;
}

void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants)
{
    wants->count = 0;
    EACH (char, pair, requests) {
        struct want want = { map_get_bytes(&sched->resource_names, pair, strcspn(pair, "=")),
                             { pair_value(pair), 0 },
                             true };
        if (want.resource &&
            centry_measure(want.resource->centry, want.value.text, &want.value.number, &(struct error){ 0 }) < 0)
            want.resource = NULL;
        wants_push(wants, want);
    }
}

static bool is_wanted(const struct wants *wants, const struct resource *resource)
{
    for (uint32_t i = 0; i < wants->count; i++)
        if (wants->items[i].resource == resource)
            return true;
    return false;
}

/* A job takes the default of each consumable that it does not request, and keeps away from exclusive jobs. */
static void add_defaults(const struct sched *sched, struct wants *wants)
{
    for (const struct resource *resource = sched->resources; resource < sched->resources + sched->resource_count;
         resource++) {
        const struct centry *centry = resource->centry;
        struct want want = { resource, { streq(centry->name, "slots") ? "1" : centry->default_request, 0 }, false };
        if (!centry->consumable || is_wanted(wants, resource))
            continue;
        if (want.value.text)
            centry_measure(centry, want.value.text, &want.value.number,
                           &(struct error){ 0 }); /* checked when it was set */
        if (want.value.number > 0 || centry->relation == RELATION_EXCL)
            wants_push(wants, want);
    }
}

static uint32_t typical_slots(const struct category *category)
{
    if (category->slot_range.count == 0)
        return 1;
    struct range range = ranges_hull(&category->slot_range);
    const char *rule = category->pes.count ? ((const struct pe *)category->pes.items[0])->urgency_slots : "min";
    uint32_t slots = range.first;
    if (range.first == range.last || streq(rule, "min"))
        return slots;
    return streq(rule, "max")                               ? range.last
           : streq(rule, "avg") || !parse_u32(rule, &slots) ? (range.first + range.last) / 2
                                                            : slots;
}

static double urgency_of(const struct sched *sched, const struct category *category)
{
    double urgency = 0;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++) {
        const struct centry *centry = want->resource ? want->resource->centry : NULL;
        double weight = centry && (want->requested || streq(centry->name, "slots")) ? strtod(centry->urgency, NULL) : 0;
        if (centry && weight != 0 && isfinite(want->value.number))
            urgency += centry_is_numeric(centry) ? weight * want->value.number * category->typical_slots : weight;
    }
    if (category->request.deadline_usec) {
        double left = usec_to_seconds(category->request.deadline_usec) - usec_to_seconds(sched->tick_usec);
        urgency += sched->config->weight_deadline / MAX(1, left);
    }
    return urgency;
}

static void compile(struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    wants_compile(sched, &request->hard, &category->hard);
    wants_compile(sched, &request->soft, &category->soft);
    add_defaults(sched, &category->hard);

    vec_truncate(&category->pes, 0);
    MAP_EACH (struct pe, pe, &sched->catalog->objects[KIND_PE])
        if (request->pe && pattern_match(request->pe, pe->name))
            vec_push(&category->pes, pe);
    category->needs_shared = request->pe || sched->config->maxujobs;
    for (uint32_t i = 0; i < category->hard.count; i++) {
        const struct resource *resource = category->hard.items[i].resource;
        category->needs_shared |= resource && resource->centry->consumable && sched->global.fixed[resource->index].text;
    }
    category->typical_slots = typical_slots(category);
    category->urgency = urgency_of(sched, category);
}

void category_compile(struct sched *sched, struct category *category)
{
    compile(sched, category);
    sched->ranks_stale = true;
}

static bool job_before(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct sched_job, in_line)->id < CONTAINER_OF(b, struct sched_job, in_line)->id;
}

bool category_before(const struct heap_node *a, const struct heap_node *b)
{
    const struct category *x = CONTAINER_OF(a, struct category, awake), *y = CONTAINER_OF(b, struct category, awake);
    return x->priority != y->priority ? x->priority > y->priority
                                      : job_before(heap_first(&x->line), heap_first(&y->line));
}

struct category *category_get(struct sched *sched, const struct request *request)
{
    AUTO(buf_free) struct buf key = { 0 };
    cluster_refresh(sched);
    object_pack(&request_type, request, &key);
    struct category *category = map_get_bytes(&sched->categories, key.data, key.size);
    if (!category) {
        struct error err;
        category = xcalloc(1, sizeof *category);
        if (object_unpack(&request_type, &category->request, key.data, key.size, &err) < 0)
            abort();     /* we read what we write */
        if (request->pe) /* an unreadable range stays empty, and never fits */
            ranges_parse(text_or(request->slot_range, ""), RANGE_SLOTS, &category->slot_range, &err);
        category->line.before = job_before;
        buf_append(&category->key, key.data, key.size);
        map_put_bytes(&sched->categories, key.data, key.size, category);
        compile(sched, category);
    }
    category->references++;
    return category;
}

void category_put(struct sched *sched, struct category *category)
{
    if (--category->references)
        return;
    map_remove_bytes(&sched->categories, category->key.data, category->key.size);
    request_clear(&category->request);
    buf_free(&category->key);
    heap_free(&category->line);
    ranges_free(&category->slot_range);
    vec_free(&category->pes);
    free(category->hard.items);
    free(category->soft.items);
    free(category->candidates);
    free(category);
}

/* No ticket policy is in force, so every job has the middle value for tickets. */
static double priority_of(const struct sched *sched, const struct category *category)
{
    double span = sched->most_urgency.value - sched->least_urgency.value;
    double urgency = span > 0 ? (category->urgency - sched->least_urgency.value) / span : 0.5;
    return sched->config->weight_priority * (category->request.priority + 1024) / 2048 +
           sched->config->weight_urgency * urgency + sched->config->weight_ticket * 0.5;
}

/* Returns whether the extreme moved, or lost its last holder. */
static bool track_extreme(struct extreme *extreme, double value, double direction, int change)
{
    if (change > 0 && (extreme->holders == 0 || (value - extreme->value) * direction > 0)) {
        *extreme = (struct extreme){ value, 1 };
        return true;
    }
    if (value == extreme->value)
        extreme->holders += (uint32_t)change;
    return extreme->holders == 0;
}

static bool track_urgency(struct sched *sched, const struct category *category, int change)
{
    bool least_moved = track_extreme(&sched->least_urgency, category->urgency, -1, change);
    return track_extreme(&sched->most_urgency, category->urgency, 1, change) || least_moved;
}

void category_set_active(struct sched *sched, struct category *category, int change)
{
    category->active += (uint32_t)change;
    if (sched->ranks_stale || category->active != (change > 0))
        return;
    sched->ranks_stale = track_urgency(sched, category, change);
    category->priority = priority_of(sched, category);
}

void categories_rank(struct sched *sched)
{
    if (!sched->ranks_stale)
        return;
    sched->ranks_stale = false;
    sched->least_urgency = sched->most_urgency = (struct extreme){ 0 };
    MAP_EACH (struct category, category, &sched->categories)
        if (category->active)
            track_urgency(sched, category, 1);
    MAP_EACH (struct category, category, &sched->categories)
        category->priority = priority_of(sched, category);
    heap_reorder(&sched->awake);
}

void category_sleep(struct sched *sched, struct category *category)
{
    heap_remove(&sched->awake, &category->awake);
    category->asleep = true;
    LIST_INSERT_HEAD(&sched->asleep, category, sleepers);
}

static void stop_sleeping(struct category *category)
{
    category->asleep = false;
    LIST_REMOVE(category, sleepers);
}

static bool could_use(const struct sched *sched, struct category *category, const struct node *node)
{
    if (category->needs_shared || category->candidates_epoch != sched->epoch)
        return true;
    EACH (struct instance, instance, &node->instances)
        if (instance->open && match_is_candidate(sched, category, instance))
            return true;
    return false;
}

void categories_wake(struct sched *sched, const struct node *node)
{
    for (struct category *category = LIST_FIRST(&sched->asleep), *next; category; category = next) {
        next = LIST_NEXT(category, sleepers);
        if (!node || could_use(sched, category, node)) {
            stop_sleeping(category);
            heap_update(&sched->awake, &category->awake);
        }
    }
}

void sched_job_init(struct sched *sched, struct sched_job *job, uint32_t id, const struct request *request)
{
    *job = (struct sched_job){ .category = category_get(sched, request), .id = id };
}

void sched_job_done(struct sched *sched, struct sched_job *job)
{
    sched_job_set_ready(sched, job, false);
    category_put(sched, TAKE(job->category));
}

void sched_job_set_ready(struct sched *sched, struct sched_job *job, bool ready)
{
    struct category *category = job->category;
    if (ready == (job->in_line.place != 0))
        return;
    cluster_refresh(sched);
    heap_remove(&sched->awake, &category->awake); /* its place depends on its first job */
    (ready ? heap_update : heap_remove)(&category->line, &job->in_line);
    category_set_active(sched, category, ready ? 1 : -1);
    if (category->asleep && category->line.nodes.count == 0)
        stop_sleeping(category);
    if (!category->asleep && category->line.nodes.count)
        heap_update(&sched->awake, &category->awake);
}

const struct request *sched_job_request(const struct sched_job *job)
{
    return &job->category->request;
}

struct rank sched_job_rank(struct sched *sched, const struct sched_job *job, UNUSED const struct allocation *allocation)
{
    const struct category *category = job->category;
    cluster_refresh(sched);
    categories_rank(sched);
    double span = sched->most_urgency.value - sched->least_urgency.value;
    return (struct rank){ .priority = category->priority,
                          .nposix = (category->request.priority + 1024) / 2048.0,
                          .nurgency = span > 0 ? (category->urgency - sched->least_urgency.value) / span : 0.5,
                          .ntickets = 0.5,
                          .urgency = category->urgency,
                          .resource_urgency = category->urgency };
}

uint32_t sched_job_slots(struct sched *sched, const struct sched_job *job)
{
    cluster_refresh(sched);
    return job->category->typical_slots;
}
