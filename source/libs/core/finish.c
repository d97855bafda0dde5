#include "core/finish.h"

#include "base/signals.h"
#include "core/array_holds.h"
#include "core/content.h"
#include "core/depend.h"
#include "core/finished.h"
#include "core/history.h"
#include "core/job.h"
#include "core/lifecycle.h"
#include "core/names.h"
#include "core/output.h"
#include "core/run.h"
#include "core/setbacks.h"
#include "core/task_ends.h"
#include "core/verdicts.h"

#define MOST_REASON_BYTES 200
#define GIVEN_UP_A_STEP 8
#define MOST_NAMED_ARRAYS 8

/* The caller frees the reason. */
static struct end_group group_of(const struct core *core, const struct task_end *end)
{
    const struct run_report *report = end->report;
    bool has_failed = end->given_up && !end->needless;
    enum end_state state =
        has_failed ? END_FAILED : end_state_of(report->failed, report->exit_status, end->deleted, report->reason);
    return (struct end_group){
        .state = state,
        .exit_status =
            report->exit_status || (report->start_usec && state != END_LOST) ? report->exit_status : NO_EXIT_STATUS,
        .reason = report->reason   ? xstrndup(report->reason, MOST_REASON_BYTES)
                  : report->signal ? xasprintf("killed by %s", signal_name((int)report->signal).text)
                                   : NULL,
        .host = (char *)end->host,
        .start_seconds = (uint32_t)(report->start_usec / USEC_PER_SEC),
        .end_seconds = (uint32_t)((report->end_usec ? report->end_usec : core->now_usec) / USEC_PER_SEC),
        .peak_kib = MAX((uint64_t)MIN(MAX((report->usage.maxrss + end->task_bytes) / KIB, 0), 1e15),
                        report->usage.ru_maxrss_kib),
        .needless = end->needless,
        .has_other_paths = end->has_other_paths,
    };
}

void tasks_finish(struct core *core, struct job *job, const struct ranges *tasks, struct task_end end)
{
    if (tasks->count == 0)
        return;
    struct end_group group = group_of(core, &end);
    if (end.deleted || end.report->failed || end.report->exit_status) {
        job->has_failed = true;
        array_holds_tasks_failed(core, job, tasks);
    }
    history_note_end(core, job, tasks, &end);
    if (job_is_array(job))
        task_ends_note(core, job, tasks, &group);
    for (const struct range *range = tasks->items; range < tasks->items + tasks->count; range++) {
        tasks_apply(core, job, *range, TASK_ENDS);
        setbacks_drop(core, job, *range);
        emit(core, (struct core_event){ CORE_TASKS_ENDED, .job = job, .tasks = *range, .end_state = group.state });
    }
    if (job->tasks.page_count == 0)
        finished_add(core, job, &group, end.slots ? end.slots : sched_job_slots(core->sched, &job->sched));
    free(group.reason);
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
    tasks_finish(core, job, tasks,
                 (struct task_end){ &(struct run_report){ .reason = (char *)reason }, .deleted = true });
}

static void end_job(struct core *core, struct job *job)
{
    record_drop(core, TABLE_JOB, job_id(job));
    verdict_set(core, job_id(job), job->has_failed ? VERDICT_FAILURE : VERDICT_SUCCESS);
    depend_job_ended(core, job);
    history_remove_job(core, job);
    task_ends_drop(core, job_id(job));
    name_leave(core, job);
    name_forgive(core, core_finished(core, job_id(job)));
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
    bool needless = job_is_doomed(job) && !job->extras->links.failed;
    struct run_report report = { .failed = FAILED_AFTER_JOB, .exit_status = 1, .reason = (char *)reason };
    emit(core, (struct core_event){ CORE_TASK_GIVEN_UP, .job = job, .tasks = one, .report = &report,
                                    .text = needless ? "qmaster" : NULL });
    if (task == RANGE_MAX || !taskset_first(&job->tasks, (struct range){ task + 1, RANGE_MAX, 1 }, 0, TASK_RUNNING))
        announce_deletion(core, job, one, NULL, reason);
    tasks_finish(core, job, &(struct ranges){ &one, 1 },
                 (struct task_end){ &(struct run_report){ .reason = (char *)reason }, .deleted = true, .given_up = true,
                                    .needless = needless, .slots = MAX(1, sched_job_slots(core->sched, &job->sched)) });
}

static char *cause_of_doom(const struct job *job)
{
    const struct links *links = &job->extras->links;
    if (links->failed)
        return xasprintf("job %u, whose success it waited for, failed", links->failed);
    if (job_is_doomed(job))
        return xstrdup("it was not needed: none of the jobs failed whose failure it waited for");
    struct buf text = { 0 };
    buf_puts(&text, "its counterpart in job ");
    for (uint32_t i = 0; i < MIN(links->failed_arrays.count, MOST_NAMED_ARRAYS); i++)
        buf_printf(&text, "%s%u", i ? " or " : "", links->failed_arrays.items[i]);
    buf_printf(&text, "%s, whose success it waited for, failed",
               links->failed_arrays.count > MOST_NAMED_ARRAYS ? " or another" : "");
    return buf_take(&text);
}

/* Those that run go on. */
bool doomed_jobs_work(struct core *core)
{
    struct ids *doomed = &core->doomed_jobs;
    if (doomed->count == 0)
        return false;
    struct job *job = job_find(core, doomed->items[doomed->count - 1]);
    uint32_t with = job && job_is_doomed(job) ? 0 : TASK_DOOMED;
    uint32_t task = job && job->extras ? taskset_first(&job->tasks, ALL_TASKS, with, TASK_RUNNING) : 0;
    if (!task) {
        if (job && job->extras)
            ids_free(&job->extras->links.failed_arrays);
        doomed->count--;
        return true;
    }
    AUTO(freep) char *reason = cause_of_doom(job);
    for (int count = 0; task && count < GIVEN_UP_A_STEP; count++) {
        give_up_task(core, job, task, reason);
        task = taskset_first(&job->tasks, (struct range){ task, RANGE_MAX, 1 }, with, TASK_RUNNING);
    }
    job_settle(core, job);
    return true;
}
