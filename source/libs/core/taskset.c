#include "core/taskset.h"

#define MOST_SPANS_A_PAGE 128U
#define SPANS_OF_A_NEW_PAGE 96U

/* Collects spans in ascending order, and merges neighbours of equal state. */
struct builder {
    struct task_span *spans;
    uint32_t count, capacity, step;
};

static void build(struct builder *builder, uint32_t first, uint32_t last, uint32_t state)
{
    struct task_span *previous = builder->count ? &builder->spans[builder->count - 1] : NULL;
    if (previous && previous->state == state && previous->last + builder->step >= first) {
        previous->last = MAX(previous->last, last);
        return;
    }
    if (builder->count == builder->capacity) {
        builder->capacity = builder->capacity ? 4 * builder->capacity : 4;
        builder->spans = xreallocarray(builder->spans, builder->capacity, sizeof *builder->spans);
    }
    builder->spans[builder->count++] = (struct task_span){ first, last, state };
}

static struct task_page *page_new(uint32_t number, const struct task_span *spans, uint32_t count, uint32_t step)
{
    struct task_page *page = xmalloc(sizeof *page + count * sizeof *spans);
    *page = (struct task_page){ .number = number, .count = (uint16_t)count, .changed = true };
    memcpy(page->spans, spans, count * sizeof *spans);
    for (const struct task_span *span = spans; span < spans + count; span++)
        page->ready += span->state & TASK_NOT_READY ? 0 : (span->last - span->first) / step + 1;
    return page;
}

/* Puts what was built in the place of `gone` pages, none or one, and returns how many pages that makes. */
static uint32_t splice_pages(struct taskset *set, uint32_t index, uint32_t gone, uint32_t number, struct builder *built)
{
    uint32_t size = built->count > MOST_SPANS_A_PAGE ? SPANS_OF_A_NEW_PAGE : MOST_SPANS_A_PAGE;
    uint32_t made = (built->count + size - 1) / size, before = set->page_count, after = before - gone + made;
    struct task_page *only = set->only, **pages = before > 1 ? set->pages : &only;
    if (gone)
        free(pages[index]);
    if (after > MAX(before, 1)) {
        pages = xreallocarray(before > 1 ? pages : NULL, after, sizeof(void *));
        if (before == 1)
            pages[0] = only;
    }
    if (made != gone)
        memmove(pages + index + made, pages + index + gone, (before - index - gone) * sizeof(void *));
    for (uint32_t i = 0; i < made; i++) {
        const struct task_span *spans = built->spans + (size_t)i * size;
        pages[index + i] = page_new(i ? spans->first : number, spans, MIN(size, built->count - i * size), set->step);
    }
    set->page_count = after;
    if (after > 1)
        set->pages = pages;
    else
        set->only = after ? pages[0] : NULL;
    if (after <= 1 && before > 1)
        free(pages);
    built->count = 0;
    return made;
}

static int compare_firsts(const void *a, const void *b)
{
    uint32_t x = ((const struct range *)a)->first, y = ((const struct range *)b)->first;
    return (x > y) - (x < y);
}

void taskset_init_with_step(struct taskset *set, const struct ranges *ranges, uint32_t state, uint32_t step)
{
    struct builder builder = { .step = step };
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
    *set = (struct taskset){ .step = builder.step };
    splice_pages(set, 0, 0, 0, &builder);
    free(builder.spans);
}

void taskset_init(struct taskset *set, const struct ranges *ranges, uint32_t state)
{
    taskset_init_with_step(set, ranges, state, ranges_hull(ranges).step);
}

void taskset_free(struct taskset *set)
{
    for (uint32_t i = 0; i < set->page_count; i++)
        free(taskset_pages(set)[i]);
    if (set->page_count > 1)
        free(set->pages);
    *set = (struct taskset){ 0 };
}

/* The first page that ends at or after the task. */
static uint32_t page_at(const struct taskset *set, uint32_t task)
{
    uint32_t low = 0, high = set->page_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct task_page *page = taskset_pages(set)[middle];
        if (page->spans[page->count - 1].last < task)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct task_span *span_at(const struct task_page *page, uint32_t task)
{
    uint32_t low = 0, high = page->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (page->spans[middle].last < task)
            low = middle + 1;
        else
            high = middle;
    }
    return &page->spans[low];
}

const struct task_span *taskset_seek(const struct taskset *set, uint32_t task)
{
    uint32_t index = page_at(set, task);
    return index < set->page_count ? span_at(taskset_pages(set)[index], task) : NULL;
}

const struct task_span *taskset_find(const struct taskset *set, uint32_t task)
{
    const struct task_span *span = taskset_seek(set, task);
    return span && range_contains((struct range){ span->first, span->last, set->step }, task) ? span : NULL;
}

uint32_t taskset_count_ready(const struct taskset *set)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->page_count; i++)
        count += taskset_pages(set)[i]->ready;
    return count;
}

uint32_t taskset_count(const struct taskset *set, uint32_t without)
{
    uint32_t count = 0;
    SPANS_EACH(span, set)
    count += span->state & without ? 0 : range_size((struct range){ span->first, span->last, set->step });
    return count;
}

uint32_t taskset_first_ready(const struct taskset *set)
{
    for (uint32_t i = 0; i < set->page_count; i++) {
        const struct task_page *page = taskset_pages(set)[i];
        for (uint32_t j = 0; page->ready && j < page->count; j++)
            if (!(page->spans[j].state & TASK_NOT_READY))
                return page->spans[j].first;
    }
    return 0;
}

/* The tasks that a span shares with a range; false if there are none. It walks the one with the longer step. */
static bool intersect(const struct task_span *span, uint32_t step, struct range range, struct range *ret)
{
    struct range own = { span->first, span->last, step };
    struct range coarse = range.step > step ? range : own, fine = range.step > step ? own : range;
    uint64_t last = MIN(own.last, range.last), task = coarse.first, found[2], count = 0;
    if (task < fine.first)
        task += (fine.first - task + coarse.step - 1) / coarse.step * coarse.step;
    for (uint64_t misses = 0; task <= last && count < 2 && misses < fine.step; task += coarse.step) {
        if (range_contains(fine, (uint32_t)task)) {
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

static bool is_changed_by(uint32_t state, struct task_change change)
{
    return (state & change.with) == change.with && !(state & change.without) &&
           (change.remove || ((state & ~change.clear) | change.set) != state);
}

/* Returns the first of them; and without `out`, looks no further. */
static uint32_t find_changing(const struct taskset *set, struct range range, struct task_change change,
                              struct ranges *out)
{
    uint32_t first = 0;
    for (uint32_t i = page_at(set, range.first); i < set->page_count; i++) {
        const struct task_page *page = taskset_pages(set)[i];
        for (const struct task_span *span = span_at(page, range.first); span < page->spans + page->count; span++) {
            struct range shared;
            if (span->first > range.last)
                return first;
            if (!is_changed_by(span->state, change) || !intersect(span, set->step, range, &shared))
                continue;
            first = first ? first : shared.first;
            if (!out)
                return first;
            ranges_append(out, shared);
        }
    }
    return first;
}

uint32_t taskset_first(const struct taskset *set, struct range range, uint32_t with, uint32_t without)
{
    return find_changing(set, range, (struct task_change){ with, without, .remove = true }, NULL);
}

void taskset_select(const struct taskset *set, struct range range, uint32_t with, uint32_t without, struct ranges *out)
{
    find_changing(set, range, (struct task_change){ with, without, .remove = true }, out);
}

void taskset_select_changing(const struct taskset *set, struct range range, struct task_change change,
                             struct ranges *out)
{
    find_changing(set, range, change, out);
}

/* Says whether anything changed. */
static bool rebuild_span(const struct task_span *span, struct range range, struct task_change change,
                         struct builder *builder)
{
    uint32_t next = span->first, step = builder->step;
    struct range shared;
    bool changes = span->first <= range.last && span->last >= range.first && is_changed_by(span->state, change) &&
                   intersect(span, step, range, &shared);
    for (uint32_t task = changes ? shared.first : 0; changes && task <= shared.last; task += shared.step) {
        uint32_t last = shared.step == step ? shared.last : task;
        if (next < task)
            build(builder, next, task - step, span->state);
        if (!change.remove)
            build(builder, task, last, (span->state & ~change.clear) | change.set);
        task = last;
        next = last + step;
    }
    if (next <= span->last)
        build(builder, next, span->last, span->state);
    return changes;
}

void taskset_change(struct taskset *set, struct range range, struct task_change change, struct ids *dropped)
{
    struct builder builder = { .step = set->step };
    for (uint32_t i = page_at(set, range.first); i < set->page_count; builder.count = 0) {
        const struct task_page *page = taskset_pages(set)[i];
        bool changed = false;
        if (page->spans[0].first > range.last)
            break;
        for (const struct task_span *span = page->spans; span < page->spans + page->count; span++)
            changed |= rebuild_span(span, range, change, &builder);
        if (builder.count == 0)
            ids_push(dropped, page->number);
        i += changed ? splice_pages(set, i, 1, page->number, &builder) : 1;
    }
    free(builder.spans);
}

void task_page_export(const struct task_page *page, struct ids *out)
{
    for (const struct task_span *span = page->spans; span < page->spans + page->count; span++) {
        ids_push(out, span->first);
        ids_push(out, span->last);
        ids_push(out, span->state);
    }
}

bool taskset_import_page(struct taskset *set, uint32_t number, const uint32_t *numbers, uint32_t count)
{
    const struct task_page *before = set->page_count ? taskset_pages(set)[set->page_count - 1] : NULL;
    uint32_t previous = before ? before->spans[before->count - 1].last : 0;
    if (set->step == 0 || set->step > RANGE_MAX || count % 3 || (count && numbers[0] < number) ||
        (before && number <= previous))
        return false;
    for (const uint32_t *span = numbers; span < numbers + count; previous = span[1], span += 3)
        if (span[0] <= previous || span[1] < span[0] || span[1] > RANGE_MAX || (span[1] - span[0]) % set->step)
            return false;
    struct builder builder = { .step = set->step };
    for (const uint32_t *span = numbers; span < numbers + count; span += 3)
        build(&builder, span[0], span[1], span[2]);
    if (splice_pages(set, set->page_count, 0, number, &builder) == 1)
        taskset_pages(set)[set->page_count - 1]->changed = false;
    free(builder.spans);
    return true;
}
