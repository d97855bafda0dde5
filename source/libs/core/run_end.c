#include "core/run_end.h"

#include "core/blame.h"
#include "core/finish.h"
#include "core/granted.h"
#include "core/history.h"
#include "core/leftovers.h"
#include "core/output.h"
#include "core/reruns.h"
#include "core/run.h"
#include "core/setbacks.h"
#include "core/terms.h"
#include "core/usage.h"
#include "model/job_paths.h"

#define NO_PREEMPTING_USEC (3600 * USEC_PER_SEC)

/* What becomes of a task whose run is over. */
struct sequel {
    enum fate fate;
    enum task_event event; /* for FATE_AGAIN */
    uint64_t pause_usec;
    bool asked_for; /* by the job itself, with exit status 99 */
    bool keeps_place;
    bool held; /* it waits for its owner, and the report says why */
};

static void report_fault(struct core *core, const struct run *run, const char *host, const char *reason)
{
    emit(core, (struct core_event){ CORE_RUN_FAILED, .run = run,
                                    .instance = allocation_share_on(run->allocation, host).instance,
                                    .text = text_or(reason, "no reason is known") });
}

/* Deals with the host, and says what that means for the task. */
static struct sequel apportion(struct core *core, const struct run *run, const char *host,
                               const struct run_report *report, struct judgement judgement)
{
    struct job *job = run->job;
    struct sequel sequel = { judgement.fate, TASK_RETURNS };
    if (judgement.blame && report->failed != FAILED_RESCHEDULED)
        report_fault(core, run, host, report->reason);
    bool closed = judgement.blame == BLAME_HOST && blame_close_queue(core, run, host);
    if (sequel.fate != FATE_AGAIN || !judgement.blame)
        return sequel;
    if (report->start_usec) {
        sequel.asked_for = true;
    } else if (!closed || job->interactive) {
        sequel.pause_usec = blame_avoid_host(core, job, host, report->reason, judgement.lasts);
        if (report->failed == FAILED_RESCHEDULED)
            sequel.pause_usec = blame_let_others_first(core, job, run->record.task, sequel.pause_usec);
        if ((judgement.lasts || job->interactive) && !blame_has_other_host(core, job, job->interactive))
            sequel.fate = FATE_ERROR;
    }
    return sequel;
}

/* Neither qrsh nor DRMAA knows an error state. */
static enum fate fate_for_client(const struct core *core, const struct run *run, enum fate fate)
{
    bool aborts = fate == FATE_ERROR && (run->job->interactive || history_has_session(core, run->job));
    return run->record.deleted_by || aborts ? FATE_OVER : fate;
}

/* A job that starts again goes to the end of the line. One with -now y must again find room at once. */
static void requeue(struct core *core, struct job *job, uint32_t task, struct sequel sequel)
{
    const struct qmaster_params *params = &core->catalog.config->qmaster;
    tasks_apply(core, job, one_task(task), sequel.event);
    if (sequel.event != TASK_RETURNS && !sequel.keeps_place &&
        !(job_is_array(job) ? params->keep_place_of_arrays : params->keep_place)) {
        sched_job_set_ready(core->sched, &job->sched, false);
        job->sched.since_usec = core->now_usec;
    }
    if (job->interactive && job_request(job)->immediate) {
        job->started_at_once = false;
        ids_push(&core->immediate_jobs, job_id(job));
    } else if (sequel.pause_usec) {
        task_pause(core, job, task, sequel.pause_usec);
    }
}

static bool has_other_paths(const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec granted = { 0 }, present = { 0 };
    if (run->terms->spec == run->job->spec)
        return false;
    spec_unpack(run->terms->spec, NULL, &granted);
    spec_unpack(run->job->spec, NULL, &present);
    return job_outputs_differ(&granted, &present);
}

static bool is_preempted(const struct run *run)
{
    return run->record.displacement >= DISPLACE_REQUEUE;
}

/* For qstat -why, until the task's next run has ended. */
static void note_preemption(struct core *core, const struct run *run)
{
    const struct strv *by = &run->record.preempted_by;
    struct setback *setback = setback_find(run->job, run->record.task);
    if (!is_preempted(run) && !(setback && setback->preempted_by))
        return;
    setback = setback_get(run->job, run->record.task);
    text_replace(&setback->preempted_by, is_preempted(run) && by->count ? by->items[by->count - 1] : NULL);
    setback->preempted_usec = run->record.displaced_usec;
    setback_save(core, run->job, setback);
}

/* Or it would cost other jobs their work at each of its tries. */
static void bar_from_preempting(struct core *core, const struct run *run)
{
    struct setback *setback = setback_get(run->job, run->record.task);
    setback->preempts_after_usec = core->now_usec + NO_PREEMPTING_USEC;
    setback_save(core, run->job, setback);
}

static void conclude(struct core *core, struct run *run, const struct run_report *report, struct sequel sequel)
{
    struct job *job = run->job;
    const struct exec_host *host = run->host;
    struct range task = one_task(run->record.task);
    struct task_end end = { report,
                            run->record.deleted_by,
                            .slots = run->allocation->slots,
                            .host = host->name,
                            .was_aborted = run->record.abort_failure,
                            .has_other_paths = has_other_paths(run),
                            .task_bytes = run_task_usage(run)->maxrss };
    emit(core, (struct core_event){ CORE_RUN_ENDED, .run = run, .fate = sequel.fate });
    sequel.keeps_place = is_preempted(run);
    if (sequel.fate != FATE_OVER)
        note_preemption(core, run);
    if (sequel.fate == FATE_AGAIN && run->record.preempted.count && (sequel.pause_usec || sequel.asked_for))
        bar_from_preempting(core, run);
    run_remove(core, run);
    if (sequel.fate == FATE_OVER) {
        tasks_finish(core, job, &(struct ranges){ &task, 1 }, end);
    } else if (sequel.fate == FATE_AGAIN) {
        requeue(core, job, task.first, sequel);
        if (sequel.held) {
            tasks_hold(core, job, task, TASK_HOLD_USER, 0);
            setback_note_error(core, job, task.first, report->reason, core->now_usec);
        } else if (sequel.asked_for) {
            task_pause_for_rerun(core, job, task.first, host->name,
                                 report->end_usec - MIN(report->start_usec, report->end_usec));
        }
    } else {
        tasks_apply(core, job, task, TASK_FAILS);
        setback_note_error(core, job, task.first, text_or(report->reason, ""), core->now_usec);
        history_note_news(core, job, OUTCOME_IN_ERROR, &(struct ranges){ &task, 1 }, report);
    }
    if (job_is_doomed(job)) /* qalter gave it that dependency while it ran */
        ids_push(&core->doomed_jobs, job_id(job));
    job_settle(core, job);
}

/* After an outage qmaster may hear of a reservation's end, or of a lost host, before it hears of an earlier success.
 * A victim too may have been done before it was told. */
static void take_back_late_orders(struct run_record *record)
{
    if (record->deleted_by_master)
        text_replace(&record->deleted_by, NULL);
    if (record->abort_failure == FAILED_UNKNOWN_TO_HOST || record->displacement >= DISPLACE_REQUEUE) {
        record->abort_failure = 0;
        text_replace(&record->abort_reason, NULL);
    }
}

/* `own` says that the report is qmaster's, and so blames nobody. */
static struct judgement judge(struct core *core, const struct run *run, const struct run_report *report, bool own)
{
    struct judgement judgement = blame_judge(report->failed, report->blame);
    bool may_have_run = report->start_usec || !run->record.abort_failure;
    if (own && judgement.fate == FATE_AGAIN)
        judgement.blame = BLAME_BY_STAGE;
    if ((judgement.needs_rerun && may_have_run && !run_may_repeat(core, run)) || run->record.deleted_by ||
        (run->job->interactive && (report->start_usec || run->port)))
        judgement.fate = FATE_OVER;
    return judgement;
}

/* The task's last record must not promise another run. */
static void refuse_rerun(struct core *core, struct run *run, struct rerun_verdict verdict, struct run_report *report,
                         struct judgement *judgement)
{
    report->reason = verdict.refusal;
    if (verdict.action == RERUN_HOLDS)
        return;
    *judgement = (struct judgement){ verdict.action == RERUN_FAILS ? FATE_ERROR : FATE_OVER };
    if (verdict.action == RERUN_FAILS)
        return;
    report->failed = FAILED_AFTER_JOB;
    if (verdict.action == RERUN_DELETES)
        text_replace(&run->record.deleted_by, "qmaster");
    if (run->job->mails_on_abort)
        emit(core, (struct core_event){ CORE_JOB_ABORTED, .job = run->job, .text = verdict.refusal });
}

static struct sequel sequel_of(struct core *core, const struct run *run, const struct run_report *report,
                               struct judgement judgement)
{
    struct sequel sequel = apportion(core, run, run->host->name, report, judgement);
    sequel.fate = fate_for_client(core, run, sequel.fate);
    if (report->failed == FAILED_MIGRATING)
        sequel.event = TASK_MIGRATES;
    else if (report->start_usec || report->failed == FAILED_RESCHEDULED)
        sequel.event = TASK_RESTARTS;
    return sequel;
}

static void end(struct core *core, struct run *run, const struct run_report *given, bool own)
{
    struct run_record *record = &run->record;
    struct run_report report = *given;
    if (report.outran_wish && !report.failed)
        take_back_late_orders(record);
    const char *ended_by = text_or(record->deleted_by, record->requeued_by);
    AUTO(freep) char *reason = ended_by
                                   ? xasprintf("%s by %s", record->deleted_by ? "deleted" : "rescheduled", ended_by)
                                   : xstrdup(text_or(record->abort_reason, report.reason));
    report.reason = reason;
    if (!record->deleted_by && (record->requeued_by || record->abort_failure)) {
        report.failed = record->requeued_by ? FAILED_RESCHEDULED : record->abort_failure;
        own = true;
    }
    struct judgement judgement = judge(core, run, &report, own);
    bool is_rerun =
        judgement.fate == FATE_AGAIN && report.start_usec && report.failed != FAILED_MIGRATING && !is_preempted(run);
    struct rerun_verdict verdict = is_rerun ? rerun_request(core, run, reason) : (struct rerun_verdict){ 0 };
    AUTO(freep) char *refusal = verdict.refusal;
    if (refusal)
        refuse_rerun(core, run, verdict, &report, &judgement);
    parts_drop(core, run);
    granted_note_end(run, &report);
    account_run(core, run, &report);
    if (report.start_usec && !report.failed)
        blame_forgive_host(run->job, run->host->name);
    if (run->state == RUN_FINISHING)
        send_wish(core, run->host, record->id, WISH_FORGET);
    struct sequel sequel = sequel_of(core, run, &report, judgement);
    sequel.held = refusal != NULL;
    conclude(core, run, &report, sequel);
}

void run_end(struct core *core, struct run *run, const struct run_report *report)
{
    end(core, run, report, false);
}

static void recall_master(const struct core *core, const struct run *run, enum run_state state)
{
    if (state != RUN_ORDERED && state != RUN_FINISHING && !run->record.simulated)
        send_wish(core, run->host, run->record.id, WISH_TERMINATE);
}

void run_abandon(struct core *core, struct run *run, enum failure failed, const char *reason)
{
    struct run_report report = { .failed = failed, .reason = (char *)reason, .usage = run->record.usage };
    if (!run_awaits_go(run)) {
        report.start_usec = run->record.start_usec;
        report.end_usec = core->now_usec;
    }
    if (!run_awaits_go(run) && !run->record.simulated && run->state != RUN_FINISHING)
        leftover_add(core, run->host, run->record.id, &run->record.map_grants);
    recall_master(core, run, run->state);
    end(core, run, &report, true);
}

bool run_withdraw(struct core *core, struct run *run, enum run_event event, const struct exec_host *host,
                  const struct run_report *report)
{
    enum run_state before = run->state;
    if (!run_apply(core, run, event))
        return false;
    recall_master(core, run, before);
    if (run->record.deleted_by) {
        end(core, run, &(struct run_report){ .failed = FAILED_AFTER_JOB }, true);
        return true;
    }
    struct sequel sequel = { FATE_AGAIN, TASK_RETURNS };
    struct run_report fault = { .failed = report && report->failed ? report->failed : FAILED_BEFORE_JOB,
                                .reason = report ? report->reason : NULL };
    core_log(core, LOG_LEVEL_INFO, "job %u.%u has not started, and goes back in line", run->record.job,
             run->record.task);
    if (report) {
        struct judgement judgement = blame_judge(report->failed, report->blame);
        if (!judgement.blame || judgement.fate == FATE_OVER)
            judgement = (struct judgement){ FATE_AGAIN, BLAME_JOB_ON_HOST };
        sequel = apportion(core, run, host->name, &fault, judgement);
        sequel.fate = fate_for_client(core, run, sequel.fate);
    }
    parts_drop(core, run);
    if (sequel.fate != FATE_AGAIN) /* nobody is to look in vain for its end */
        account_run(core, run, &fault);
    conclude(core, run, &fault, sequel);
    return true;
}

static struct run_report last_known(const struct core *core, const struct part *part, const char *reason)
{
    return (struct run_report){ .start_usec = part->record.start_usec,
                                .end_usec = core->now_usec,
                                .failed = FAILED_UNKNOWN_TO_HOST,
                                .reason = (char *)reason,
                                .usage = part->record.usage };
}

/* A leader outlasts the tasks on its host, and so stands for them all. */
static void leave_behind(struct core *core, const struct part *part)
{
    send_wish(core, part->host, part->record.id, WISH_TERMINATE);
    if (part->record.number == 0 && !run_awaits_go(part->run))
        leftover_add(core, part->host, part->record.id, &part->run->record.map_grants);
}

void parts_drop(struct core *core, struct run *run)
{
    for (struct part *part = LIST_FIRST(&run->parts), *next; part; part = next) {
        struct run_report report = last_known(core, part, "its job was ended without waiting for it");
        next = LIST_NEXT(part, of_run);
        leave_behind(core, part);
        if (part->record.number)
            account_task(core, part, &report);
        part_remove(core, part, &report);
    }
}

static void end_with_last_part(struct core *core, struct run *run)
{
    if (run->state == RUN_FINISHING && LIST_EMPTY(&run->parts))
        run_end(core, run, run->record.result);
}

/* A script may end because a task has been killed, and its host may be the quicker to report. */
static bool has_only_ended(const struct run *run)
{
    const struct run_record *record = &run->record;
    return run->state == RUN_FINISHING && !record->deleted_by && !record->requeued_by && !record->abort_failure &&
           (!record->result->failed || record->result->failed == FAILED_AFTER_JOB);
}

void part_end(struct core *core, struct part *part, const struct run_report *report)
{
    struct run *run = part->run;
    const struct exec_host *host = part->host;
    bool is_leader = part->record.number == 0, is_wanted = run_wish(run) != WISH_TERMINATE;
    if (!is_leader || report->usage.cpu > 0) /* a leader uses something only if it has adopted a login */
        account_task(core, part, report);
    part_remove(core, part, report);
    if (is_leader && is_wanted && run_withdraw(core, run, RUN_IS_RECALLED, host, report))
        return;
    if (is_leader && is_wanted && run->record.tight) {
        AUTO(freep) char *loss =
            xasprintf("it lost its host %s: %s", host->name, text_or(report->reason, "no reason is known"));
        run_abort(core, run, FAILED_UNKNOWN_TO_HOST, loss);
    } else if (report->failed == FAILED_LIMIT && (is_wanted || (!is_leader && has_only_ended(run)))) {
        /* The limits are the whole job's. */
        run_abort(core, run, FAILED_LIMIT, text_or(report->reason, "a task exceeded a limit"));
    }
    end_with_last_part(core, run);
}

void part_abandon(struct core *core, struct part *part, const char *reason)
{
    struct run_report report = last_known(core, part, reason);
    leave_behind(core, part);
    part_end(core, part, &report);
}

void part_discard(struct core *core, struct part *part)
{
    struct run *run = part->run;
    part_remove(core, part, NULL);
    end_with_last_part(core, run);
}
