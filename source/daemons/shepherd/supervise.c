#include "supervise.h"

#include "amendment.h"
#include "attached.h"
#include "base/signals.h"
#include "callers.h"
#include "census.h"
#include "checkpoint.h"
#include "containment.h"
#include "handover.h"
#include "hook_files.h"
#include "interactive.h"
#include "model/implicit.h"
#include "procedure.h"
#include "records.h"
#include "start.h"

#include <math.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define SAME_WARNING_USEC (2 * USEC_PER_SEC)
#define LAST_TASKS_USEC (2 * USEC_PER_SEC)
#define METHOD_REPEAT_SECONDS 90

enum alarm {
    ALARM_SAMPLE,
    ALARM_SOFT_RT,
    ALARM_HARD_RT,
    ALARM_SUSPEND,
    ALARM_STOPPED,
    ALARM_TERMINATE,
    ALARM_METHOD,
    ALARM_CHECKPOINT,
    ALARM_MIGRATE,
    ALARM_THAW,
    ALARM_SCRIPT_TIMEOUT,
    ALARM_RLIMITS,
    ALARM_COUNT
};

struct watch {
    struct shepherd *shepherd;
    bool is_job, timed_out, warned_of_time;
    char *warned; /* the limit that SIGXCPU was sent for, and its value then */
    double warned_value;
    uint64_t start_usec;
    bool over_limit;     /* so the job is ended, as qdel would end it */
    struct child method; /* the queue's latest */
    enum run_wish granted;
    int warning; /* the last that a task has had, from us or from its qrsh */
    uint64_t warning_usec;
    uint64_t alarms[ALARM_COUNT]; /* on the monotonic clock */
};

static const struct step method_step = { .name = "method", .failure = FAILED_AFTER_JOB };

static uint64_t after(double seconds)
{
    return monotonic_usec() + seconds_to_usec(seconds);
}

/* A leader has no job to warn, only logins. */
static void end_for_limit(struct watch *watch, const struct run_limit *limit)
{
    struct shepherd *shepherd = watch->shepherd;
    if (!watch->over_limit)
        fault_record_limit(shepherd, limit);
    if (shepherd->job)
        watch->over_limit = true;
    else
        tree_signal(&shepherd->tree, SIGKILL);
}

/* A queue's method, which is a signal or a procedure, stands in for the usual signal. */
static void apply_method(struct watch *watch, const char *method, int usual)
{
    struct shepherd *shepherd = watch->shepherd;
    int number = method ? signal_parse(method) : 0;
    struct step step = method_step;
    step.procedure = method;
    child_clear(&watch->method);
    watch->method = (struct child){ .complaints = -1 };
    if (number)
        containment_warn(shepherd, number);
    else if (method && shepherd->job && step_start(shepherd, &step, &watch->method, &(struct error){ 0 }) == 0)
        return;
    else if (usual == SIGKILL)
        tree_signal(&shepherd->tree, SIGKILL);
    else
        containment_freeze(shepherd, usual == SIGSTOP);
}

/* Limits are checked even where usage is not wanted. */
static uint64_t next_sample(const struct shepherd *shepherd, unsigned intervals)
{
    const struct run_order *order = &shepherd->launch.order;
    uint64_t interval = config_poll_interval_usec(&shepherd->config);
    if (!interval || shepherd->config.execd.usage_collection == COLLECT_NOTHING) {
        if (!run_order_memory_limit(order, true) && !run_order_memory_limit(order, false) &&
            !run_order_limit(order, true, LIMIT_CPU) && !run_order_limit(order, false, LIMIT_CPU))
            return NEVER;
    }
    return monotonic_usec() + intervals * (interval ? interval : USEC_PER_SEC);
}

static void warn_of_limit(struct watch *watch, const struct run_limit *limit)
{
    if (watch->warned || watch->over_limit)
        return;
    watch->warned = xstrdup(limit->name);
    watch->warned_value = limit->value;
    fault_name_limit(watch->shepherd, limit);
    containment_warn(watch->shepherd, SIGXCPU);
}

static void enforce_limits(struct watch *watch, struct charge charge)
{
    struct shepherd *shepherd = watch->shepherd;
    if (charge.out_of_memory)
        end_for_limit(watch, run_order_memory_limit(&shepherd->launch.order, true));
    else if (charge.at_soft_memory)
        warn_of_limit(watch, run_order_memory_limit(&shepherd->launch.order, false));
    const struct run_limit *memory = run_order_memory_limit(&shepherd->launch.order, true);
    if (memory && charge.rss > memory->value && streq(memory->name, MEMORY_COMPLEX))
        end_for_limit(watch, memory);
    const struct {
        enum limit limit;
        double used;
    } polled[] = { { LIMIT_CPU, charge.cpu }, { LIMIT_VMEM, charge.vmem }, { LIMIT_RSS, charge.rss } };
    for (size_t i = 0; i < ARRAY_SIZE(polled); i++) {
        const struct run_limit *hard = run_order_limit(&shepherd->launch.order, true, polled[i].limit);
        const struct run_limit *soft = run_order_limit(&shepherd->launch.order, false, polled[i].limit);
        if (hard && polled[i].used > hard->value)
            end_for_limit(watch, hard);
        else if (soft && polled[i].used > soft->value)
            warn_of_limit(watch, soft);
    }
}

/* The memory limits are those of all that the job has on this host. A master that ends the job does not tell its tasks
 * why, so that the script goes first. */
static void enforce_shared_limits(struct watch *watch, struct charge charge)
{
    struct shepherd *shepherd = watch->shepherd;
    const struct run_order *order = &shepherd->launch.order;
    struct memory own = { charge.vmem, charge.rss };
    if (!order->tight || (!run_order_memory_limit(order, true) && !run_order_memory_limit(order, false)))
        return;
    struct memory sum = order->role == ROLE_TASK ? census_answer(shepherd, own) : census_collect(shepherd);
    enforce_limits(watch, (struct charge){ .vmem = sum.vmem, .rss = sum.rss });
    if (order->role != ROLE_TASK && !watch->over_limit)
        census_ask(shepherd, own, sum);
}

static void sample(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    struct usage *usage = &shepherd->report.usage;
    AUTO(buf_free) struct buf packed = { 0 };
    bool is_asked = shepherd->census.is_asked;
    struct charge charge = containment_sample(shepherd);
    enforce_limits(watch, charge);
    if (charge.lacks_others)
        enforce_shared_limits(watch, charge);
    shepherd->census.is_asked = false;
    object_pack(&usage_type, usage, &packed);
    /* If execd is slow, the next sample will do. */
    if (shepherd->control >= 0 && shepherd->config.execd.usage_collection != COLLECT_NOTHING)
        send(shepherd->control, packed.data, packed.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    /* A task that is asked keeps its holder's pace, and samples by itself only if a question fails to come. */
    watch->alarms[ALARM_SAMPLE] = next_sample(shepherd, is_asked ? 2 : 1);
}

/* Nobody watches a job at its limit, to delete it a second time. */
static void terminate(struct watch *watch)
{
    apply_method(watch, watch->shepherd->queue.terminate_method, SIGKILL);
    watch->alarms[ALARM_METHOD] = watch->method.pid > 0 ? after(1) : NEVER;
    watch->alarms[ALARM_TERMINATE] = watch->over_limit ? after(METHOD_REPEAT_SECONDS) : NEVER;
}

/* A terminate_method that cannot be started must not spare the job. */
static void check_method(struct watch *watch)
{
    if (step_read_complaint(watch->shepherd, &method_step, &watch->method, &(struct error){ 0 }).failed)
        tree_signal(&watch->shepherd->tree, SIGKILL);
    else
        watch->alarms[ALARM_METHOD] = after(1);
}

/* A job that has pre-empted this one waits for that. */
static void check_stop(struct watch *watch)
{
    siginfo_t end = { 0 };
    if (watch->method.pid > 0 && waitid(P_PID, (id_t)watch->method.pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        !end.si_pid)
        watch->alarms[ALARM_STOPPED] = after(0.1);
    else
        callers_announce(watch->shepherd, NEWS_STOPPED);
}

static void ring(struct watch *watch, enum alarm alarm)
{
    struct shepherd *shepherd = watch->shepherd;
    const struct run_limit *run_time = run_order_limit(&shepherd->launch.order, alarm == ALARM_HARD_RT, LIMIT_RT);
    switch (alarm) {
    case ALARM_SAMPLE:
        sample(watch);
        break;
    case ALARM_SOFT_RT:
        if (!watch->over_limit)
            fault_name_limit(shepherd, run_time);
        watch->warned_of_time = true;
        containment_warn(shepherd, SIGUSR1);
        break;
    case ALARM_SUSPEND:
        apply_method(watch, shepherd->queue.suspend_method, SIGSTOP);
        watch->alarms[ALARM_STOPPED] = monotonic_usec();
        break;
    case ALARM_STOPPED:
        check_stop(watch);
        break;
    case ALARM_TERMINATE:
        terminate(watch);
        break;
    case ALARM_METHOD:
        check_method(watch);
        break;
    case ALARM_CHECKPOINT:
        if (watch->granted == WISH_RUN)
            checkpoint_take(shepherd);
        watch->alarms[alarm] = monotonic_usec() + checkpoint_interval_usec(shepherd);
        break;
    case ALARM_MIGRATE:
        tree_signal(&shepherd->tree, SIGKILL);
        break;
    case ALARM_SCRIPT_TIMEOUT:
        watch->timed_out = true;
        tree_signal(&shepherd->tree, SIGKILL);
        break;
    case ALARM_RLIMITS:
        amendment_enforce(shepherd, true);
        break;
    case ALARM_THAW:
        watch->alarms[alarm] = containment_owes_thaw(shepherd) ? after(1) : NEVER;
        break;
    default:
        end_for_limit(watch, run_time);
    }
}

/* With -notify the job gets a warning, and the queue's notify time, first. A task has it already if the job's warning
 * has reached its qrsh; and at a limit that qrsh is killed when the notice is over. */
static void announce(struct watch *watch, enum alarm alarm, const char *warning)
{
    struct shepherd *shepherd = watch->shepherd;
    uint64_t notice = shepherd->spec.notify ? seconds_to_usec(shepherd->queue.notify.value) : 0, now = monotonic_usec();
    int number = notice && warning ? signal_parse_short(warning) : 0;
    if (number && (number != watch->warning || now > watch->warning_usec + notice + SAME_WARNING_USEC)) {
        containment_warn(shepherd, number);
        watch->warning = shepherd->launch.order.role == ROLE_TASK ? number : 0;
        watch->warning_usec = now;
    }
    watch->alarms[alarm] = (number ? watch->warning_usec : now) + notice;
}

static void pass_on(struct watch *watch, int number)
{
    const struct shepherd *shepherd = watch->shepherd;
    if (!number || (number == watch->warning && watch->granted != WISH_RUN))
        return;
    kill(-shepherd->job, number);
    watch->warning = shepherd->launch.order.role == ROLE_TASK ? number : 0;
    watch->warning_usec = monotonic_usec();
}

static void grant_wish(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    enum run_wish wish = watch->over_limit ? WISH_TERMINATE : shepherd->wish;
    if (wish == watch->granted || (shepherd->migrating && wish != WISH_TERMINATE))
        return;
    bool stopped = watch->granted == WISH_SUSPEND && watch->alarms[ALARM_SUSPEND] == NEVER;
    watch->alarms[ALARM_SUSPEND] = watch->alarms[ALARM_STOPPED] = NEVER;
    if (shepherd->news == NEWS_STOPPED)
        callers_announce(shepherd, NEWS_GOES_ON);
    watch->warning = watch->granted == WISH_RUN ? watch->warning : 0;
    watch->granted = wish != WISH_TERMINATE && checkpoint_migrates(shepherd) ? WISH_MIGRATE : wish;
    if (stopped && (wish != WISH_TERMINATE || job_has_last_word(shepherd))) {
        apply_method(watch, shepherd->queue.resume_method, SIGCONT);
        watch->alarms[ALARM_THAW] = after(1);
    }
    if (watch->granted == WISH_MIGRATE)
        watch->alarms[ALARM_MIGRATE] = after(checkpoint_migrate(shepherd));
    else if (wish == WISH_SUSPEND)
        announce(watch, ALARM_SUSPEND, shepherd->config.execd.notify_susp);
    else if (wish == WISH_TERMINATE)
        announce(watch, ALARM_TERMINATE, shepherd->config.execd.notify_kill);
}

/* A job that has had its warning gets another only for a limit that is still to come. */
static void set_time_limits(struct watch *watch)
{
    const struct run_order *order = &watch->shepherd->launch.order;
    const struct run_limit *soft = run_order_limit(order, false, LIMIT_RT),
                           *hard = run_order_limit(order, true, LIMIT_RT);
    uint64_t warning = soft ? watch->start_usec + seconds_to_usec(soft->value) : NEVER;
    watch->warned_of_time &= warning <= monotonic_usec();
    watch->alarms[ALARM_SOFT_RT] = watch->warned_of_time ? NEVER : warning;
    watch->alarms[ALARM_HARD_RT] = hard ? watch->start_usec + seconds_to_usec(hard->value) : NEVER;
}

/* A process that is just being started may yet set the old rlimits for itself, so they are changed twice. */
static void follow_amendment(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    bool is_eased = true;
    shepherd->amended.is_new = false;
    EACH (struct run_limit, limit, &shepherd->launch.order.limits)
        is_eased &= !streq(limit->name, watch->warned) || limit->value > watch->warned_value;
    if (is_eased)
        free(TAKE(watch->warned));
    amendment_enforce(shepherd, false);
    set_time_limits(watch);
    watch->alarms[ALARM_RLIMITS] = after(1);
    watch->alarms[ALARM_SAMPLE] = monotonic_usec();
}

static void set_alarms(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    for (enum alarm alarm = 0; alarm < ALARM_COUNT; alarm++)
        watch->alarms[alarm] = NEVER;
    if (!watch->is_job)
        return;
    if (checkpoint_interval_usec(shepherd))
        watch->alarms[ALARM_CHECKPOINT] = monotonic_usec() + checkpoint_interval_usec(shepherd);
    watch->alarms[ALARM_SAMPLE] = next_sample(shepherd, 1);
    watch->start_usec = monotonic_usec();
    set_time_limits(watch);
}

/* Returns when the next is due. */
static uint64_t ring_alarms(struct watch *watch)
{
    uint64_t next = NEVER;
    if (watch->is_job && watch->shepherd->amended.is_new)
        follow_amendment(watch);
    if (watch->is_job && watch->shepherd->census.is_asked)
        watch->alarms[ALARM_SAMPLE] = monotonic_usec();
    for (enum alarm alarm = 0; alarm < ALARM_COUNT; alarm++) {
        if (watch->alarms[alarm] != NEVER && watch->alarms[alarm] <= monotonic_usec()) {
            watch->alarms[alarm] = NEVER;
            ring(watch, alarm);
        }
    }
    if (watch->over_limit)
        grant_wish(watch);
    for (enum alarm alarm = 0; alarm < ALARM_COUNT; alarm++)
        next = MIN(next, watch->alarms[alarm]);
    return next;
}

/* A leader has no child, and waits for the wish to end. */
static int await_step(struct watch *watch, const struct step *step, pid_t child)
{
    struct shepherd *shepherd = watch->shepherd;
    int status = 0;
    set_alarms(watch);
    if (isfinite(procedure_patience(shepherd, step)))
        watch->alarms[ALARM_SCRIPT_TIMEOUT] = after(procedure_patience(shepherd, step));
    while (child || shepherd->wish != WISH_TERMINATE) {
        if (watch->is_job)
            grant_wish(watch);
        else if (step_is_before_job(step) && shepherd->wish == WISH_TERMINATE)
            tree_signal(&shepherd->tree, SIGKILL);
        if (callers_wait(shepherd, shepherd->client, ring_alarms(watch)))
            pass_on(watch, interactive_hear(shepherd));
        attached_start(shepherd);
        if (tree_reap(&shepherd->tree, child, &status))
            break;
    }
    free(TAKE(watch->warned));
    return status;
}

/* From here on, a successor takes the job for started. */
static int note_start(struct shepherd *shepherd, struct error *err)
{
    shepherd->progress.start_usec = now_usec();
    return handover_check_script(shepherd, err) < 0 ? -ENOENT : records_write_progress(shepherd, err);
}

static void note_job(struct shepherd *shepherd, pid_t pid)
{
    shepherd->job = pid;
    shepherd->progress.job_pid = (uint32_t)pid;
    interactive_release(shepherd);
    records_write_progress(shepherd, &(struct error){ 0 }); /* only a successor needs it */
}

/* Open MPI 5's mpirun ends a moment before its daemons. To kill their qrsh would have them accounted as failed. */
static void let_tasks_end(const struct watch *watch, int status)
{
    struct shepherd *shepherd = watch->shepherd;
    const struct run_order *order = &shepherd->launch.order;
    if (watch->is_job && order->tight && status == 0 && watch->granted == WISH_RUN)
        tree_await_program(&shepherd->tree, "qrsh", LAST_TASKS_USEC);
}

int supervise(struct shepherd *shepherd, const struct step *step)
{
    struct watch watch = { .shepherd = shepherd, .is_job = !step->procedure, .method.complaints = -1 };
    AUTO(child_clear) struct child child = { .complaints = -1 };
    struct error err;
    callers_hear(shepherd);
    if (shepherd->launch.order.role == ROLE_LEADER)
        return await_step(&watch, step, 0);
    if (watch.is_job && shepherd->wish == WISH_TERMINATE) {
        fault_record(shepherd, FAULT_AT(FAILED_AFTER_JOB), "it was ended before it began");
        return -1;
    }
    if ((watch.is_job && note_start(shepherd, &err) < 0) || step_start(shepherd, step, &child, &err) < 0) {
        fault_record(shepherd, fault_of_step(step, containment_blame(shepherd)), err.text);
        return -1;
    }
    if (watch.is_job)
        note_job(shepherd, child.pid);
    hook_files_trace(shepherd, "forked \"%s\" with pid %d", step->name, child.pid);
    int status = await_step(&watch, step, child.pid);
    hook_files_trace(shepherd, WIFEXITED(status) ? "%s exited with exit status %d" : "%s exited due to signal %d",
                     step->name, WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    child_clear(&watch.method);
    if (watch.timed_out && WIFSIGNALED(status)) {
        procedure_record_timeout(shepherd, step);
        return -1;
    }
    let_tasks_end(&watch, status);
    struct fault fault = step_read_complaint(shepherd, step, &child, &err);
    if (fault.failed) {
        fault_record(shepherd, fault, err.text);
        return -1;
    }
    return status;
}
