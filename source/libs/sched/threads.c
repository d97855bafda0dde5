#include "sched/threads.h"

#include "sched/meter.h"

bool threads_follow(struct node *node)
{
    const char *fixed = node->config ? pairs_get(&node->config->complex_values, "m_topology") : NULL;
    const char *text =
        text_or(node->reported_layout, text_or(fixed, text_or(pairs_get(&node->reported, "m_topology"), "")));
    const char *before = text_or(node->layout_text, "");
    if (streq(text, before))
        return false;
    bool has_new_shape = !strcaseeq(text, before);
    text_replace(&node->layout_text, text);
    layout_parse(text, &node->layout);
    return has_new_shape;
}

void threads_clear(struct level *level)
{
    meter_free(&level->threads);
    level->threads = (struct meter){ 0 };
    ids_free(&level->bound_runs);
}

void threads_book(struct node *node, const struct ids *threads, int sign)
{
    struct ids *counts = &node->level.bound_runs;
    for (uint32_t i = 0; i < threads->count && threads->items[i] < LAYOUT_MOST_LETTERS; i++) {
        while (counts->count <= threads->items[i])
            ids_push(counts, 0);
        counts->items[threads->items[i]] += (uint32_t)sign;
    }
}

void survey_make(const struct sched *sched, const struct category *category, const struct node *node,
                 enum sched_view view, struct survey *ret)
{
    const struct layout *layout = &node->layout, *filter = &category->binding.filter;
    const struct ids *counts = &node->level.bound_runs;
    bool *open = xcalloc(2 * (size_t)layout->count + 1, sizeof *open);
    *ret = (struct survey){ layout, open, open + layout->count };
    if (filter->count == 0)
        memset(open, true, layout->count);
    else if (layout_has_shape(layout, filter))
        layout_open(layout, filter, open);
    for (uint32_t i = 0; i < layout->count; i++) {
        bool is_spared = sched->binding.spares_first_core && layout->threads[i].unit[UNIT_CORE] == 0;
        open[i] &= !is_spared;
        ret->capacity += !is_spared;
        ret->idle[i] = view != VIEW_NOW || (!layout->threads[i].marked && (i >= counts->count || !counts->items[i]));
    }
    for (struct unit_span span = { 0 }; layout_next_unit(layout, category->binding.unit, open, &span);)
        ret->unit_size = ret->unit_size ? MIN(ret->unit_size, span.size) : span.size;
}

void survey_free(struct survey *survey)
{
    free(survey->open);
}

bool survey_next_unit(const struct survey *survey, const struct category *category, const bool *among,
                      struct unit_span *span)
{
    struct bind_unit unit = category->binding.unit;
    while (layout_next_unit(survey->layout, unit, survey->open, span)) {
        bool is_free = true;
        for (uint32_t i = span->first; i < span->end; i++)
            if (survey->open[i] && survey->layout->threads[i].efficient == unit.efficient)
                is_free &= survey->idle[i] && (!among || among[i]);
        if (is_free)
            return true;
    }
    return false;
}

uint32_t survey_count_units(const struct survey *survey, const struct category *category, const bool *among)
{
    uint32_t count = 0;
    for (struct unit_span span = { 0 }; survey_next_unit(survey, category, among, &span);)
        count++;
    return count;
}

uint64_t units_needed(const struct category *category, uint32_t slots)
{
    return (uint64_t)category->binding.amount * (category->binding.per_host ? slots > 0 : slots);
}
