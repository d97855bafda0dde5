#include "core/array_holds.h"

#include "core/job.h"
#include "core/lifecycle.h"
#include "core/links.h"
#include "core/setbacks.h"

#define LOOKUPS_A_STEP 64

/* Tasks of a job or a barrier whose holds may have lost their cause. */
struct stale_holds {
    uint32_t id, first, last;
    struct range released; /* so far; a barrier's successors hear of it once, at the end */
    TAILQ_ENTRY(stale_holds) link;
};

/* A job or a barrier. */
struct array {
    const struct taskset *tasks; /* NULL if it is gone */
    uint32_t step;
};

static struct array array_of(const struct core *core, uint32_t id)
{
    const struct barrier *barrier = barrier_find(core, id);
    const struct job *job = id & BARRIER_BIT ? NULL : job_find(core, id);
    if (job)
        return (struct array){ &job->tasks, MAX(job->array.step, 1) };
    return (struct array){ barrier && !barrier->over ? &barrier->tasks : NULL, 1 };
}

static void review_later(struct core *core, uint32_t id, uint32_t first, uint32_t last)
{
    struct stale_holds *stale = xmalloc(sizeof *stale);
    *stale = (struct stale_holds){ id, first, last };
    TAILQ_INSERT_TAIL(&core->stale_holds, stale, link);
}

/* A task stands for the ids up to the next one. These are the first and last id of `to` that overlap one of `from`. */
static uint32_t first_overlapping(uint32_t task, struct array to)
{
    return task > to.step ? task - to.step + 1 : 1;
}

static uint32_t last_overlapping(uint32_t task, struct array from)
{
    return (uint32_t)MIN((uint64_t)task + from.step - 1, RANGE_MAX);
}

void array_holds_link(struct core *core, uint32_t id)
{
    struct ids *list = &links_of(core, id)->arrays;
    struct barrier *own = barrier_find(core, id);
    if (list->count == 0)
        return;
    ids_sort(list);
    for (uint32_t i = 0; i < list->count; i++) {
        struct barrier *barrier = barrier_find(core, list->items[i]);
        if (barrier) {
            barrier->waiters++;
            ids_add(&barrier->links.array_successors, id);
        } else if (!link_is_gone(core, list->items[i])) {
            ids_add(&job_extras(job_find(core, list->items[i]))->links.array_successors, id);
        }
    }
    if (own)
        taskset_init(&own->tasks, &(struct ranges){ &ALL_TASKS, 1 }, TASK_HOLD_ARRAY);
    review_later(core, id, 1, RANGE_MAX); /* those that are gone stay in the list, so that a later qmaster does too */
}

void array_holds_replace(struct core *core, struct job *job, const struct ids *predecessors)
{
    struct ids *list = &job->extras->links.arrays, old = *list;
    *list = (struct ids){ 0 };
    ids_extend(list, predecessors);
    tasks_hold(core, job, ALL_TASKS, predecessors->count ? TASK_HOLD_ARRAY : 0, TASK_HOLD_ARRAY);
    array_holds_link(core, job_id(job));
    links_empty(core, &old);
}

static void tell_successors(struct core *core, uint32_t id, struct range ended)
{
    struct ids *list = &links_of(core, id)->array_successors;
    uint32_t kept = 0, last = last_overlapping(ended.last, array_of(core, id));
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t other = list->items[i];
        if (link_awaits_tasks(core, other, id)) {
            list->items[kept++] = other;
            review_later(core, other, first_overlapping(ended.first, array_of(core, other)), last);
        }
    }
    list->count = kept;
}

void array_holds_tasks_ended(struct core *core, struct job *job, struct range tasks)
{
    if (job->extras)
        tell_successors(core, job_id(job), tasks);
}

static void release(struct core *core, struct stale_holds *stale, struct range tasks)
{
    AUTO(ids_free) struct ids dropped = { 0 };
    struct barrier *barrier = barrier_find(core, stale->id);
    if (barrier) {
        taskset_change(&barrier->tasks, tasks, (struct task_change){ .remove = true }, &dropped);
        stale->released = (struct range){ stale->released.first ? stale->released.first : tasks.first, tasks.last, 1 };
    } else {
        tasks_hold(core, job_find(core, stale->id), tasks, 0, TASK_HOLD_ARRAY);
        job_touch(core, job_find(core, stale->id));
    }
}

/* Deals with the task, and with those after it that are in the same case. Returns the last of them. */
static uint32_t review_from(struct core *core, struct stale_holds *stale, uint32_t task, uint32_t *lookups)
{
    const struct ids *predecessors = &links_of(core, stale->id)->arrays;
    struct array own = array_of(core, stale->id);
    uint32_t last = stale->last;
    for (uint32_t i = predecessors->count; i-- > 0; ++*lookups) {
        struct array other = array_of(core, predecessors->items[i]);
        const struct task_span *span = other.tasks ? taskset_seek(other.tasks, first_overlapping(task, other)) : NULL;
        if (span && first_overlapping(span->first, own) <= task)
            return MAX(task, last_overlapping(span->last, other));
        if (span)
            last = MIN(last, first_overlapping(span->first, own) - 1);
    }
    release(core, stale, (struct range){ task, last, 1 });
    return last;
}

bool array_holds_work(struct core *core)
{
    struct stale_holds *stale = TAILQ_FIRST(&core->stale_holds);
    if (!stale)
        return false;
    const struct taskset *tasks = links_of(core, stale->id) ? array_of(core, stale->id).tasks : NULL;
    for (uint32_t lookups = 0; tasks && stale->first <= stale->last; lookups++) {
        if (lookups >= LOOKUPS_A_STEP)
            return true;
        uint32_t task = taskset_first(tasks, (struct range){ stale->first, stale->last, 1 }, TASK_HOLD_ARRAY, 0);
        if (!task)
            break;
        stale->first = review_from(core, stale, task, &lookups) + 1;
    }
    if (tasks && stale->released.first) {
        tell_successors(core, stale->id, stale->released);
        if (tasks->page_count == 0)
            barrier_end(core, barrier_find(core, stale->id));
    }
    TAILQ_REMOVE(&core->stale_holds, stale, link);
    free(stale);
    return true;
}

void array_holds_free(struct core *core)
{
    for (struct stale_holds *stale = TAILQ_FIRST(&core->stale_holds), *next; stale; stale = next) {
        next = TAILQ_NEXT(stale, link);
        free(stale);
    }
}
