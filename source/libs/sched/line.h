/* The jobs of each category in the order of their age, and the order among categories. */
#pragma once

#include "sched/state.h"

bool job_before(const struct sched_job *a, const struct sched_job *b);
bool ranks_before(double priority, const struct sched_job *job, double other_priority, const struct sched_job *other);
bool category_before(const struct heap_node *a, const struct heap_node *b);
/* Walking a large backlog is a wait for memory, so this fetches ahead. */
struct category *category_next(const struct sched *sched, uint32_t *place);
#define CATEGORIES_EACH(item, sched) \
    for (uint32_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0) \
        for (struct category * item; (item = category_next(sched, &item##_at));)

/* Each of these takes logarithmic time. */
void line_join(struct sched_job *job);
void line_leave(struct sched_job *job);
/* NULL after the last. */
struct sched_job *line_next(const struct sched_job *job);
struct sched_job *line_last(const struct category *category);

static inline uint32_t line_size(const struct sched_job *tree)
{
    return tree ? tree->subtree : 0;
}
