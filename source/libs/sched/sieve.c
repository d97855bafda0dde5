#include "sched/sieve.h"

#include "sched/match.h"

#include <float.h>

#define MOST_SETS 20000

/* Where a request is met if it is small enough, or large enough, each instance has a bound. Requests that lie between
 * the same two bounds are met by the same instances. Numbers are in the form of place_of(). */
struct ladder {
    uint64_t *bounds;           /* by instance: the first that it does not meet */
    uint64_t *rungs;            /* the same, sorted */
    struct instance_set **sets; /* by the number of rungs that a request has reached */
    uint32_t count;
};

struct want_key {
    uint32_t kind, resource, view, requested;
};

void sieve_clear(struct sieve *sieve)
{
    MAP_EACH (struct instance_set, set, &sieve->sets)
        free(set);
    MAP_EACH (struct ladder, ladder, &sieve->ladders) {
        for (uint32_t i = 0; i <= ladder->count; i++)
            free(ladder->sets[i]);
        free(ladder->sets);
        free(ladder->bounds);
        free(ladder->rungs);
        free(ladder);
    }
    map_free(&sieve->sets);
    map_free(&sieve->ladders);
    for (size_t i = 0; i < ARRAY_SIZE(sieve->slots); i++)
        free(TAKE(sieve->slots[i]));
}

bool sieve_sync(struct sieve *sieve)
{
    const struct sched *sched = sieve->sched;
    uint64_t version = sched->epoch + sched->refreshes + sched->access_epoch;
    if (version == sieve->version && map_count(&sieve->sets) < MOST_SETS)
        return false;
    sieve_clear(sieve);
    sieve->version = version;
    return true;
}

typedef bool instance_test(const struct sched *sched, const struct instance *instance, const void *subject);

static const struct instance_set *recall(struct sieve *sieve, const struct buf *key, instance_test *passes,
                                         const void *subject)
{
    struct instance_set *set = map_get_bytes(&sieve->sets, key->data, key->size);
    if (set)
        return set;
    map_put_bytes(&sieve->sets, key->data, key->size, set = set_new(sieve->sched));
    EACH (struct instance, instance, &sieve->sched->instances)
        set_put(set, instance->index, passes(sieve->sched, instance, subject));
    return set;
}

static bool admits(const struct sched *sched, const struct instance *instance, const void *category)
{
    struct obstacle obstacle;
    return match_static(sched, category, instance, &obstacle);
}

const struct instance_set *sieve_admitting(struct sieve *sieve, const struct category *category)
{
    const struct request *request = &category->request;
    const char *names[] = { text_or(request->pe, ""), text_or(request->checkpoint, "") };
    AUTO(buf_free) struct buf key = { 0 };
    buf_append(&key, (uint8_t[]){ 'a', request->immediate, category->has_scopes }, 3);
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        buf_append(&key, names[i], strlen(names[i]) + 1);
    EACH (struct resource, resource, &sieve->sched->forced)
        buf_putc(&key, pairs_get(&request->hard, resource->centry->name) ? 'y' : 'n');
    buf_append(&key, category->submitter->key.data, category->submitter->key.size);
    struct category bare = *category;
    bare.hard.count = 0;
    bare.request.hard_queues = bare.request.master_queues = bare.request.avoided_hosts = (struct strv){ 0 };
    return recall(sieve, &key, admits, &bare);
}

static bool is_named(const struct sched *sched, const struct instance *instance, const void *pattern)
{
    return instance_matches(instance, sched->catalog, pattern);
}

const struct instance_set *sieve_named(struct sieve *sieve, const char *pattern)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_putc(&key, 'n');
    buf_puts(&key, pattern);
    return recall(sieve, &key, is_named, pattern);
}

static bool is_in_states(UNUSED const struct sched *sched, const struct instance *instance, const void *subject)
{
    const uint32_t *test = subject;
    return (((instance->state | (instance->overloaded ? INSTANCE_ALARM : 0)) & test[1]) != 0) == test[2];
}

const struct instance_set *sieve_in_states(struct sieve *sieve, uint32_t states, bool has_one)
{
    uint32_t test[] = { 's', states, has_one };
    return recall(sieve, &(struct buf){ .data = (char *)test, .size = sizeof test }, is_in_states, test);
}

struct trial {
    struct want want;
    enum sched_view view;
};

static uint32_t slots_for(const struct sched *sched, const struct instance *instance, const struct trial *trial)
{
    struct outlook outlook = outlook_at_present(sched, trial->view);
    struct offer offer;
    outlook.unreserved = true;
    return match_want(sched, &(struct site){ instance->node, instance, &outlook }, &trial->want, &offer);
}

static bool grants(const struct sched *sched, const struct instance *instance, const void *trial)
{
    return slots_for(sched, instance, trial) > 0;
}

union number {
    double value;
    uint64_t bits; /* positive numbers are in the order of these */
};

static bool is_reversed(const struct want *want)
{
    return want->resource->centry->relation == RELATION_GE || want->resource->centry->relation == RELATION_GT;
}

static uint64_t last_place(void)
{
    return (union number){ DBL_MAX }.bits;
}

/* Numbers the finite positive requests from 1, the easiest first. */
static uint64_t place_of(const struct want *want)
{
    uint64_t bits = (union number){ want->value.number }.bits;
    return is_reversed(want) ? last_place() + 1 - bits : bits;
}

static bool grants_at(const struct sched *sched, const struct instance *instance, struct trial trial, uint64_t place)
{
    trial.want.value.number =
        (union number){ .bits = is_reversed(&trial.want) ? last_place() + 1 - place : place }.value;
    return grants(sched, instance, &trial);
}

/* Hosts are alike, so the bound of the last one is tried first. */
static uint64_t find_bound(const struct sched *sched, const struct instance *instance, struct trial trial,
                           uint64_t guess)
{
    uint64_t met = 0, unmet = last_place() + 1;
    const uint64_t first[] = { guess, guess - 1 };
    for (size_t i = 0; unmet - met > 1; i++) {
        uint64_t place =
            i < ARRAY_SIZE(first) && first[i] > met && first[i] < unmet ? first[i] : met + (unmet - met) / 2;
        if (i == 0 && guess == unmet)
            place = guess - 1;
        *(grants_at(sched, instance, trial, place) ? &met : &unmet) = place;
    }
    return unmet;
}

static int compare_places(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static struct ladder *ladder_new(const struct sched *sched, struct trial trial)
{
    uint32_t count = sched->instances.count;
    uint64_t bound = last_place() + 1;
    struct ladder *ladder = xmalloc(sizeof *ladder);
    *ladder = (struct ladder){ xcalloc(count + 1, sizeof bound), xcalloc(count + 1, sizeof bound),
                               xcalloc(count + 1, sizeof(void *)), count };
    EACH (struct instance, instance, &sched->instances)
        ladder->bounds[instance->index] = ladder->rungs[instance->index] = bound =
            find_bound(sched, instance, trial, bound);
    qsort(ladder->rungs, count, sizeof bound, compare_places);
    return ladder;
}

static const struct instance_set *ladder_set(const struct sched *sched, struct ladder *ladder, uint64_t place)
{
    uint32_t low = 0, high = ladder->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ladder->rungs[middle] <= place)
            low = middle + 1;
        else
            high = middle;
    }
    if (!ladder->sets[low]) {
        ladder->sets[low] = set_new(sched);
        for (uint32_t i = 0; i < ladder->count; i++)
            set_put(ladder->sets[low], i, place < ladder->bounds[i]);
    }
    return ladder->sets[low];
}

const struct instance_set *sieve_granting(struct sieve *sieve, const struct want *want, enum sched_view view)
{
    const struct centry *centry = want->resource ? want->resource->centry : NULL;
    struct want_key head = { 'w', centry ? want->resource->index : UNLIMITED, view, want->requested };
    struct trial trial = { *want, view };
    if (centry && centry_is_numeric(centry) && centry->relation > RELATION_NE && centry->relation != RELATION_EXCL &&
        want->value.number > 0 && isfinite(want->value.number)) {
        struct ladder *ladder = map_get_bytes(&sieve->ladders, &head, sizeof head);
        if (!ladder)
            map_put_bytes(&sieve->ladders, &head, sizeof head, ladder = ladder_new(sieve->sched, trial));
        return ladder_set(sieve->sched, ladder, place_of(want));
    }
    AUTO(buf_free) struct buf key = { 0 };
    buf_append(&key, &head, sizeof head);
    buf_puts(&key, centry ? text_or(want->value.text, "") : "");
    return recall(sieve, &key, grants, &trial);
}

bool sieve_has_slots(struct sieve *sieve, const struct instance_set *set, uint64_t slots, enum sched_view view)
{
    const struct sched *sched = sieve->sched;
    uint64_t sum = 0;
    if (!sieve->slots[view]) {
        struct trial trial = { { sched->slots, { "1", 1 } }, view };
        sieve->slots[view] = xcalloc(sched->instances.count + 1, sizeof(uint32_t));
        EACH (struct instance, instance, &sched->instances)
            sieve->slots[view][instance->index] = slots_for(sched, instance, &trial);
    }
    MEMBERS_EACH (index, set)
        if ((sum += sieve->slots[view][index]) >= slots)
            return true;
    return false;
}
