#include "core/array_holds.h"

#include "core/finished.h"
#include "core/job.h"
#include "core/lifecycle.h"
#include "core/setbacks.h"
#include "core/verdicts.h"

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

/* The first and last id of `to` that overlap one of `from`. */
static uint32_t first_overlapping(uint32_t task, struct array to)
{
    return tasks_overlapping(one_task(task), 1, to.step).first;
}

static uint32_t last_overlapping(uint32_t task, struct array from)
{
    return tasks_overlapping(one_task(task), from.step, 1).last;
}

static void link_list(struct core *core, uint32_t id, struct ids *list)
{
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
}

void array_holds_link(struct core *core, uint32_t id)
{
    struct links *links = links_of(core, id);
    struct barrier *own = barrier_find(core, id);
    if (links->arrays.count + links->required_arrays.count == 0)
        return;
    link_list(core, id, &links->arrays);
    link_list(core, id, &links->required_arrays);
    if (own)
        taskset_init(&own->tasks, &(struct ranges){ &ALL_TASKS, 1 }, TASK_HOLD_ARRAY);
    review_later(core, id, 1, RANGE_MAX); /* those that are gone stay in the list, so that a later qmaster does too */
}

/* `failed` are tasks of the job `cause`, whose step is that of `from`. */
static void doom(struct core *core, struct job *job, uint32_t cause, struct array from, const struct ranges *failed)
{
    struct array own = array_of(core, job_id(job));
    bool has_any = false;
    for (const struct range *range = failed->items; range < failed->items + failed->count; range++) {
        for (uint64_t task = range->first; task <= range->last; task += range->step) {
            uint32_t first = first_overlapping((uint32_t)task, own);
            task = range->step <= from.step ? range->last : task;
            struct range tasks = { first, last_overlapping((uint32_t)task, from), 1 };
            has_any |= taskset_first(&job->tasks, tasks, 0, TASK_RUNNING) != 0;
            tasks_apply(core, job, tasks, TASK_IS_DOOMED);
        }
    }
    if (!has_any)
        return;
    ids_add(&job->extras->links.failed_arrays, cause);
    ids_push(&core->doomed_jobs, job_id(job));
    job_touch(core, job);
}

static void doom_for_earlier_failures(struct core *core, struct job *job, uint32_t cause)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    AUTO(ranges_free) struct ranges failed = { 0 };
    const struct job *other = job_find(core, cause);
    if (other ? !other->has_failed : verdict_of(core, cause) == VERDICT_SUCCESS)
        return;
    job_ends_find(core, cause, &summary);
    EACH (struct end_group, group, &summary.groups)
        if (group->state != END_COMPLETED)
            end_group_add_tasks(group, &failed);
    if (!summary.step) /* it is no array, or has just been forgotten */
        ranges_push(&failed, ALL_TASKS);
    doom(core, job, cause, (struct array){ .step = MAX(summary.step, 1) }, &failed);
}

void array_holds_replace(struct core *core, struct job *job, enum dependency_kind kind, const struct ids *predecessors)
{
    struct links *links = &job->extras->links;
    struct ids *list = links_list(links, kind), old = *list;
    if (old.count + predecessors->count == 0)
        return;
    *list = (struct ids){ 0 };
    ids_extend(list, predecessors);
    bool has_any = links->arrays.count + links->required_arrays.count > 0;
    tasks_hold(core, job, ALL_TASKS, has_any ? TASK_HOLD_ARRAY : 0, TASK_HOLD_ARRAY);
    link_list(core, job_id(job), list);
    if (has_any)
        review_later(core, job_id(job), 1, RANGE_MAX);
    links_empty(core, &old);
    for (uint32_t i = 0; kind == AFTER_TASK_SUCCESS && i < list->count; i++)
        doom_for_earlier_failures(core, job, list->items[i]);
}

void array_holds_tasks_failed(struct core *core, const struct job *job, const struct ranges *tasks)
{
    const struct ids *successors = job->extras ? &job->extras->links.array_successors : &(struct ids){ 0 };
    for (uint32_t i = 0; i < successors->count; i++) {
        const struct links *links = links_of(core, successors->items[i]);
        if (links && ids_contain(&links->required_arrays, job_id(job)))
            doom(core, job_find(core, successors->items[i]), job_id(job), array_of(core, job_id(job)), tasks);
    }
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
    const struct links *links = links_of(core, stale->id);
    const struct ids *plain = &links->arrays, *required = &links->required_arrays;
    struct array own = array_of(core, stale->id);
    uint32_t last = stale->last;
    for (uint32_t i = plain->count + required->count; i-- > 0; ++*lookups) {
        struct array other = array_of(core, i < plain->count ? plain->items[i] : required->items[i - plain->count]);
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
