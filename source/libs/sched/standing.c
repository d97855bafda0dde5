#include "sched/standing.h"

#include "sched/line.h"
#include "sched/rank.h"

#define MOST_SORTED 50000U /* jobs */
#define SORTING_COST 4     /* of a job, in searches of a line */

struct standing {
    double priority;
    const struct sched_job *job;
};

/* Each line is searched for each question, until that has cost as much as sorting the short lines into one list. */
struct standings {
    uint64_t changes; /* of the scheduler, by then */
    uint64_t searches;
    struct standing *sorted;
    uint32_t count;
    struct vec long_lines; /* the categories that are not in that list */
};

void standings_free(struct sched *sched)
{
    AUTO(freep) struct standings *standings = TAKE(sched->standings);
    if (!standings)
        return;
    free(standings->sorted);
    vec_free(&standings->long_lines);
}

static bool is_ahead(const struct standing *one, const struct standing *other)
{
    return ranks_before(one->priority, one->job, other->priority, other->job);
}

static int compare_standings(const void *a, const void *b)
{
    return is_ahead(a, b) ? -1 : 1;
}

static void sort_short_lines(const struct sched *sched, struct standings *standings)
{
    uint32_t categories = map_count(&sched->categories);
    uint32_t longest = sched->waiting <= MOST_SORTED ? MOST_SORTED : MAX(1, MOST_SORTED / categories);
    standings->sorted = xcalloc(MAX(categories, MIN(sched->waiting, MOST_SORTED)), sizeof(struct standing));
    CATEGORIES_EACH (category, sched) {
        if (category->waiting > longest)
            vec_push(&standings->long_lines, category);
        else
            for (const struct sched_job *job = category->first; job; job = line_next(job))
                standings->sorted[standings->count++] = (struct standing){ rank_of(sched, job, NULL).priority, job };
    }
    qsort(standings->sorted, standings->count, sizeof(struct standing), compare_standings);
}

/* Priorities do not rise along a line. */
static uint32_t count_in_line(const struct sched *sched, const struct category *category, const struct standing *own)
{
    uint32_t ahead = 0;
    for (const struct sched_job *tree = category->line; tree;) {
        bool before = is_ahead(&(struct standing){ rank_of(sched, tree, NULL).priority, tree }, own);
        ahead += before ? line_size(tree->older) + 1 : 0;
        tree = before ? tree->younger : tree->older;
    }
    return ahead;
}

static uint32_t count_in_sorted(const struct standings *standings, const struct standing *own)
{
    uint32_t low = 0, high = standings->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (is_ahead(&standings->sorted[middle], own))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t standing_of(struct sched *sched, const struct sched_job *job, double priority)
{
    struct standing own = { priority, job };
    uint32_t ahead = 0;
    if (!sched->standings || sched->standings->changes != sched->changes) {
        standings_free(sched);
        *(sched->standings = xmalloc(sizeof *sched->standings)) = (struct standings){ sched->changes };
    }
    struct standings *standings = sched->standings;
    if (!standings->sorted && standings->searches > (uint64_t)SORTING_COST * sched->waiting)
        sort_short_lines(sched, standings);
    if (standings->sorted) {
        EACH (struct category, category, &standings->long_lines)
            ahead += count_in_line(sched, category, &own);
        return ahead + count_in_sorted(standings, &own);
    }
    CATEGORIES_EACH (category, sched)
        ahead += count_in_line(sched, category, &own);
    standings->searches += map_count(&sched->categories);
    return ahead;
}
