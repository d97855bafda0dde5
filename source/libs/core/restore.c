/* A spool that was loaded from a dump is behind the world. This brings it up to what is known to have happened. */
#include "core/blame.h"
#include "core/finish.h"
#include "core/output.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/setbacks.h"
#include "core/tokens.h"

static void finish(struct core *core, struct job *job, const struct recorded_end *end)
{
    AUTO(ranges_free) struct ranges over = { 0 };
    struct run_report report = { .failed = end->failed,
                                 .exit_status = end->exit_status,
                                 .start_usec = end->start * USEC_PER_SEC,
                                 .end_usec = end->end * USEC_PER_SEC };
    taskset_select(&job->tasks, end->of_whole_job && !job->run_count ? ALL_TASKS : one_task(end->task), 0, 0, &over);
    tasks_finish(core, job, &over, (struct task_end){ &report });
}

/* A record that ends its task is later than the dump. Another may be of an earlier run. */
bool core_restore_end(struct core *core, const struct recorded_end *end)
{
    struct job *job = job_find(core, end->job);
    const struct task_span *span = job ? taskset_find(&job->tasks, end->task) : NULL;
    if (!span)
        return false;
    struct run *run = run_of(core, job, end->task);
    struct judgement judgement = blame_judge(end->failed, BLAME_BY_STAGE);
    bool is_later = run ? end->end > run->record.start_usec / USEC_PER_SEC
                        : end->start && !(span->state & (TASK_RESTARTED | TASK_ERROR));
    if (judgement.fate != FATE_OVER && !is_later)
        return false;
    if (run) {
        run->record.accounting_summary = true; /* its tasks have their records already */
        parts_drop(core, run);
        run_remove(core, run);
    }
    if (judgement.fate == FATE_OVER || job->interactive) {
        finish(core, job, end);
    } else if (judgement.fate == FATE_AGAIN && !judgement.needs_rerun) {
        tasks_apply(core, job, one_task(end->task), TASK_RESTARTS);
    } else {
        tasks_apply(core, job, one_task(end->task), TASK_FAILS);
        setback_note_error(core, job, end->task, "it ran, and failed, after the spool that was restored was saved", 0);
    }
    job_settle(core, job);
    return true;
}

/* A run that its host does not know may have come and gone since the dump was made, so it must not start again. */
void core_restore_finish(struct core *core, uint32_t last_job)
{
    struct spool_key key;
    MAP_EACH (struct run, run, &core->runs) {
        text_replace(&run->record.incarnation, "before the dump");
        run_save(core, run);
    }
    tokens_drop_all(core); /* some may have been revoked since */
    core->last.run = MAX(core->last.run, core->now_usec);
    core->last.job = last_job;
    spool_key_init(&key, TABLE_LOADED);
    record_remove(core, &key);
}
