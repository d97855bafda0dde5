#include "course.h"

#include "attached.h"
#include "base/signals.h"
#include "callers.h"
#include "checkpoint.h"
#include "containment.h"
#include "diagnosis.h"
#include "handover.h"
#include "hook_files.h"
#include "interactive.h"
#include "pam.h"
#include "person.h"
#include "procedure.h"
#include "records.h"
#include "rlimits.h"
#include "supervise.h"
#include "wrapper.h"

#include <sys/wait.h>

#define EXIT_RESCHEDULE 99
#define EXIT_APPLICATION_ERROR 100

static const struct step job_step = { .name = "job", .failure = FAILED_BEFORE_JOB };

/* Two exit statuses ask something of the scheduler. */
static bool obey_exit_status(struct shepherd *shepherd, const struct step *step, int status)
{
    const struct qmaster_params *params = &shepherd->config.qmaster;
    struct fault fault = NO_FAULT;
    if (status == EXIT_RESCHEDULE && !params->forbid_reschedule)
        fault = step_is_before_job(step) ? FAULT_OF_JOB_ON_HOST(FAILED_RESCHEDULED) : FAULT_AT(FAILED_RESCHEDULED);
    else if (status == EXIT_APPLICATION_ERROR && !params->forbid_apperror)
        fault = (struct fault){ FAILED_APPLICATION_ERROR, BLAME_JOB };
    else
        return false;
    AUTO(freep) char *reason = xasprintf("exit_status of %s = %d", step->name, status);
    fault_record(shepherd, fault, reason);
    if (shepherd->report.failed == FAILED_LIMIT && fault.blame == BLAME_JOB) /* it asks that its successors wait */
        shepherd->report.blame = BLAME_JOB;
    return true;
}

/* The owner can send a signal to a hook that runs as the owner. */
static struct fault fault_of_hook(const struct shepherd *shepherd, const struct step *step, int status)
{
    if (shepherd->wish == WISH_TERMINATE && (!WIFEXITED(status) || step_is_before_job(step)))
        return FAULT_AT(FAILED_AFTER_JOB);
    bool of_host = WIFEXITED(status) || procedure_runs_as_other(shepherd, step->procedure);
    return fault_of_step(step, of_host ? BLAME_HOST : BLAME_JOB_ON_HOST);
}

static bool run_hook(struct shepherd *shepherd, struct step step)
{
    int status = step.procedure ? supervise(shepherd, &step) : 0;
    if (status > 0 && !(WIFEXITED(status) && obey_exit_status(shepherd, &step, WEXITSTATUS(status)))) {
        AUTO(freep) char *reason = WIFEXITED(status)
                                       ? xasprintf("exit_status of %s = %d", step.name, WEXITSTATUS(status))
                                       : xasprintf("%s died through %s", step.name, signal_name(WTERMSIG(status)).text);
        fault_record(shepherd, fault_of_hook(shepherd, &step, status), reason);
    }
    return status == 0;
}

/* The job and its shepherd both get SIGTERM then, in either order, and the job may catch it. */
static bool fell_to_shutdown(const struct shepherd *shepherd)
{
    uint32_t status = shepherd->report.exit_status;
    sigset_t pending;
    bool signs = status == 128 + SIGTERM || (status && sigpending(&pending) == 0 && sigismember(&pending, SIGTERM));
    return signs && shepherd->wish != WISH_TERMINATE && containment_is_stopping(shepherd);
}

static void judge_job(struct shepherd *shepherd, int status)
{
    struct run_report *report = &shepherd->report;
    if (report->failed == FAILED_LIMIT && WIFEXITED(status) && !job_has_last_word(shepherd))
        status = SIGKILL; /* its shell outran the verdict */
    report->signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0;
    report->core_dumped = WIFSIGNALED(status) && WCOREDUMP(status);
    report->exit_status = report->signal ? 128 + report->signal : (uint32_t)WEXITSTATUS(status);
    report->outran_wish = report->exit_status == 0 && shepherd->wish != WISH_TERMINATE;
    if (shepherd->migrating && shepherd->wish != WISH_TERMINATE)
        fault_record(shepherd, FAULT_AT(FAILED_MIGRATING), "it moves to another host");
    else if (fell_to_shutdown(shepherd))
        fault_record(shepherd, FAULT_AT(FAILED_NO_EXIT_STATUS), "its host was shut down");
    else if (report->signal)
        fault_record(shepherd, FAULT_AT(FAILED_AFTER_JOB), NULL);
    else if (!shepherd->spec.interaction)
        obey_exit_status(shepherd, &job_step, WEXITSTATUS(status));
    diagnose(shepherd);
}

static void run_job(struct shepherd *shepherd)
{
    struct error err;
    tree_begin_job(&shepherd->tree);
    struct fault fault = interactive_open(shepherd, &err);
    if (fault.failed) {
        fault_record(shepherd, fault, err.text);
        interactive_close(shepherd);
        return;
    }
    uint64_t start = now_usec();
    shepherd->job_in_progress = true;
    if (shepherd->launch.order.role == ROLE_LEADER)
        callers_announce(shepherd, NEWS_READY);
    int status = supervise(shepherd, &job_step);
    shepherd->job_in_progress = false;
    uint64_t end = now_usec();
    if (containment_finish(shepherd))
        fault_record_limit(shepherd, run_order_memory_limit(&shepherd->launch.order, true));
    if (status >= 0) {
        shepherd->report.start_usec = start;
        shepherd->report.end_usec = end;
        judge_job(shepherd, interactive_status(shepherd, status));
    }
    hook_files_note_end(shepherd);
    attached_dismiss(shepherd);
    interactive_close(shepherd);
    struct step clean = { checkpoint_finish(shepherd), "clean command", FAILED_AFTER_JOB };
    if (clean.procedure)
        supervise(shepherd, &clean);
}

static void run_with_hooks(struct shepherd *shepherd)
{
    const struct run_order *order = &shepherd->launch.order;
    if (!run_hook(shepherd, (struct step){ text_or(shepherd->queue.prolog, shepherd->config.prolog), "prolog",
                                           FAILED_IN_PROLOG, false }))
        return;
    if (run_hook(shepherd, (struct step){ order->pe_start, "pe_start", FAILED_IN_PE_START, true }))
        run_job(shepherd);
    run_hook(shepherd, (struct step){ order->pe_stop, "pe_stop", FAILED_IN_PE_STOP, true });
    callers_dismiss_tasks(shepherd);
    run_hook(shepherd, (struct step){ text_or(shepherd->queue.epilog, shepherd->config.epilog), "epilog",
                                      FAILED_IN_EPILOG, false });
}

/* A leader has no hooks. */
static void run_part(struct shepherd *shepherd)
{
    const struct run_order *order = &shepherd->launch.order;
    if (!run_hook(shepherd, (struct step){ order->pe_start, "per_pe_task_prolog", FAILED_IN_PROLOG, true }))
        return;
    run_job(shepherd);
    run_hook(shepherd, (struct step){ order->pe_stop, "per_pe_task_epilog", FAILED_IN_EPILOG, true });
}

static int find_owner(struct shepherd *shepherd, struct error *err)
{
    const struct buf *known = &shepherd->launch.owner;
    if (known->size)
        return object_unpack(&person_type, &shepherd->owner, known->data, known->size, err);
    if (person_find(shepherd->spec.request.owner.user, &shepherd->owner, err) < 0)
        return -ENOENT;
    object_pack(&person_type, &shepherd->owner, &shepherd->report.owner);
    return 0;
}

/* Nothing of the site's or the user's runs here, and a successor may do it all again. */
static struct fault prepare(struct shepherd *shepherd, struct error *err)
{
    struct fault fault = interactive_check(shepherd, err);
    if (fault.failed)
        return fault;
    if (limits_check(shepherd, err) < 0)
        return FAULT_OF_JOB;
    if (containment_open(shepherd, err) < 0 || tree_open(&shepherd->tree, err) < 0)
        return (struct fault){ FAILED_BEFORE_JOB, containment_blame(shepherd) };
    fault = hook_files_prepare(shepherd, err);
    if (fault.failed)
        return fault;
    if (shepherd->launch.holder)
        return callers_join_holder(shepherd, err) < 0 ? FAULT_OF_JOB_ON_HOST(FAILED_TO_START) : NO_FAULT;
    return handover_prepare(shepherd, err);
}

/* A leader has a PAM session only if there will be tasks, so that a refusal shows before the job has begun. */
static struct fault begin(struct shepherd *shepherd, struct error *err)
{
    const struct run_order *order = &shepherd->launch.order;
    if (!callers_await_go(shepherd))
        return fault_of_early_end(err);
    shepherd->progress.begun = true;
    if (records_write_progress(shepherd, err) < 0)
        return FAULT_OF_HOST;
    return order->role != ROLE_LEADER || order->tight ? pam_session_open(shepherd, err) : NO_FAULT;
}

bool course_run(struct shepherd *shepherd)
{
    struct error err;
    bool is_master = shepherd->launch.order.role == ROLE_MASTER, is_wrapped = shepherd->outer >= 0;
    shepherd->has_go = !is_master || !shepherd->launch.handshake || is_wrapped;
    if (records_write_pid(shepherd, SHEPHERD_PID, getpid(), &err) < 0) {
        fault_record(shepherd, FAULT_OF_HOST, err.text);
        return true;
    }
    if (find_owner(shepherd, &err) < 0) {
        fault_record(shepherd, FAULT_OF_JOB_ON_HOST(FAILED_TO_START), err.text);
        return true;
    }
    if (shepherd->config.execd.use_qsub_gid && geteuid() == 0)
        shepherd->owner.gid = shepherd->spec.request.owner.gid;
    struct fault fault = !is_wrapped                            ? prepare(shepherd, &err)
                         : tree_open(&shepherd->tree, &err) < 0 ? FAULT_OF_HOST
                                                                : NO_FAULT;
    if (!fault.failed && !is_wrapped && shepherd_wrapper(shepherd) && !(fault = wrapper_run(shepherd, &err)).failed)
        return false;
    if (!fault.failed)
        fault = begin(shepherd, &err);
    if (fault.failed)
        fault_record(shepherd, fault, err.text);
    else if (is_master)
        run_with_hooks(shepherd);
    else
        run_part(shepherd);
    callers_dismiss_tasks(shepherd);
    tree_end(&shepherd->tree);
    pam_session_close();
    containment_close(shepherd);
    return true;
}
