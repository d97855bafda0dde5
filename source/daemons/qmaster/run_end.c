/* What follows from the end of a run. */
#include "run.h"

#include "accounting.h"
#include "acct/record.h"
#include "finished.h"
#include "leftovers.h"
#include "queue_state.h"
#include "reporting.h"
#include "sessions.h"
#include "watch.h"

enum fate failure_fate(uint32_t failed)
{
    switch (failed) {
    case FAILED_TO_OPEN_FILE:
    case FAILED_NO_SHELL:
    case FAILED_NO_DIRECTORY:
    case FAILED_TO_START:
    case FAILED_APPLICATION_ERROR:
        return FATE_JOB_ERROR;
    case FAILED_BEFORE_JOB:
    case FAILED_IN_PROLOG:
    case FAILED_IN_PE_START:
    case FAILED_RESCHEDULED:
    case FAILED_MIGRATING:
        return FATE_AGAIN;
    case FAILED_NO_EXIT_STATUS:
    case FAILED_UNKNOWN_TO_HOST:
        return FATE_AGAIN_IF_ALLOWED;
    default:
        return FATE_OVER;
    }
}

static enum fate fate_of(const struct run *run, uint32_t failed)
{
    enum fate fate = run->record.deleted_by ? FATE_OVER : failure_fate(failed);
    if (fate == FATE_AGAIN_IF_ALLOWED)
        return run_may_repeat(run) ? FATE_AGAIN : FATE_OVER;
    return run->job->interactive ? FATE_OVER : fate;
}

/* These would hit the next job there too. */
static bool is_fault_of_queue(uint32_t failed)
{
    return failed == FAILED_BEFORE_JOB || failed == FAILED_IN_PROLOG || failed == FAILED_IN_PE_START ||
           failed == FAILED_IN_PE_STOP || failed == FAILED_IN_EPILOG;
}

static void report_to_watchers(struct master *master, const struct job *job, uint32_t task, enum fate fate,
                               const struct run_report *report, bool deleted)
{
    struct range one = one_task(task);
    struct ranges tasks = { &one, 1 };
    if (fate == FATE_JOB_ERROR)
        watch_report(master, job, OUTCOME_IN_ERROR, &tasks, report->exit_status, report->reason);
    else if (fate == FATE_OVER && report->signal)
        watch_report(master, job, OUTCOME_SIGNALLED, &tasks, report->signal, report->reason);
    else if (fate == FATE_OVER && (!report->start_usec || (report->exit_status == 0 && (deleted || report->failed))))
        watch_report(master, job, OUTCOME_NEVER_RAN, &tasks, 0, report->reason);
    else if (fate == FATE_OVER)
        watch_report(master, job, OUTCOME_EXITED, &tasks, report->exit_status, report->reason);
}

static void report_fault(struct master *master, const struct run *run, const struct run_report *report, bool of_queue)
{
    struct instance *instance = run_instance(run);
    AUTO(freep) char *subject = xasprintf("Job %u.%u failed in %s", run->record.job, run->record.task, instance->name);
    const char *reason = text_or(report->reason, "no reason is known");
    log_warning("%s: %s", subject, reason);
    mail_administrator(master->mailbox, master->catalog.config, subject, reason);
    if (of_queue) {
        AUTO(freep) char *error = xasprintf("queue %s marked QERROR as result of job %u's failure at host %s",
                                            instance->values->name, run->record.job, instance->node->name);
        queue_state_fail(master, instance, error);
    }
}

/* A job that starts again goes to the end of the line. */
static void requeue(struct master *master, struct job *job, uint32_t task, const struct run_report *report)
{
    const struct qmaster_params *params = &master->catalog.config->qmaster;
    bool ran = report->start_usec || report->failed == FAILED_RESCHEDULED;
    taskmap_change(&job->tasks, one_task(task),
                   (ran ? TASK_RESTARTED : 0) | (report->failed == FAILED_MIGRATING ? TASK_MIGRATED : 0), TASK_RUNNING);
    if (ran && !(job_is_array(job) ? params->keep_place_of_arrays : params->keep_place)) {
        sched_job_set_ready(master->sched, &job->sched, false);
        job->sched.since_usec = now_usec();
    }
}

static void log_end(struct master *master, const struct run *run, enum fate fate)
{
    const struct job *job = run->job;
    const char *execd = "execution daemon", *host = run->execd->host;
    uint32_t task = run->record.task;
    if (fate != FATE_OVER) {
        AUTO(freep) char *message = xasprintf("rescheduling job %u.%u", job_id(job), task);
        report_job_event(master, job, task, fate == FATE_AGAIN ? "restart" : "error", "r", execd, host,
                         fate == FATE_AGAIN ? "job will be restarted" : "job set in error state ");
        report_job_event(master, job, task, "restart", "r", NULL, NULL, message);
        return;
    }
    if (run->record.deleted_by) {
        report_job_event(master, job, task, "deleted", "r", execd, host, "job removed ");
        report_job_event(master, job, task, "finished", "r", NULL, NULL, "job waits for scheduler's deletion");
    } else {
        report_job_event(master, job, task, "finished", "r", execd, host, "job exited");
    }
    report_job_event(master, job, task, "deleted", "T", "scheduler", NULL, "job deleted by scheduler");
}

/* After an outage qmaster may hear of a reservation's end, or of a lost host, before it hears of an earlier success. */
static void withdraw_late_orders(struct run_record *record)
{
    if (record->deleted_by_master)
        text_replace(&record->deleted_by, NULL);
    if (record->abort_failure == FAILED_UNKNOWN_TO_HOST) {
        record->abort_failure = 0;
        text_replace(&record->abort_reason, NULL);
    }
}

void run_end(struct master *master, struct run *run, const struct run_report *given)
{
    struct job *job = run->job;
    uint32_t task = run->record.task;
    struct run_report report = *given;
    if (report.outran_wish && !report.failed)
        withdraw_late_orders(&run->record);
    const char *ended_by = text_or(run->record.deleted_by, run->record.requeued_by);
    AUTO(freep) char *reason = ended_by
                                   ? xasprintf("%s by %s", run->record.deleted_by ? "deleted" : "rescheduled", ended_by)
                                   : xstrdup(text_or(run->record.abort_reason, report.reason));
    report.reason = reason;
    if (!run->record.deleted_by && (run->record.requeued_by || run->record.abort_failure))
        report.failed = run->record.requeued_by ? FAILED_RESCHEDULED : run->record.abort_failure;
    enum fate fate = fate_of(run, report.failed);
    if (fate == FATE_JOB_ERROR && sessions_have_job(master, job)) /* DRMAA has no error state: the job is aborted */
        fate = FATE_OVER;

    parts_drop(master, run);
    account_run(master, run, &report);
    log_end(master, run, fate);
    if (fate == FATE_JOB_ERROR || is_fault_of_queue(report.failed))
        report_fault(master, run, &report, is_fault_of_queue(report.failed));
    report_to_watchers(master, job, task, fate, &report, run->record.deleted_by);
    job->has_failed |= fate == FATE_OVER && (report.failed || report.exit_status || run->record.deleted_by);
    if (fate == FATE_OVER) {
        struct range one = one_task(task);
        finished_add(master, job, task, run->allocation->slots);
        sessions_note_end(master, job, &(struct ranges){ &one, 1 }, &report, run->record.deleted_by);
    }
    if (run_is_winding_up(run))
        execd_send_wish(run->execd, run->record.id, WISH_FORGET);
    run_remove(master, run);

    if (fate == FATE_OVER) {
        job_finish_tasks(master, job, one_task(task));
    } else if (fate == FATE_AGAIN) {
        requeue(master, job, task, &report);
    } else {
        taskmap_change(&job->tasks, one_task(task), TASK_ERROR, TASK_RUNNING);
        strv_push_owned(&job_extras(job)->errors,
                        xasprintf("%u=%s [%u:%u]: %s", task, date_format(now_usec(), DATE_TABLE).text,
                                  job_request(job)->owner.uid, job_id(job), text_or(reason, "")));
    }
    job_changed(master, job);
}

void run_abandon(struct master *master, struct run *run, enum failure failed, const char *reason)
{
    struct run_report report = { .failed = failed, .reason = (char *)reason, .usage = run->record.usage };
    if (!run->unsent) {
        report.start_usec = run->record.start_usec;
        report.end_usec = now_usec();
    }
    if (!run->unsent && !run->record.simulated && !run_is_winding_up(run))
        leftover_add(master, run->execd, run->record.id, &run->record.map_grants);
    run_end(master, run, &report);
}
