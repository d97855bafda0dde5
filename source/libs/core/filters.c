#include "core/filters.h"

static uint32_t holds_of_people(uint32_t state)
{
    return (state & TASK_HOLD_USER ? SHOW_HOLD_USER : 0) | (state & TASK_HOLD_OPERATOR ? SHOW_HOLD_OPERATOR : 0) |
           (state & TASK_HOLD_SYSTEM ? SHOW_HOLD_SYSTEM : 0);
}

uint32_t core_run_filters(const struct core *core, const struct run *run)
{
    char letter = *core_run_activity(core, run);
    return holds_of_people(taskset_find(&run->job->tasks, run->record.task)->state) |
           (strchr("rt", letter) ? SHOW_RUNNING : SHOW_SUSPENDED) | (letter == 'S' ? SHOW_SUSPENDED_BY_SYSTEM : 0) |
           (letter == 'N' ? SHOW_LENDS_CONSUMABLES : 0) | (letter == 'P' ? SHOW_LENDS_MEMORY : 0);
}

uint32_t waiting_filters(const struct job *job, uint32_t state)
{
    uint32_t holds = holds_of_people(state) | (state & TASK_HOLD_ARRAY ? SHOW_HOLD_ARRAY : 0) |
                     (job_awaits_jobs(job) ? SHOW_HOLD_JOB : 0);
    return SHOW_PENDING | holds | (job_awaits_time(job) ? SHOW_HOLD_TIME : 0) |
           (state & TASK_ERROR ? SHOW_EQW
            : holds            ? SHOW_HQW
                               : SHOW_QW);
}

struct taskset *tasks_in_states(struct core *core, const struct job *job, uint32_t filters)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(ids_free) struct ids running = { 0 };
    const struct run *run;
    SPANS_EACH(span, &job->tasks)
    if (!(span->state & TASK_RUNNING) && (waiting_filters(job, span->state) & filters))
        ranges_push(&tasks, (struct range){ span->first, span->last, job->tasks.step });
    LIST_FOREACH (run, &job->runs, of_job) {
        if (core_run_filters(core, run) & filters) {
            ranges_push(&tasks, one_task(run->record.task));
            ids_push(&running, run->record.task);
        }
    }
    if (tasks.count == 0)
        return NULL;
    struct taskset *set = xmalloc(sizeof *set);
    taskset_init_with_step(set, &tasks, 0, job->tasks.step);
    for (uint32_t i = 0; i < running.count; i++)
        taskset_change(set, one_task(running.items[i]), (struct task_change){ .set = TASK_RUNNING }, NULL);
    return set;
}
