#include "supervise.h"

#include "base/signals.h"
#include "callers.h"
#include "checkpoint.h"
#include "containment.h"
#include "handover.h"
#include "interactive.h"
#include "records.h"
#include "start.h"

#include <sys/socket.h>
#include <sys/wait.h>

#define JOB_PID_SECONDS 0.1 /* a file in the spool is a twentieth of the cost of a short task */

enum alarm {
    ALARM_SAMPLE,
    ALARM_SOFT_RT,
    ALARM_HARD_RT,
    ALARM_AFTER_SOFT_RT,
    ALARM_SUSPEND,
    ALARM_TERMINATE,
    ALARM_CHECKPOINT,
    ALARM_MIGRATE,
    ALARM_THAW,
    ALARM_JOB_PID,
    ALARM_COUNT
};

struct watch {
    struct shepherd *shepherd;
    bool is_job, warned;
    enum run_wish granted;
    uint64_t alarms[ALARM_COUNT]; /* on the monotonic clock */
};

static void kill_for_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    fault_record_limit(shepherd, limit);
    tree_signal(&shepherd->tree, SIGKILL);
}

/* A queue's method, which is a signal or a procedure, stands in for the usual signal. */
static void apply_method(struct shepherd *shepherd, const char *method, int usual)
{
    AUTO(child_clear) struct child helper = { .complaints = -1 };
    int number = method ? signal_parse(method) : 0;
    struct step step = { .procedure = method, .name = "method", .failure = FAILED_AFTER_JOB };
    if (number)
        containment_warn(shepherd, number);
    else if (method && shepherd->job && step_start(shepherd, &step, &helper, &(struct error){ 0 }) == 0)
        return;
    else if (usual == SIGKILL)
        tree_signal(&shepherd->tree, SIGKILL);
    else
        containment_freeze(shepherd, usual == SIGSTOP);
}

/* Limits are checked even where usage is not wanted. */
static uint64_t next_sample(const struct shepherd *shepherd)
{
    const struct run_order *order = &shepherd->launch.order;
    uint64_t interval = config_poll_interval_usec(&shepherd->config);
    if (!interval || shepherd->config.execd.usage_collection == COLLECT_NOTHING) {
        if (!run_order_memory_limit(order, true) && !run_order_memory_limit(order, false) &&
            !run_order_limit(order, true, LIMIT_CPU) && !run_order_limit(order, false, LIMIT_CPU))
            return NEVER;
    }
    return monotonic_usec() + (interval ? interval : USEC_PER_SEC);
}

static void warn_of_limit(struct watch *watch, const struct run_limit *limit)
{
    if (watch->warned)
        return;
    watch->warned = true;
    fault_name_limit(watch->shepherd, limit);
    containment_warn(watch->shepherd, SIGXCPU);
}

static void sample(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    struct usage *usage = &shepherd->report.usage;
    AUTO(buf_free) struct buf packed = { 0 };
    struct charge charge = containment_sample(shepherd);
    if (charge.out_of_memory)
        kill_for_limit(shepherd, run_order_memory_limit(&shepherd->launch.order, true));
    else if (charge.at_soft_memory)
        warn_of_limit(watch, run_order_memory_limit(&shepherd->launch.order, false));
    const struct {
        enum limit limit;
        double used;
    } polled[] = { { LIMIT_CPU, charge.cpu }, { LIMIT_VMEM, charge.vmem }, { LIMIT_RSS, charge.rss } };
    for (size_t i = 0; i < ARRAY_SIZE(polled); i++) {
        const struct run_limit *hard = run_order_limit(&shepherd->launch.order, true, polled[i].limit);
        const struct run_limit *soft = run_order_limit(&shepherd->launch.order, false, polled[i].limit);
        if (hard && polled[i].used > hard->value)
            kill_for_limit(shepherd, hard);
        else if (soft && polled[i].used > soft->value)
            warn_of_limit(watch, soft);
    }
    object_pack(&usage_type, usage, &packed);
    /* If execd is slow, the next sample will do. */
    if (shepherd->control >= 0 && shepherd->config.execd.usage_collection != COLLECT_NOTHING)
        send(shepherd->control, packed.data, packed.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    watch->alarms[ALARM_SAMPLE] = next_sample(shepherd);
}

static uint64_t after(double seconds)
{
    return monotonic_usec() + seconds_to_usec(seconds);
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
        fault_name_limit(shepherd, run_time);
        containment_warn(shepherd, SIGUSR1);
        watch->alarms[ALARM_AFTER_SOFT_RT] = after(shepherd->queue.notify.value);
        break;
    case ALARM_SUSPEND:
        apply_method(shepherd, shepherd->queue.suspend_method, SIGSTOP);
        break;
    case ALARM_TERMINATE:
        apply_method(shepherd, shepherd->queue.terminate_method, SIGKILL);
        break;
    case ALARM_CHECKPOINT:
        if (watch->granted == WISH_RUN)
            checkpoint_take(shepherd);
        watch->alarms[alarm] = monotonic_usec() + checkpoint_interval_usec(shepherd);
        break;
    case ALARM_MIGRATE:
        tree_signal(&shepherd->tree, SIGKILL);
        break;
    case ALARM_THAW:
        watch->alarms[alarm] = containment_owes_thaw(shepherd) ? after(1) : NEVER;
        break;
    case ALARM_JOB_PID: /* only a successor that has lost the mark needs it */
        records_write_pid(shepherd, SHEPHERD_JOB_PID, shepherd->job, &(struct error){ 0 });
        break;
    default:
        kill_for_limit(shepherd, run_time);
    }
}

/* With -notify the job gets a warning, and the queue's notify time, first. */
static void announce(struct watch *watch, enum alarm alarm, const char *warning)
{
    struct shepherd *shepherd = watch->shepherd;
    bool notify = shepherd->spec.notify && shepherd->queue.notify.value > 0;
    if (notify && warning && signal_parse_short(warning))
        containment_warn(shepherd, signal_parse_short(warning));
    watch->alarms[alarm] = after(notify ? shepherd->queue.notify.value : 0);
}

static void grant_wish(struct watch *watch)
{
    struct shepherd *shepherd = watch->shepherd;
    if (shepherd->wish == watch->granted || (shepherd->migrating && shepherd->wish != WISH_TERMINATE))
        return;
    bool stopped = watch->granted == WISH_SUSPEND && watch->alarms[ALARM_SUSPEND] == NEVER;
    bool needs_to_run = shepherd->wish != WISH_TERMINATE || shepherd->spec.notify || shepherd->queue.terminate_method;
    watch->alarms[ALARM_SUSPEND] = NEVER;
    watch->granted = checkpoint_migrates(shepherd) ? WISH_MIGRATE : shepherd->wish;
    if (stopped && needs_to_run) {
        apply_method(shepherd, shepherd->queue.resume_method, SIGCONT);
        watch->alarms[ALARM_THAW] = after(1);
    }
    if (watch->granted == WISH_MIGRATE)
        watch->alarms[ALARM_MIGRATE] = after(checkpoint_migrate(shepherd));
    else if (shepherd->wish == WISH_SUSPEND)
        announce(watch, ALARM_SUSPEND, shepherd->config.execd.notify_susp);
    else if (shepherd->wish == WISH_TERMINATE)
        announce(watch, ALARM_TERMINATE, shepherd->config.execd.notify_kill);
}

static void set_alarms(struct watch *watch)
{
    const struct shepherd *shepherd = watch->shepherd;
    const struct run_limit *soft = run_order_limit(&shepherd->launch.order, false, LIMIT_RT),
                           *hard = run_order_limit(&shepherd->launch.order, true, LIMIT_RT);
    for (enum alarm alarm = 0; alarm < ALARM_COUNT; alarm++)
        watch->alarms[alarm] = NEVER;
    if (!watch->is_job)
        return;
    if (checkpoint_interval_usec(shepherd))
        watch->alarms[ALARM_CHECKPOINT] = monotonic_usec() + checkpoint_interval_usec(shepherd);
    watch->alarms[ALARM_JOB_PID] = shepherd->job ? after(JOB_PID_SECONDS) : NEVER;
    watch->alarms[ALARM_SAMPLE] = next_sample(shepherd);
    watch->alarms[ALARM_SOFT_RT] = soft ? after(soft->value) : NEVER;
    watch->alarms[ALARM_HARD_RT] = hard ? after(hard->value) : NEVER;
}

/* The kernel enforces these on each process, before a sample can show it. */
static void blame_limit(struct shepherd *shepherd, int status)
{
    const struct run_order *order = &shepherd->launch.order;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const struct run_limit *cpu = run_order_limit(order, number == SIGKILL, LIMIT_CPU),
                           *size = run_order_limit(order, true, LIMIT_FSIZE);
    if (cpu && (number == SIGKILL || number == SIGXCPU) && tree_reaped_cpu(&shepherd->tree) >= cpu->value - 0.1)
        fault_name_limit(shepherd, cpu);
    else if (size && number == SIGXFSZ)
        fault_name_limit(shepherd, size);
}

/* Returns when the next is due. */
static uint64_t ring_alarms(struct watch *watch)
{
    uint64_t next = NEVER;
    for (enum alarm alarm = 0; alarm < ALARM_COUNT; alarm++) {
        if (watch->alarms[alarm] != NEVER && watch->alarms[alarm] <= monotonic_usec()) {
            watch->alarms[alarm] = NEVER;
            ring(watch, alarm);
        }
    }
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
    while (child || shepherd->wish != WISH_TERMINATE) {
        if (watch->is_job)
            grant_wish(watch);
        else if (step_is_before_job(step) && shepherd->wish == WISH_TERMINATE)
            tree_signal(&shepherd->tree, SIGKILL);
        if (callers_wait(shepherd, shepherd->client, ring_alarms(watch)))
            interactive_hear(shepherd);
        if (tree_reap(&shepherd->tree, child, &status))
            break;
    }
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

int supervise(struct shepherd *shepherd, const struct step *step)
{
    struct watch watch = { .shepherd = shepherd, .is_job = !step->procedure };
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
        fault_record(shepherd, fault_of_step(step, BLAME_HOST), err.text);
        return -1;
    }
    if (watch.is_job)
        note_job(shepherd, child.pid);
    int status = await_step(&watch, step, child.pid);
    struct fault fault = step_read_complaint(shepherd, step, &child, &err);
    if (fault.failed) {
        fault_record(shepherd, fault, err.text);
        return -1;
    }
    if (watch.is_job)
        blame_limit(shepherd, status);
    return status;
}
