/* Waiting for a step, while obeying execd and holding the job to its limits. */
#include "base/signals.h"
#include "containment.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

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
    ALARM_COUNT
};

struct watch {
    struct shepherd *shepherd;
    bool is_job, warned;
    enum run_wish granted;
    uint64_t alarms[ALARM_COUNT]; /* on the monotonic clock */
};

void shepherd_fail(struct shepherd *shepherd, enum failure failed, const char *reason)
{
    if (shepherd->report.failed)
        return;
    shepherd->report.failed = failed;
    if (!shepherd->report.reason)
        shepherd->report.reason = xstrdup(reason);
}

static void name_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    free(shepherd->report.reason);
    shepherd->report.reason = xasprintf("exceeded its limit %s=%s", limit->name, limit->requested);
}

void shepherd_fail_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    name_limit(shepherd, limit);
    shepherd_fail(shepherd, FAILED_LIMIT, NULL);
}

static void kill_for_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    shepherd_fail_limit(shepherd, limit);
    tree_signal(&shepherd->tree, SIGKILL);
}

/* A queue's method, which is a signal or a procedure, stands in for the usual signal. */
static void apply_method(struct shepherd *shepherd, const char *method, int usual)
{
    AUTO(closep) int complaints = -1;
    pid_t helper;
    int number = method ? signal_parse(method) : 0;
    struct step step = { .procedure = method, .name = "method", .failure = FAILED_AFTER_JOB };
    if (number)
        containment_warn(shepherd, number);
    else if (method && shepherd->job && step_start(shepherd, &step, &helper, &complaints, &(struct error){ 0 }) == 0)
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
    name_limit(watch->shepherd, limit);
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
        name_limit(shepherd, run_time);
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

/* Returns whether `fd` can be read. */
static bool wait_for_news(struct shepherd *shepherd, int fd, uint64_t until)
{
    enum { AWAITED, SIGNALS, HOLDER, LISTENER, CONTROL };
    struct pollfd sources[] = { [AWAITED] = { fd, POLLIN, 0 },
                                [SIGNALS] = { shepherd->signals, POLLIN, 0 },
                                [HOLDER] = { shepherd->wish == WISH_TERMINATE ? -1 : shepherd->holder, POLLIN, 0 },
                                [LISTENER] = { SHEPHERD_LISTENER_FD, POLLIN, 0 },
                                [CONTROL] = { shepherd->control, POLLIN, 0 } };
    struct signalfd_siginfo signal;
    uint64_t now = monotonic_usec();
    poll(sources, ARRAY_SIZE(sources),
         until == NEVER ? -1
         : until <= now ? 0
                        : (int)MIN((until - now) / 1000 + 1, INT32_MAX));
    if (sources[SIGNALS].revents && read(shepherd->signals, &signal, sizeof signal) < 0)
        return false;
    if (sources[LISTENER].revents || sources[CONTROL].revents)
        callers_hear(shepherd);
    if (sources[HOLDER].revents)
        shepherd->wish = WISH_TERMINATE;
    return sources[AWAITED].revents != 0;
}

bool supervise_await(struct shepherd *shepherd, int fd, uint64_t patience_usec, uint64_t grace_usec)
{
    uint64_t until = patience_usec == NEVER ? NEVER : monotonic_usec() + patience_usec;
    do {
        if (shepherd->wish == WISH_TERMINATE)
            until = MIN(until, monotonic_usec() + grace_usec);
        if (wait_for_news(shepherd, fd, until))
            return true;
    } while (monotonic_usec() < until);
    return false;
}

void supervise_await_helper(struct shepherd *shepherd)
{
    int status;
    while (shepherd->tree.helper && !tree_reap(&shepherd->tree, shepherd->tree.helper, &status) &&
           shepherd->wish != WISH_TERMINATE)
        wait_for_news(shepherd, -1, NEVER);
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
        name_limit(shepherd, cpu);
    else if (size && number == SIGXFSZ)
        name_limit(shepherd, size);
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
    bool comes_before_job = step->failure == FAILED_IN_PROLOG || step->failure == FAILED_IN_PE_START;
    int status = 0;
    set_alarms(watch);
    while (child || shepherd->wish != WISH_TERMINATE) {
        if (watch->is_job)
            grant_wish(watch);
        else if (comes_before_job && shepherd->wish == WISH_TERMINATE)
            tree_signal(&shepherd->tree, SIGKILL);
        if (wait_for_news(shepherd, shepherd->client, ring_alarms(watch)))
            interactive_hear(shepherd);
        if (tree_reap(&shepherd->tree, child, &status))
            break;
    }
    return status;
}

int supervise(struct shepherd *shepherd, const struct step *step)
{
    struct watch watch = { .shepherd = shepherd, .is_job = !step->procedure };
    AUTO(closep) int complaints = -1;
    struct error err;
    pid_t child;
    callers_hear(shepherd);
    if (shepherd->launch.order.role == ROLE_LEADER)
        return await_step(&watch, step, 0);
    if (watch.is_job && shepherd->wish == WISH_TERMINATE) {
        shepherd_fail(shepherd, FAILED_AFTER_JOB, "it was ended before it began");
        return -1;
    }
    if (step_start(shepherd, step, &child, &complaints, &err) < 0) {
        shepherd_fail(shepherd, step->failure, err.text);
        return -1;
    }
    if (watch.is_job) {
        AUTO(freep) char *pid = xasprintf("%d\n", child);
        shepherd->job = child;
        interactive_release(shepherd);
        shepherd_write(shepherd, SHEPHERD_JOB_PID, pid, strlen(pid)); /* only a successor needs it */
    }
    int status = await_step(&watch, step, child);
    enum failure failed = step_read_complaint(complaints, &err);
    if (failed) {
        shepherd_fail(shepherd, failed, err.text);
        return -1;
    }
    if (watch.is_job)
        blame_limit(shepherd, status);
    return status;
}
