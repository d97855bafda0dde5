#include "core/finish.h"

#include "core/array_holds.h"
#include "core/content.h"
#include "core/depend.h"
#include "core/history.h"
#include "core/job.h"
#include "core/lifecycle.h"
#include "core/names.h"
#include "core/output.h"
#include "core/run.h"
#include "core/setbacks.h"
#include "core/verdicts.h"

void tasks_finish(struct core *core, struct job *job, const struct ranges *tasks, const struct run_report *report,
                  bool deleted, uint32_t slots)
{
    if (tasks->count == 0)
        return;
    job->has_failed |= deleted || report->failed || report->exit_status;
    history_note_end(core, job, tasks, report, deleted, slots);
    for (const struct range *range = tasks->items; range < tasks->items + tasks->count; range++) {
        tasks_apply(core, job, *range, TASK_ENDS);
        setbacks_drop(core, job, *range);
        emit(core, (struct core_event){ CORE_TASKS_ENDED, .job = job, .tasks = *range });
    }
    array_holds_tasks_ended(core, job, (struct range){ tasks->items[0].first, tasks->items[tasks->count - 1].last, 1 });
}

static void announce_deletion(struct core *core, const struct job *job, struct range tasks, const struct identity *who,
                              const char *reason)
{
    emit(core, (struct core_event){ CORE_TASKS_DELETED, .job = job, .tasks = tasks, .who = who, .text = reason });
    if (job->mails_on_abort && !who) /* Grid Engine is silent about a waiting job that a person deletes */
        emit(core, (struct core_event){ CORE_JOB_ABORTED, .job = job, .text = reason });
}

void tasks_delete_waiting(struct core *core, struct job *job, const struct ranges *tasks, const struct identity *who,
                          const char *reason)
{
    if (tasks->count)
        announce_deletion(core, job, tasks->items[0], who, reason);
    tasks_finish(core, job, tasks, &(struct run_report){ .reason = (char *)reason }, true, 0);
}

static void end_job(struct core *core, struct job *job)
{
    record_drop(core, TABLE_JOB, job_id(job));
    verdict_set(core, job_id(job), job->has_failed ? VERDICT_FAILURE : VERDICT_SUCCESS);
    depend_job_ended(core, job);
    history_remove_job(core, job);
    name_leave(core, job);
    content_release(core, job->spec);
    content_release(core, job->environment);
    content_release(core, job->script);
    job_free(core, job);
}

void job_settle(struct core *core, struct job *job)
{
    if (job->watched && job_is_settled(job))
        emit(core, (struct core_event){ CORE_JOB_SETTLED, .job = job });
    if (job->tasks.page_count)
        job_touch(core, job);
    else
        end_job(core, job);
}

void job_delete(struct core *core, struct job *job, const char *by, const char *reason)
{
    AUTO(ranges_free) struct ranges waiting = { 0 };
    struct run *run;
    taskset_select(&job->tasks, ALL_TASKS, 0, TASK_RUNNING, &waiting);
    tasks_delete_waiting(core, job, &waiting, NULL, reason);
    LIST_FOREACH (run, &job->runs, of_job)
        if (!run->record.deleted_by)
            run_mark_deleted(core, run, by, true);
    job_settle(core, job);
}

static void give_up_task(struct core *core, struct job *job, uint32_t task, const char *reason)
{
    struct range one = one_task(task);
    struct run_report report = { .failed = FAILED_AFTER_JOB, .exit_status = 1, .reason = (char *)reason };
    emit(core, (struct core_event){ CORE_TASK_GIVEN_UP, .job = job, .tasks = one, .report = &report });
    if (task == RANGE_MAX || !taskset_first(&job->tasks, (struct range){ task + 1, RANGE_MAX, 1 }, 0, TASK_RUNNING))
        announce_deletion(core, job, one, NULL, reason);
    tasks_finish(core, job, &(struct ranges){ &one, 1 }, &(struct run_report){ .reason = (char *)reason }, true,
                 MAX(1, sched_job_slots(core->sched, &job->sched)));
    job_settle(core, job);
}

bool doomed_jobs_work(struct core *core)
{
    struct ids *doomed = &core->doomed_jobs;
    if (doomed->count == 0)
        return false;
    struct job *job = job_find(core, doomed->items[doomed->count - 1]);
    uint32_t failed = job && job->extras ? job->extras->links.failed : 0;
    uint32_t task = failed ? taskset_first(&job->tasks, ALL_TASKS, 0, TASK_RUNNING) : 0;
    AUTO(freep) char *reason = failed ? xasprintf("job %u, whose success it waited for, failed", failed) : NULL;
    if (task)
        give_up_task(core, job, task, reason);
    else /* those that run go on */
        doomed->count--;
    return true;
}
