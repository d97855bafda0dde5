#include "sched/line.h"

bool job_before(const struct sched_job *a, const struct sched_job *b)
{
    return a->since_usec != b->since_usec ? a->since_usec < b->since_usec : a->id < b->id;
}

bool ranks_before(double priority, const struct sched_job *job, double other_priority, const struct sched_job *other)
{
    return priority != other_priority ? priority > other_priority : job_before(job, other);
}

bool category_before(const struct heap_node *a, const struct heap_node *b)
{
    const struct category *x = CONTAINER_OF(a, struct category, awake), *y = CONTAINER_OF(b, struct category, awake);
    return ranks_before(x->priority, x->first, y->priority, y->first);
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
            __builtin_prefetch(list[at + AHEAD]->first);
        if (list[at])
            return list[at];
    }
    return NULL;
}

/* A line is a treap: ordered by age, and kept shallow by putting the jobs with the higher hashes nearer the root. */
static uint32_t hash_of(const struct sched_job *job)
{
    uint32_t hash = job->id * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca77U;
    return (hash ^ hash >> 13) * 0xc2b2ae3dU;
}

static void recount(struct sched_job *tree)
{
    tree->subtree = line_size(tree->older) + 1 + line_size(tree->younger);
}

static void split(struct sched_job *tree, const struct sched_job *job, struct sched_job **ret_older,
                  struct sched_job **ret_younger)
{
    if (!tree) {
        *ret_older = *ret_younger = NULL;
        return;
    }
    if (job_before(tree, job)) {
        *ret_older = tree;
        split(tree->younger, job, &tree->younger, ret_younger);
    } else {
        *ret_younger = tree;
        split(tree->older, job, ret_older, &tree->older);
    }
    recount(tree);
}

static struct sched_job *merge(struct sched_job *older, struct sched_job *younger)
{
    if (!older || !younger)
        return older ? older : younger;
    if (hash_of(older) > hash_of(younger)) {
        older->subtree += younger->subtree;
        older->younger = merge(older->younger, younger);
        return older;
    }
    younger->subtree += older->subtree;
    younger->older = merge(older, younger->older);
    return younger;
}

static struct sched_job **towards(struct sched_job *tree, const struct sched_job *job)
{
    return job_before(job, tree) ? &tree->older : &tree->younger;
}

void line_join(struct sched_job *job)
{
    struct category *category = job->category;
    struct sched_job **link = &category->line;
    for (uint32_t hash = hash_of(job); *link && hash_of(*link) > hash; link = towards(*link, job))
        (*link)->subtree++;
    split(*link, job, &job->older, &job->younger);
    recount(job);
    *link = job;
    if (!category->first || job_before(job, category->first))
        category->first = job;
}

void line_leave(struct sched_job *job)
{
    struct category *category = job->category;
    struct sched_job **link = &category->line;
    if (job == category->first)
        category->first = line_next(job);
    for (; *link && *link != job; link = towards(*link, job))
        (*link)->subtree--;
    *link = merge(job->older, job->younger);
}

struct sched_job *line_next(const struct sched_job *job)
{
    struct sched_job *next = NULL;
    for (struct sched_job *tree = job->younger ? job->younger : job->category->line; tree; tree = *towards(tree, job))
        if (job_before(job, tree))
            next = tree;
    return next;
}

struct sched_job *line_last(const struct category *category)
{
    struct sched_job *last = category->line;
    while (last && last->younger)
        last = last->younger;
    return last;
}
