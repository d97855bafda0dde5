/* Who holds what: making decisions, booking them, and giving them back. */
#include "sched/internal.h"

#include "base/clock.h"

#include <math.h>

struct sched *sched_new(const struct catalog *catalog, struct sched_hooks hooks)
{
    struct sched *sched = xmalloc(sizeof *sched);
    *sched = (struct sched){ .catalog = catalog, .hooks = hooks, .stale = true, .awake.before = category_before };
    return sched;
}

void sched_free(struct sched *sched)
{
    cluster_free(sched);
    heap_free(&sched->awake);
    free(sched);
}

void sched_invalidate(struct sched *sched)
{
    sched->stale = true;
}

void booking_add_share(struct sched *sched, const struct category *category, struct share share, bool is_master,
                       int sign, bool trial)
{
    struct level *levels[] = { &sched->global, &share.instance->node->level, &share.instance->level };
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++) {
        uint32_t consumable = want->resource ? want->resource->centry->consumable : CONSUMABLE_NO;
        if (consumable == CONSUMABLE_NO || !isfinite(want->value.number))
            continue;
        double amount = sign * want->value.number * (consumable == CONSUMABLE_PER_JOB ? is_master : share.slots);
        for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
            double *sum = &(trial ? levels[i]->trial : levels[i]->used)[want->resource->index];
            *sum += amount;
            if (*sum < want->value.number * 1e-9 && sign < 0) /* what rounding left behind */
                *sum = 0;
        }
    }
}

/* How much of a run's load has yet to show in its host's reports, as of the last tick. */
static double freshness(const struct sched *sched, const struct allocation *allocation)
{
    double decay = sched->config->load_adjustment_decay_time.value;
    double age = usec_to_seconds(sched->tick_usec) - usec_to_seconds(allocation->start_usec);
    return decay <= 0 || age >= decay ? 0 : age <= 0 ? 1 : 1 - age / decay;
}

static void book_resources(struct sched *sched, const struct allocation *allocation, int sign)
{
    for (uint32_t i = 0; i < allocation->count; i++) {
        struct node *node = allocation->shares[i].instance->node;
        booking_add_share(sched, allocation->category, allocation->shares[i], i == 0, sign, false);
        node->recent_slots += sign * freshness(sched, allocation) * allocation->shares[i].slots;
        if (node->recent_slots < 1e-9)
            node->recent_slots = 0;
    }
}

/* These counts go by name, and so outlast a refresh. */
static void book_slots(struct sched *sched, const struct allocation *allocation, int sign)
{
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        uint32_t change = (uint32_t)sign * share->slots;
        share->instance->level.slots_used += change;
        share->instance->node->level.slots_used += change;
        sched->global.slots_used += change;
    }
    if (allocation->pe)
        counter_add(&sched->pe_slots, allocation->pe, (int64_t)sign * allocation->slots);
    counter_add(&sched->user_runs, allocation->category->request.owner.user, sign);
    category_set_active(sched, allocation->category, sign);
}

static void book(struct sched *sched, struct allocation *allocation, uint64_t start_usec)
{
    allocation->start_usec = start_usec;
    allocation->category->references++;
    LIST_INSERT_HEAD(&sched->allocations, allocation, link);
    book_slots(sched, allocation, 1);
    if (sched->stale)
        return;
    book_resources(sched, allocation, 1);
    for (uint32_t i = 0; i < allocation->count; i++)
        cluster_update_node(sched, allocation->shares[i].instance->node);
}

static void refade(struct sched *sched)
{
    const struct allocation *allocation;
    EACH (struct node, node, &sched->nodes)
        node->recent_slots = 0;
    LIST_FOREACH (allocation, &sched->allocations, link)
        for (uint32_t i = 0; i < allocation->count; i++)
            allocation->shares[i].instance->node->recent_slots +=
                freshness(sched, allocation) * allocation->shares[i].slots;
    EACH (struct node, node, &sched->nodes)
        if (cluster_update_node(sched, node))
            categories_wake(sched, node);
}

void booking_redo_all(struct sched *sched)
{
    const struct allocation *allocation;
    LIST_FOREACH (allocation, &sched->allocations, link)
        book_resources(sched, allocation, 1);
    refade(sched);
}

void sched_tick(struct sched *sched, uint64_t now_usec)
{
    cluster_refresh(sched);
    sched->tick_usec = now_usec;
    refade(sched);
    MAP_EACH (struct category, category, &sched->categories)
        if (category->request.deadline_usec)
            category_compile(sched, category);
}

struct allocation *sched_next(struct sched *sched, uint64_t now_usec, struct sched_job **ret_job)
{
    if (!heap_first(&sched->awake) && LIST_EMPTY(&sched->asleep))
        return NULL;
    cluster_refresh(sched);
    categories_rank(sched);
    for (struct heap_node *first; sched->open.count && (first = heap_first(&sched->awake));) {
        struct category *category = CONTAINER_OF(first, struct category, awake);
        struct allocation *allocation = place(sched, category, VIEW_NOW, NULL);
        if (allocation) {
            book(sched, allocation, now_usec);
            *ret_job = CONTAINER_OF(heap_first(&category->line), struct sched_job, in_line);
            return allocation;
        }
        category_sleep(sched, category);
    }
    return NULL;
}

struct allocation *sched_restore(struct sched *sched, const struct sched_job *job, const char *pe,
                                 const struct vec *grants, uint64_t start_usec)
{
    cluster_refresh(sched);
    struct allocation *allocation = allocation_of_grants(sched, job->category, pe, grants);
    book(sched, allocation, start_usec);
    return allocation;
}

void sched_release(struct sched *sched, struct allocation *allocation)
{
    bool orphan_emptied = false;
    cluster_refresh(sched);
    LIST_REMOVE(allocation, link);
    book_resources(sched, allocation, -1);
    book_slots(sched, allocation, -1);
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        cluster_update_node(sched, share->instance->node);
        categories_wake(sched, share->instance->node);
        orphan_emptied |= (share->instance->state & INSTANCE_ORPHANED) && share->instance->level.slots_used == 0;
    }
    category_put(sched, allocation->category);
    allocation_free(allocation);
    sched->stale = orphan_emptied;
}

bool sched_would_fit(struct sched *sched, const struct request *request, enum sched_view view, struct strv *why)
{
    struct category *category = category_get(sched, request);
    struct allocation *allocation = place(sched, category, view, why);
    bool fits = allocation != NULL;
    if (fits && why)
        strv_free(why);
    allocation_free(allocation);
    category_put(sched, category);
    return fits;
}
