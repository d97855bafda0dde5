#include "sched/victims.h"

#include "sched/booking.h"
#include "sched/outlook.h"
#include "sched/place.h"
#include "sched/together.h"
#include "sched/want.h"

/* Once there is a choice, a better one is looked for with this much work. */
#define MOST_WORK_TO_IMPROVE 60000

struct candidate {
    struct victim victim;
    uint64_t start_usec; /* of its run; here, for a quicker sort */
    uint32_t job;
    double size; /* how much of the job's request it has: up to 1 for each resource */
};

/* The lists are of struct candidate. */
struct search {
    struct sched *sched;
    struct category *category;
    struct outlook outlook;
    struct vec best;
    bool has_best;
    uint64_t most_work;
};

static void set_among(struct search *search, const struct vec *among)
{
    EACH (struct instance, instance, search->outlook.among ? search->outlook.among : &(struct vec){ 0 })
        instance->is_tried = false;
    search->outlook.among = among;
    EACH (struct instance, instance, among ? among : &(struct vec){ 0 })
        instance->is_tried = true;
}

static bool fits(struct search *search)
{
    return place_is_possible(search->sched, search->category, search->outlook);
}

static void set_yield(struct search *search, const struct candidate *candidate, bool yields)
{
    /* What an earlier job has taken from it is gone, whatever the bookings say. */
    candidate->victim.allocation->yields_load = !candidate->victim.costs_nothing;
    booking_set_yield(search->sched, candidate->victim.allocation, yields ? candidate->victim.how : 0);
}

static void set_yields(struct search *search, const struct vec *candidates, bool yield)
{
    EACH (struct candidate, candidate, candidates)
        set_yield(search, candidate, yield);
}

static struct candidate candidate_of(const struct victim *victim)
{
    return (struct candidate){ *victim, victim->allocation->start_usec, victim->allocation->job->id };
}

/* Of runs that began at one moment, the later job is the younger. */
static int compare_ages(const struct candidate *a, const struct candidate *b)
{
    return a->start_usec != b->start_usec ? (a->start_usec < b->start_usec ? 1 : -1)
                                          : (a->job < b->job) - (a->job > b->job);
}

static int youngest_first(const void *a, const void *b)
{
    const struct candidate *x = *(struct candidate *const *)a, *y = *(struct candidate *const *)b;
    int order = x->victim.costs_nothing != y->victim.costs_nothing ? y->victim.costs_nothing - x->victim.costs_nothing
                                                                   : compare_ages(x, y);
    return order ? order : (x < y) - (x > y);
}

static int largest_first(const void *a, const void *b)
{
    const struct candidate *x = *(struct candidate *const *)a, *y = *(struct candidate *const *)b;
    bool by_size = !x->victim.costs_nothing && !y->victim.costs_nothing && x->size != y->size;
    return by_size ? (x->size < y->size ? 1 : -1) : youngest_first(a, b);
}

struct harm {
    uint32_t count;
    struct candidate oldest;
};

static void harm_add(struct harm *harm, const struct victim *victim)
{
    struct candidate one = candidate_of(victim);
    if (!victim->costs_nothing && (harm->count++ == 0 || compare_ages(&one, &harm->oldest) > 0))
        harm->oldest = one;
}

static bool is_less(struct harm one, struct harm other)
{
    return one.count != other.count ? one.count < other.count : compare_ages(&one.oldest, &other.oldest) < 0;
}

static struct harm harm_of(const struct vec *candidates)
{
    struct harm harm = { 0 };
    EACH (struct candidate, candidate, candidates)
        harm_add(&harm, &candidate->victim);
    return harm;
}

bool victims_are_fewer(const struct buf *one, const struct buf *other)
{
    struct harm harms[2] = { 0 };
    ITEMS_EACH (struct victim, victim, one)
        harm_add(&harms[0], victim);
    ITEMS_EACH (struct victim, victim, other)
        harm_add(&harms[1], victim);
    return is_less(harms[0], harms[1]);
}

static void yield_first(struct search *search, const struct vec *order, uint32_t *yielding, uint32_t count)
{
    while (*yielding < count)
        set_yield(search, order->items[(*yielding)++], true);
    while (*yielding > count)
        set_yield(search, order->items[--*yielding], false);
}

/* Has the first `count` of the order yield, where the first *yielding do. */
static bool fits_with_first(struct search *search, const struct vec *order, uint32_t *yielding, uint32_t count)
{
    yield_first(search, order, yielding, count);
    return fits(search);
}

/* The last of the shortest beginning that is enough cannot be spared. So each round finds one victim, by doubling and
 * halving, and only those before it are left for the next. Returns false if all are not enough. */
static bool take_in_order(struct search *search, const struct vec *order, struct vec *taken)
{
    uint32_t yielding = 0, low = 0, high = 0;
    for (; !fits_with_first(search, order, &yielding, high); high = MIN(order->count, 2 * high + 1)) {
        low = high + 1;
        if (high == order->count)
            break;
    }
    bool is_enough = low <= high;
    while (is_enough) {
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (fits_with_first(search, order, &yielding, middle))
                high = middle;
            else
                low = middle + 1;
        }
        if (high == 0)
            break;
        yield_first(search, order, &yielding, high);
        vec_push(taken, order->items[yielding = --high]);
        /* Often the one before it is needed too. */
        low = high && !fits_with_first(search, order, &yielding, high - 1) ? high : 0;
    }
    yield_first(search, order, &yielding, 0);
    set_yields(search, taken, false);
    return is_enough;
}

static bool try_order(struct search *search, struct vec *candidates, int (*order)(const void *, const void *))
{
    AUTO(vec_free) struct vec taken = { 0 };
    vec_sort(candidates, order);
    search->sched->work += candidates->count;
    if (!take_in_order(search, candidates, &taken))
        return false;
    if (!search->has_best || is_less(harm_of(&taken), harm_of(&search->best))) {
        vec_free(&search->best);
        search->best = taken;
        taken = (struct vec){ 0 };
    }
    return search->has_best = true;
}

static bool may_improve(const struct search *search)
{
    return search->sched->work < search->most_work;
}

static double size_of(const struct category *category, const struct victim *victim)
{
    const struct allocation *run = victim->allocation;
    double size = 0;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++) {
        double held = 0, asked = want_amount(want, &(struct share){ NULL, category->typical_slots, true, true });
        for (uint32_t i = 0; asked > 0 && resource_is_freed(want->resource, victim->how) && i < run->count; i++)
            held += wants_amount(&run->category->hard, want->resource, &run->shares[i]);
        size += held > 0 ? MIN(1, held / asked) : 0;
    }
    return size;
}

static bool is_listed(const struct vec *list, const void *item)
{
    EACH (void, other, list)
        if (other == item)
            return true;
    return false;
}

/* One host may need fewer than the youngest or the largest of all do. The best so far stay on offer, for what they hold
 * of the whole cluster. */
static void try_each_host(struct search *search, const struct vec *among, const struct vec *candidates)
{
    AUTO(map_free) struct map by_run = { 0 }, seen = { 0 };
    AUTO(vec_free) struct vec instances = { 0 };
    EACH (struct candidate, candidate, candidates)
        map_put_bytes(&by_run, &candidate->victim.allocation, sizeof(void *), candidate);
    EACH (struct instance, instance, among) {
        if (harm_of(&search->best).count <= 1 || !may_improve(search))
            break;
        if (map_put(&seen, instance->node->name, instance))
            continue;
        AUTO(vec_free) struct vec own = { 0 };
        EACH (struct allocation, run, &instance->node->allocations) {
            struct candidate *candidate = map_get_bytes(&by_run, &run, sizeof(void *));
            if (candidate && !is_listed(&search->best, candidate))
                vec_push(&own, candidate);
        }
        EACH (struct candidate, candidate, &search->best)
            vec_push(&own, candidate);
        vec_truncate(&instances, 0);
        EACH (struct instance, neighbour, &instance->node->instances)
            if (neighbour->is_tried)
                vec_push(&instances, neighbour);
        search->outlook.among = &instances;
        if (try_order(search, &own, youngest_first))
            try_order(search, &own, largest_first);
        search->outlook.among = among;
    }
}

/* A younger run may do as well as one that was taken for its size. */
static void try_younger(struct search *search, struct vec *candidates)
{
    vec_sort(candidates, youngest_first);
    vec_sort(&search->best, youngest_first);
    set_yields(search, &search->best, true);
    bool has_swapped = false;
    for (uint32_t i = search->best.count; i-- > 0 && may_improve(search);) {
        set_yield(search, search->best.items[i], false);
        EACH (struct candidate, other, candidates) {
            if (other == search->best.items[i] || !may_improve(search))
                break;
            if (other->victim.allocation->yields)
                continue;
            set_yield(search, other, true);
            if (fits(search)) {
                search->best.items[i] = other;
                has_swapped = true;
                break;
            }
            set_yield(search, other, false);
        }
        set_yield(search, search->best.items[i], true);
    }
    set_yields(search, &search->best, false);
    if (!has_swapped)
        return;
    /* Now one of the others may not be needed. */
    AUTO(vec_free) struct vec kept = search->best;
    search->best = (struct vec){ 0 };
    search->has_best = false;
    try_order(search, &kept, youngest_first);
}

static bool find_best(struct search *search, const struct vec *among, struct vec *candidates)
{
    if (!try_order(search, candidates, youngest_first))
        return false;
    if (harm_of(&search->best).count <= 1)
        return true;
    bool sizes_differ = false;
    EACH (struct candidate, candidate, candidates) {
        candidate->size = size_of(search->category, &candidate->victim);
        sizes_differ |= candidate->size != ((struct candidate *)candidates->items[0])->size;
    }
    if (sizes_differ)
        try_order(search, candidates, largest_first);
    search->most_work = search->sched->work + MOST_WORK_TO_IMPROVE;
    try_each_host(search, among, candidates);
    search->most_work = search->sched->work + MOST_WORK_TO_IMPROVE / 4;
    if (sizes_differ)
        try_younger(search, candidates);
    return search->has_best;
}

struct allocation *victims_choose(struct sched *sched, const struct sched_job *job, const struct vec *among,
                                  const struct buf *candidates, struct buf *chosen)
{
    struct search search = { sched, job->category, outlook_of(sched, job->category, job, VIEW_NOW) };
    AUTO(freep) struct candidate *all = xcalloc(candidates->size / sizeof(struct victim) + 1, sizeof *all);
    AUTO(vec_free) struct vec list = { 0 };
    struct allocation *allocation = NULL;
    ITEMS_EACH (struct victim, victim, candidates) {
        all[list.count] = candidate_of(victim);
        vec_push(&list, &all[list.count]);
    }
    set_among(&search, among);
    if (find_best(&search, among, &list)) {
        set_yields(&search, &search.best, true);
        if ((allocation = place(sched, job->category, search.outlook)))
            allocation_choose(sched, allocation);
        set_yields(&search, &search.best, false);
    }
    set_among(&search, NULL);
    buf_free(chosen);
    EACH (struct candidate, candidate, &search.best)
        buf_append(chosen, &candidate->victim, sizeof candidate->victim);
    vec_free(&search.best);
    return allocation;
}
