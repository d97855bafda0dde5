/* Categories of equal requests: what they want, which comes first, and which are worth trying. */
#include "sched/internal.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"

#define MOST_STIRRED_TO_TEST 64
#define MOST_COMPILED_A_CALL 2000

static void wants_push(struct wants *wants, struct want want)
{
    if (wants->count == wants->room)
        wants->items = xreallocarray(wants->items, ++wants->room, sizeof want);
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

void wants_compile_defaults(const struct sched *sched, struct wants *wants)
{
    wants->count = 0;
    for (const struct resource *resource = sched->resources; resource < sched->resources + sched->resource_count;
         resource++) {
        const struct centry *centry = resource->centry;
        struct want want = { resource, { streq(centry->name, "slots") ? "1" : centry->default_request, 0 }, false };
        if (!centry->consumable)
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

double want_urgency(const struct category *category, const struct want *want)
{
    const struct centry *centry = want->resource ? want->resource->centry : NULL;
    double weight = centry && (want->requested || streq(centry->name, "slots")) ? want->resource->urgency : 0;
    if (!centry || weight == 0 || !isfinite(want->value.number))
        return 0;
    return centry_is_numeric(centry) ? weight * want->value.number * category->typical_slots : weight;
}

static void compile_urgency(const struct sched *sched, struct category *category)
{
    double left = usec_to_seconds(category->request.deadline_usec) - floor(usec_to_seconds(sched->now_usec));
    category->resource_urgency = 0;
    for (uint32_t i = 0; i < category->hard.count; i++)
        category->resource_urgency += want_urgency(category, &category->hard.items[i]);
    category->deadline_urgency = category->request.deadline_usec ? sched->config->weight_deadline / MAX(1, left) : 0;
}

static void compile_length(const struct sched *sched, struct category *category)
{
    double seconds = INFINITY;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++)
        if (want->resource && want->resource->limit == LIMIT_RT)
            seconds = MIN(seconds, want->value.number);
    category->has_run_time = isfinite(seconds);
    seconds = category->has_run_time ? seconds : sched->config->default_duration.value;
    category->length_usec = isfinite(seconds) ? seconds_to_usec(seconds) + sched->offset_usec : NEVER;
}

void wants_separate_id_filters(struct wants *hard, struct wants *filters)
{
    filters->count = 0;
    for (uint32_t i = hard->count; i-- > 0;) {
        const struct resource *map = hard->items[i].resource ? hard->items[i].resource->property_of : NULL;
        if (map && is_wanted(hard, map)) {
            wants_push(filters, hard->items[i]);
            memmove(&hard->items[i], &hard->items[i + 1], (--hard->count - i) * sizeof *hard->items);
        }
    }
}

static void compile(struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    category->refreshes = sched->refreshes;
    wants_compile(sched, &request->hard, &category->hard);
    wants_compile(sched, &request->soft, &category->soft);
    for (uint32_t i = 0; i < sched->defaults.count; i++)
        if (!is_wanted(&category->hard, sched->defaults.items[i].resource))
            wants_push(&category->hard, sched->defaults.items[i]);
    wants_separate_id_filters(&category->hard, &category->id_filters);
    quotas_compile(sched, category);
    category->holders[HOLDER_USER] = holder_get(sched, HOLDER_USER, text_or(request->owner.user, ""));
    category->holders[HOLDER_PROJECT] = holder_get(sched, HOLDER_PROJECT, request->project);
    category->holders[HOLDER_DEPARTMENT] =
        holder_get(sched, HOLDER_DEPARTMENT, catalog_department(sched->catalog, &request->owner));
    sched->has_override_tickets |= request->override_tickets > 0;

    vec_truncate(&category->pes, 0);
    MAP_EACH (struct pe, pe, &sched->catalog->objects[KIND_PE])
        if (request->pe && pattern_match(request->pe, pe->name))
            vec_push(&category->pes, pe);
    category->needs_shared = request->pe || request->reserve || request->reservation || category->quota_rules.count ||
                             sched->config->maxujobs;
    for (uint32_t i = 0; i < category->hard.count; i++) {
        const struct resource *resource = category->hard.items[i].resource;
        category->needs_shared |= resource && resource->centry->consumable && sched->global.fixed[resource->index].text;
    }
    category->typical_slots = typical_slots(category);
    compile_urgency(sched, category);
    compile_length(sched, category);
}

static void recompile(struct sched *sched, struct category *category)
{
    double urgency = category->resource_urgency + category->deadline_urgency;
    const struct holder *department = category->holders[HOLDER_DEPARTMENT];
    compile(sched, category);
    sched->ranks_stale |= urgency != category->resource_urgency + category->deadline_urgency ||
                          department != category->holders[HOLDER_DEPARTMENT];
}

void category_refresh(struct sched *sched, struct category *category)
{
    if (category->refreshes != sched->refreshes)
        recompile(sched, category);
}

/* From the end, since categories_tick() moves them towards the front. */
void categories_catch_up(struct sched *sched)
{
    sched->outdated = MIN(sched->outdated, sched->category_list.count);
    for (uint32_t left = MOST_COMPILED_A_CALL; left && sched->outdated; left--) {
        struct category *category = sched->category_list.items[--sched->outdated];
        if (category)
            category_refresh(sched, category);
    }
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
        TAILQ_INIT(&category->line);
        buf_append(&category->key, key.data, key.size);
        map_put_bytes(&sched->categories, key.data, key.size, category);
        category->place = sched->category_list.count;
        vec_push(&sched->category_list, category);
        sched->deadlines += request->deadline_usec != 0;
        if (tickets_are_in_force(sched))
            tickets_make_room(sched, map_count(&sched->categories));
        compile(sched, category);
    }
    category_refresh(sched, category);
    category->references++;
    return category;
}

void category_put(struct sched *sched, struct category *category)
{
    if (--category->references)
        return;
    map_remove_bytes(&sched->categories, category->key.data, category->key.size);
    sched->category_list.items[category->place] = NULL;
    sched->deadlines -= category->request.deadline_usec != 0;
    request_clear(&category->request);
    buf_free(&category->key);
    vec_free(&category->quota_rules);
    free(category->id_filters.items);
    ranges_free(&category->slot_range);
    vec_free(&category->pes);
    free(category->hard.items);
    free(category->soft.items);
    free(category->candidates);
    free(category);
}

struct category *category_next(const struct sched *sched, uint32_t *place)
{
    enum { AHEAD = 8, CACHE_LINE = 64 };
    struct category *const *list = (struct category *const *)sched->category_list.items;
    for (uint32_t count = sched->category_list.count; *place < count;) {
        uint32_t at = (*place)++;
        for (size_t offset = 0; at + 2 * AHEAD < count && list[at + 2 * AHEAD] && offset < sizeof **list;
             offset += CACHE_LINE)
            __builtin_prefetch((const char *)list[at + 2 * AHEAD] + offset);
        if (at + AHEAD < count && list[at + AHEAD])
            __builtin_prefetch(TAILQ_FIRST(&list[at + AHEAD]->line));
        if (list[at])
            return list[at];
    }
    return NULL;
}

void categories_tick(struct sched *sched)
{
    uint32_t kept = 0;
    if (!sched->deadlines &&
        sched->category_list.count - map_count(&sched->categories) <= map_count(&sched->categories))
        return;
    CATEGORIES_EACH (category, sched) {
        category->place = kept;
        sched->category_list.items[kept++] = category;
        if (category->request.deadline_usec)
            recompile(sched, category);
    }
    vec_truncate(&sched->category_list, kept);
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

void categories_stir(struct sched *sched, struct node *node)
{
    if (!node) {
        sched->all_stirred = true;
    } else if (!node->stirred) {
        node->stirred = true;
        vec_push(&sched->stirred, node);
    }
}

static bool could_use_stirred(const struct sched *sched, struct category *category)
{
    if (sched->all_stirred || category->needs_shared || sched->stirred.count > MOST_STIRRED_TO_TEST)
        return true;
    EACH (struct node, node, &sched->stirred)
        EACH (struct instance, instance, &node->instances)
            if (instance->open && match_is_candidate(sched, category, instance))
                return true;
    return false;
}

void categories_wake(struct sched *sched)
{
    if (!sched->all_stirred && sched->stirred.count == 0)
        return;
    for (struct category *category = LIST_FIRST(&sched->asleep), *next; category; category = next) {
        next = LIST_NEXT(category, sleepers);
        if (could_use_stirred(sched, category)) {
            stop_sleeping(category);
            heap_update(&sched->awake, &category->awake);
        }
    }
    categories_calm(sched);
}

void categories_calm(struct sched *sched)
{
    EACH (struct node, node, &sched->stirred)
        node->stirred = false;
    vec_truncate(&sched->stirred, 0);
    sched->all_stirred = false;
}

void sched_job_init(struct sched *sched, struct sched_job *job, uint32_t id, const struct request *request)
{
    *job = (struct sched_job){ .category = category_get(sched, request), .since_usec = job->since_usec, .id = id };
}

void sched_job_done(struct sched *sched, struct sched_job *job)
{
    sched_job_set_ready(sched, job, false);
    category_put(sched, TAKE(job->category));
}

/* A job that comes back belongs near one of the ends, so the search comes from both. */
static void join_line(struct category *category, struct sched_job *job)
{
    struct sched_job *early = TAILQ_FIRST(&category->line), *late = TAILQ_LAST(&category->line, line);
    while (early && !job_before(job, early) && job_before(job, late)) {
        early = TAILQ_NEXT(early, in_line);
        late = TAILQ_PREV(late, line, in_line);
    }
    if (!early)
        TAILQ_INSERT_TAIL(&category->line, job, in_line);
    else if (job_before(job, early))
        TAILQ_INSERT_BEFORE(early, job, in_line);
    else
        TAILQ_INSERT_AFTER(&category->line, late, job, in_line);
}

static void leave_line(struct sched *sched, struct sched_job *job)
{
    TAILQ_REMOVE(&job->category->line, job, in_line);
    claims_drop(sched, job, true);
    if (job->entry < sched->entry_count && sched->entries[job->entry].job == job)
        sched->entries[job->entry].job = NULL;
    sched->ranking.due |= sched->last_started != job;
    sched->last_started = NULL;
}

void sched_job_set_ready(struct sched *sched, struct sched_job *job, bool ready)
{
    struct category *category = job->category;
    if (ready == job->ready)
        return;
    cluster_refresh(sched);
    heap_remove(&sched->awake, &category->awake); /* its place depends on its first job */
    if (ready)
        join_line(category, job);
    else
        leave_line(sched, job);
    job->ready = ready;
    category->waiting += ready ? 1 : -1U;
    sched->waiting += ready ? 1 : -1U;
    sched->ranking.due |= ready;
    category_set_active(sched, category, ready ? 1 : -1);
    /* A new job may be owed a reservation, or rank ahead of one that held the others back. */
    if (category->asleep &&
        (category->waiting == 0 || (ready && sched->config->max_reservation &&
                                    (category->request.reserve || job == TAILQ_FIRST(&category->line)))))
        stop_sleeping(category);
    if (category->waiting)
        category->priority = rank_of(sched, TAILQ_FIRST(&category->line), NULL).priority;
    if (!category->asleep && category->waiting)
        heap_update(&sched->awake, &category->awake);
}

const struct request *sched_job_request(const struct sched_job *job)
{
    return &job->category->request;
}

const char *sched_job_department(struct sched *sched, const struct sched_job *job)
{
    cluster_refresh(sched);
    category_refresh(sched, job->category);
    return job->category->holders[HOLDER_DEPARTMENT]->name;
}

uint32_t sched_job_slots(struct sched *sched, const struct sched_job *job)
{
    cluster_refresh(sched);
    category_refresh(sched, job->category);
    return job->category->typical_slots;
}
