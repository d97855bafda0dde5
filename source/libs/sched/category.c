#include "sched/category.h"

#include "base/number.h"
#include "base/pattern.h"
#include "sched/holder.h"
#include "sched/line.h"
#include "sched/resource.h"
#include "sched/stock.h"
#include "sched/submitter.h"
#include "sched/tickets.h"
#include "sched/units.h"
#include "sched/want.h"

#define MOST_COMPILED_A_CALL 2000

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

static void compile_urgency(const struct sched *sched, struct category *category)
{
    double left = usec_to_seconds(category->request.deadline_usec) - floor(usec_to_seconds(sched->now_usec));
    category->resource_urgency = 0;
    for (uint32_t i = 0; i < category->hard.count; i++)
        category->resource_urgency += want_urgency(category, &category->hard.items[i]);
    category->deadline_urgency = category->request.deadline_usec ? sched->config->weight_deadline / MAX(1, left) : 0;
}

static uint64_t length_of(const struct sched *sched, double seconds)
{
    return isfinite(seconds) ? seconds_to_usec(seconds) + sched->offset_usec : NEVER;
}

static void compile_length(const struct sched *sched, struct category *category)
{
    double limit = INFINITY, expected = INFINITY, usual = sched->config->default_duration.value;
    category->hard_seconds = INFINITY;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++) {
        if (want->resource && want->resource->limit == LIMIT_RT && want->resource->hard)
            category->hard_seconds = MIN(category->hard_seconds, want->value.number);
        if (want->resource && want->resource->limit == LIMIT_RT)
            limit = MIN(limit, want->value.number);
        if (want->resource && want->resource->is_expected_time)
            expected = want->value.number;
    }
    category->has_run_time = isfinite(MIN(limit, expected));
    category->length_usec = length_of(sched, category->has_run_time ? MIN(limit, expected) : usual);
    category->longest_usec = MAX(category->length_usec, length_of(sched, isfinite(limit) ? limit : usual));
}

static void compile_wants(struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    const struct strv *lists[] = { &request->hard, &request->soft, &request->master_hard, &request->slave_hard };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        EACH (char, pair, lists[i])
            resource_use(sched, pair);
    wants_compile(sched, &request->hard, &category->hard);
    wants_compile(sched, &request->soft, &category->soft);
    for (uint32_t i = 0; i < sched->defaults.count; i++)
        if (!wants_find(&category->hard, sched->defaults.items[i].resource))
            wants_push(&category->hard, sched->defaults.items[i]);
    if ((category->has_scopes = request_has_scopes(request)))
        wants_add_scopes(sched, request, &category->hard);
    wants_separate_id_filters(&category->hard, &category->id_filters);
}

static void compile(struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    category->refreshes = sched->refreshes;
    compile_wants(sched, category);
    units_compile(sched, category);
    submitter_refresh(sched, category->submitter);
    category->holders[HOLDER_USER] = holder_get(sched, HOLDER_USER, text_or(request->owner.user, ""));
    category->holders[HOLDER_PROJECT] = holder_get(sched, HOLDER_PROJECT, request->project);
    category->holders[HOLDER_DEPARTMENT] = category->submitter->department;
    sched->has_override_tickets |= request->override_tickets > 0;

    vec_truncate(&category->pes, 0);
    if (request->pe)
        MAP_EACH (struct pe, pe, &sched->catalog->objects[KIND_PE])
            if (pattern_match(request->pe, pe->name))
                vec_push(&category->pes, pe);
    category->needs_shared = request->pe || request->together || request->reserve || request->reservation ||
                             category->submitter->quota_rules || sched->config->maxujobs;
    for (uint32_t i = 0; i < category->hard.count; i++) {
        const struct resource *resource = category->hard.items[i].resource;
        category->needs_shared |=
            resource && resource->centry->consumable && stock_at(&sched->global, resource)->fixed.text;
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
    sched->changes++;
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
    uint64_t end = sched->work + MOST_WORK_A_CALL;
    for (uint32_t left = MOST_COMPILED_A_CALL; left && sched->outdated && sched->work < end; left--) {
        struct category *category = sched->category_list.items[--sched->outdated];
        if (category)
            category_refresh(sched, category);
    }
}

static bool names_groups(const struct request *request)
{
    const struct strv *lists[] = { &request->hard_queues, &request->master_queues, &request->slave_queues };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        EACH (char, pattern, lists[i])
            if (strchr(pattern, '@') != strrchr(pattern, '@'))
                return true;
    return false;
}

struct category *category_get(struct sched *sched, const struct request *request)
{
    AUTO(buf_free) struct buf key = { 0 };
    object_pack(&request_type, request, &key);
    struct category *category = map_get_bytes(&sched->categories, key.data, key.size);
    if (!category) {
        struct error err;
        category = xcalloc(1, sizeof *category);
        if (object_unpack(&request_type, &category->request, key.data, key.size, &err) < 0)
            abort();     /* we read what we write */
        if (request->pe) /* an unreadable range stays empty, and never fits */
            ranges_parse(text_or(request->slot_range, ""), RANGE_SLOTS, &category->slot_range, &err);
        category->submitter = submitter_get(sched, request);
        buf_append(&category->key, key.data, key.size);
        map_put_bytes(&sched->categories, key.data, key.size, category);
        category->number = ++sched->categories_made;
        category->place = sched->category_list.count;
        vec_push(&sched->category_list, category);
        sched->deadlines += request->deadline_usec != 0;
        sched->reserving += request->reserve;
        sched->naming_groups += names_groups(request);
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
    sched->changes += category->explained;
    sched->deadlines -= category->request.deadline_usec != 0;
    sched->reserving -= category->request.reserve;
    sched->naming_groups -= names_groups(&category->request);
    request_clear(&category->request);
    buf_free(&category->key);
    submitter_put(sched, category->submitter);
    free(category->id_filters.items);
    layout_free(&category->binding.filter);
    ranges_free(&category->slot_range);
    vec_free(&category->pes);
    free(category->hard.items);
    free(category->soft.items);
    free(category->candidates);
    free(category->runs);
    free(category);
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
