#include "core/array_holds.h"

#include "core/job.h"
#include "core/lifecycle.h"
#include "core/setbacks.h"

#define LOOKUPS_A_STEP 64

/* Tasks of a job whose holds may have lost their cause. */
struct stale_holds {
    uint32_t job, first, last;
    TAILQ_ENTRY(stale_holds) link;
};

static void review_later(struct core *core, const struct job *job, uint32_t first, uint32_t last)
{
    struct stale_holds *stale = xmalloc(sizeof *stale);
    *stale = (struct stale_holds){ job_id(job), first, last };
    TAILQ_INSERT_TAIL(&core->stale_holds, stale, link);
}

/* A task stands for the ids up to the next one. These are the first and last id of `to` that overlap one of `from`. */
static uint32_t first_overlapping(uint32_t task, const struct job *to)
{
    return task > to->array.step ? task - MAX(to->array.step, 1) + 1 : 1;
}

static uint32_t last_overlapping(uint32_t task, const struct job *from)
{
    return (uint32_t)MIN((uint64_t)task + MAX(from->array.step, 1) - 1, RANGE_MAX);
}

void array_holds_link(struct core *core, struct job *job)
{
    struct ids *list = &job->extras->task_predecessors;
    ids_sort(list);
    for (uint32_t i = 0; i < list->count; i++) {
        struct job *other = job_find(core, list->items[i]);
        if (other)
            ids_add(&job_extras(other)->task_successors, job_id(job));
    }
    if (list->count) /* those that are gone stay in it, so that a later qmaster looks at the holds too */
        review_later(core, job, 1, RANGE_MAX);
}

void array_holds_replace(struct core *core, struct job *job, const struct ids *predecessors)
{
    ids_free(&job->extras->task_predecessors);
    ids_extend(&job->extras->task_predecessors, predecessors);
    tasks_hold(core, job, ALL_TASKS, predecessors->count ? TASK_HOLD_ARRAY : 0, TASK_HOLD_ARRAY);
    array_holds_link(core, job);
}

static struct job *successor(const struct core *core, const struct job *job, uint32_t id)
{
    struct job *other = job_find(core, id);
    return other && other->extras && ids_contain(&other->extras->task_predecessors, job_id(job)) ? other : NULL;
}

void array_holds_tasks_ended(struct core *core, struct job *job, struct range tasks)
{
    struct ids *list = job->extras ? &job->extras->task_successors : &(struct ids){ 0 };
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct job *other = successor(core, job, list->items[i]);
        if (other) {
            list->items[kept++] = list->items[i];
            review_later(core, other, first_overlapping(tasks.first, other), last_overlapping(tasks.last, job));
        }
    }
    list->count = kept;
}

/* Deals with the task, and with those after it that are in the same case. Returns the last of them. */
static uint32_t review_from(struct core *core, struct job *job, uint32_t task, uint32_t last, uint32_t *lookups)
{
    const struct ids *predecessors = &job->extras->task_predecessors;
    for (uint32_t i = predecessors->count; i-- > 0; ++*lookups) {
        const struct job *other = job_find(core, predecessors->items[i]);
        const struct task_span *span = other ? taskset_seek(&other->tasks, first_overlapping(task, other)) : NULL;
        if (span && first_overlapping(span->first, job) <= task)
            return MAX(task, last_overlapping(span->last, other));
        if (span)
            last = MIN(last, first_overlapping(span->first, job) - 1);
    }
    tasks_hold(core, job, (struct range){ task, last, 1 }, 0, TASK_HOLD_ARRAY);
    job_touch(core, job);
    return last;
}

bool array_holds_work(struct core *core)
{
    struct stale_holds *stale = TAILQ_FIRST(&core->stale_holds);
    if (!stale)
        return false;
    struct job *job = job_find(core, stale->job);
    for (uint32_t lookups = 0; job && job->extras && stale->first <= stale->last; lookups++) {
        if (lookups >= LOOKUPS_A_STEP)
            return true;
        uint32_t task = taskset_first(&job->tasks, (struct range){ stale->first, stale->last, 1 }, TASK_HOLD_ARRAY, 0);
        if (!task)
            break;
        stale->first = review_from(core, job, task, stale->last, &lookups) + 1;
    }
    TAILQ_REMOVE(&core->stale_holds, stale, link);
    free(stale);
    return true;
}

void array_holds_list(const struct core *core, const struct job *job, struct relatives *out)
{
    const struct job_extras *extras = job->extras;
    for (uint32_t i = 0; i < extras->task_predecessors.count; i++)
        if (job_find(core, extras->task_predecessors.items[i]))
            ids_push(&out->task_predecessors, extras->task_predecessors.items[i]);
    for (uint32_t i = 0; i < extras->task_successors.count; i++)
        if (successor(core, job, extras->task_successors.items[i]))
            ids_push(&out->task_successors, extras->task_successors.items[i]);
}

void array_holds_free(struct core *core)
{
    for (struct stale_holds *stale = TAILQ_FIRST(&core->stale_holds), *next; stale; stale = next) {
        next = TAILQ_NEXT(stale, link);
        free(stale);
    }
}
