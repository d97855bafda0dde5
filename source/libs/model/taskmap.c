#include "model/taskmap.h"

#define REMOVED UINT32_MAX

/* Collects spans in ascending order, and merges neighbours of equal state. */
struct builder {
    struct task_span *spans;
    uint32_t count, capacity, step;
};

static void build(struct builder *builder, uint32_t first, uint32_t last, uint32_t state)
{
    struct task_span *previous = builder->count ? &builder->spans[builder->count - 1] : NULL;
    if (state == REMOVED)
        return;
    if (previous && previous->state == state && previous->last + builder->step >= first) {
        previous->last = MAX(previous->last, last);
        return;
    }
    if (builder->count == builder->capacity) {
        builder->capacity = builder->capacity ? 2 * builder->capacity : 1;
        builder->spans = xreallocarray(builder->spans, builder->capacity, sizeof *builder->spans);
    }
    builder->spans[builder->count++] = (struct task_span){ first, last, state };
}

static void finish(struct builder *builder, struct taskmap *map)
{
    free(map->spans);
    *map = (struct taskmap){ builder->spans, builder->count, builder->step };
}

static int compare_firsts(const void *a, const void *b)
{
    uint32_t x = ((const struct range *)a)->first, y = ((const struct range *)b)->first;
    return (x > y) - (x < y);
}

void taskmap_init(struct taskmap *map, const struct ranges *ranges, uint32_t state)
{
    struct builder builder = { .step = ranges_hull(ranges).step };
    AUTO(ranges_free) struct ranges pieces = { 0 };
    for (uint32_t i = 0; i < ranges->count; i++) {
        struct range range = ranges->items[i];
        if (range.step == builder.step)
            ranges_push(&pieces,
                        (struct range){ range.first, range.first + (range_size(range) - 1) * range.step, range.step });
        else
            for (uint32_t task = range.first; task <= range.last; task += range.step)
                ranges_push(&pieces, one_task(task));
    }
    if (pieces.count)
        qsort(pieces.items, pieces.count, sizeof *pieces.items, compare_firsts);
    for (uint32_t i = 0; i < pieces.count; i++)
        build(&builder, pieces.items[i].first, pieces.items[i].last, state);
    map->spans = NULL;
    finish(&builder, map);
}

void taskmap_free(struct taskmap *map)
{
    free(map->spans);
    *map = (struct taskmap){ 0 };
}

/* The index of the first span that ends at or after the task. */
static uint32_t lower_bound(const struct taskmap *map, uint32_t task)
{
    uint32_t low = 0, high = map->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->spans[middle].last < task)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct task_span *taskmap_find(const struct taskmap *map, uint32_t task)
{
    uint32_t index = lower_bound(map, task);
    const struct task_span *span = index < map->count ? &map->spans[index] : NULL;
    return span && range_contains((struct range){ span->first, span->last, map->step }, task) ? span : NULL;
}

uint32_t taskmap_count_ready(const struct taskmap *map)
{
    uint32_t count = 0;
    for (const struct task_span *span = map->spans; span < map->spans + map->count; span++)
        count += span->state & TASK_NOT_READY ? 0 : (span->last - span->first) / map->step + 1;
    return count;
}

uint32_t taskmap_first_ready(const struct taskmap *map)
{
    for (uint32_t i = 0; i < map->count; i++)
        if (!(map->spans[i].state & TASK_NOT_READY))
            return map->spans[i].first;
    return 0;
}

/* The tasks that a span shares with a range; false if there are none. */
static bool intersect(const struct task_span *span, uint32_t step, struct range range, struct range *ret)
{
    uint64_t last = MIN(span->last, range.last), task = span->first, found[2], count = 0;
    if (task < range.first)
        task += (range.first - task + step - 1) / step * step;
    for (uint64_t misses = 0; task <= last && count < 2 && misses < range.step; task += step) {
        if (range_contains(range, (uint32_t)task)) {
            found[count++] = task;
            misses = 0;
        } else {
            misses++;
        }
    }
    if (count == 0)
        return false;
    uint64_t stride = count == 2 ? found[1] - found[0] : step;
    uint64_t end = count == 2 ? last - (last - found[0]) % stride : found[0];
    *ret = (struct range){ (uint32_t)found[0], (uint32_t)end, (uint32_t)stride };
    return true;
}

void taskmap_select(const struct taskmap *map, struct range range, uint32_t with, uint32_t without, struct ranges *out)
{
    for (uint32_t i = lower_bound(map, range.first); i < map->count && map->spans[i].first <= range.last; i++) {
        const struct task_span *span = &map->spans[i];
        struct range shared;
        if ((span->state & with) == with && !(span->state & without) && intersect(span, map->step, range, &shared))
            ranges_append(out, shared);
    }
}

void taskmap_select_changing(const struct taskmap *map, struct range range, uint32_t set, uint32_t clear,
                             struct ranges *out)
{
    struct range shared;
    for (const struct task_span *span = map->spans; span < map->spans + map->count; span++)
        if (((span->state & ~clear) | set) != span->state && intersect(span, map->step, range, &shared))
            ranges_append(out, shared);
}

void taskmap_change(struct taskmap *map, struct range range, uint32_t set, uint32_t clear)
{
    struct builder builder = { .step = map->step };
    for (const struct task_span *span = map->spans; span < map->spans + map->count; span++) {
        uint32_t state = (span->state & ~clear) | set, next = span->first;
        struct range shared;
        if (state != span->state && intersect(span, map->step, range, &shared)) {
            for (uint32_t task = shared.first; task <= shared.last; task += shared.step) {
                uint32_t last = shared.step == map->step ? shared.last : task;
                if (next < task)
                    build(&builder, next, task - map->step, span->state);
                build(&builder, task, last, state);
                task = last;
                next = last + map->step;
            }
        }
        if (next <= span->last)
            build(&builder, next, span->last, span->state);
    }
    finish(&builder, map);
}

void taskmap_remove(struct taskmap *map, struct range range)
{
    taskmap_change(map, range, REMOVED, 0);
}

void taskmap_export(const struct taskmap *map, struct ids *out)
{
    ids_push(out, map->step);
    for (uint32_t i = 0; i < map->count; i++) {
        ids_push(out, map->spans[i].first);
        ids_push(out, map->spans[i].last);
        ids_push(out, map->spans[i].state);
    }
}

bool taskmap_import(struct taskmap *map, const struct ids *numbers)
{
    if (numbers->count < 4 || numbers->count % 3 != 1 || numbers->items[0] == 0 || numbers->items[0] > RANGE_MAX)
        return false;
    struct builder builder = { .step = numbers->items[0] };
    uint32_t previous = 0;
    for (const uint32_t *span = numbers->items + 1; span < numbers->items + numbers->count; span += 3) {
        if (span[0] <= previous || span[1] < span[0] || span[1] > RANGE_MAX) {
            free(builder.spans);
            return false;
        }
        build(&builder, span[0], span[1], span[2]);
        previous = span[1];
    }
    finish(&builder, map);
    return true;
}
