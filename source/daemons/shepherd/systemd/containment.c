/* Containment in a systemd scope. The shepherd stays a subreaper too, which is how it kills the job and learns its I/O.
 *
 * A control group and its counters vanish with its last process. So each scope also holds a keeper, an idle process
 * of the shepherd's that goes only once the counters are read. */
#include "../containment.h"

#include "base/file.h"
#include "base/process.h"
#include "counters.h"
#include "driver.h"
#include "scopes/platform.h"
#include "units.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#define MOST_TRIES 100
#define RETRY_USEC 20000
#define USUAL_WEIGHT 100 /* naming it keeps the controller on, which is costly to switch for each job */
/* The kernel holds a job back just below MemoryHigh, which also has to cover page tables and the like. */
#define NEAR_SOFT_LIMIT 0.9

static struct {
    pid_t keeper;
    struct cgroup cgroup;
    bool suspended, soft_limit_reached;
    bool frozen;    /* wholly or in part, as far as we have asked for it */
    bool signalled; /* with SIGSTOP */
    double most_cache;
    struct usage polled; /* what /proc says */
} scope;

/* Whoever comes first makes the scope, and it goes with its last member. The others wait for it, and do not poll:
 * systemd starts units only while it has no calls to answer. */
static int join_shepherds(const char *top_slice, uint32_t lacks, struct error *err)
{
    AUTO(freep) char *name = xasprintf("%s-shepherds.scope", top_slice), *slice = xasprintf("%s.slice", top_slice);
    AUTO(cgroup_clear) struct cgroup own = { 0 };
    struct unit unit = {
        name,           slice,          "Grid Engine shepherds",   { &(uint32_t){ (uint32_t)getpid() }, 1 },
        .common = true, .lacks = lacks, .cpu_weight = USUAL_WEIGHT
    };
    if (cgroup_find(getpid(), name, &own, err) == 0)
        return 0;
    for (int tries = 0; tries < MOST_TRIES; tries++, usleep(RETRY_USEC)) {
        if (unit_attach(name, getpid(), err) == 0)
            return 0;
        int rc = unit_start(&unit, err);
        if (rc != -EEXIST)
            return rc;
        unit_await_start(name, &(struct error){ 0 }); /* fails if the scope is on its way out */
    }
    return -EBUSY;
}

/* If this fails, each shepherd tries for itself, and tells why it cannot. */
void containment_settle(const char *slice, uint32_t lacks)
{
    join_shepherds(slice, lacks, &(struct error){ 0 });
}

bool containment_limits_addresses(const struct shepherd *shepherd)
{
    return shepherd->config.execd.vmem_rlimit;
}

static char *job_name(const struct run_order *order)
{
    return order->array_step ? xasprintf("%u.%u", order->job, order->task) : xasprintf("%u", order->job);
}

static char *scope_name(const struct launch *launch)
{
    const struct run_order *order = &launch->order;
    AUTO(freep) char *job = job_name(order);
    if (order->role == ROLE_TASK)
        return xasprintf("%s.%s%c%u.%s.scope", launch->slice, job, order->array_step ? '.' : '-', order->number,
                         launch->host);
    return xasprintf("%s.%s%s.scope", launch->slice, job,
                     !order->tight                ? ""
                     : order->role == ROLE_MASTER ? ".master"
                                                  : ".logins");
}

static char *slice_name(const struct launch *launch)
{
    AUTO(freep) char *job = job_name(&launch->order);
    return launch->order.tight ? xasprintf("%s-jobs-%s.slice", launch->slice, job)
                               : xasprintf("%s-jobs.slice", launch->slice);
}

static bool holds_slice(const struct launch *launch)
{
    return launch->order.tight && launch->order.role != ROLE_TASK;
}

static uint64_t memory_limit_of(const struct run_order *order, bool hard)
{
    const struct run_limit *limit = run_order_memory_limit(order, hard);
    return limit && limit->value < 1e18 ? MAX((uint64_t)limit->value, 1) : 0;
}

static uint64_t memory_limit(const struct shepherd *shepherd, bool hard)
{
    return memory_limit_of(&shepherd->launch.order, hard);
}

static char *limited_unit(const struct launch *launch)
{
    return launch->order.tight ? slice_name(launch) : scope_name(launch);
}

static void remove_unit(const char *name)
{
    struct error ignored; /* if systemd is gone for good, so are its units */
    if (unit_signal(name, SIGKILL, &ignored) != -ENOENT)
        unit_stop(name, &ignored);
}

/* The memory, the cores and the weight of a tightly integrated job are set on its slice, so that its tasks share them.
 */
static int start_unit(const struct shepherd *shepherd, struct unit unit, struct error *err)
{
    const struct launch *launch = &shepherd->launch;
    AUTO(freep) char *description =
        xasprintf("Grid Engine job %u of user id %u", launch->order.job, shepherd->owner.uid);
    unit.description = description;
    unit.lacks = launch->lacks;
    if (!unit.slice || !launch->order.tight) {
        unit.cpu_weight = cpu_weight(run_order_slots(&launch->order, launch->host), shepherd->queue.priority);
        unit.memory_high = memory_limit(shepherd, false);
        unit.memory_max = memory_limit(shepherd, true);
        unit.cpus = &launch->cpus;
    }
    int rc = unit_start(&unit, err);
    for (int tries = 0; rc == -EEXIST && tries < MOST_TRIES; tries++) { /* an earlier run of the task has left it */
        remove_unit(unit.name);
        usleep(RETRY_USEC);
        rc = unit_start(&unit, err);
    }
    return rc;
}

int containment_open(struct shepherd *shepherd, struct error *err)
{
    AUTO(freep) char *slice = slice_name(&shepherd->launch);
    if (join_shepherds(shepherd->launch.slice, shepherd->launch.lacks, err) < 0)
        return -EIO;
    driver_prepare(&shepherd->launch.devices);
    return holds_slice(&shepherd->launch) ? start_unit(shepherd, (struct unit){ slice }, err) : 0;
}

static int start_scope(struct shepherd *shepherd, pid_t job, struct error *err)
{
    const struct launch *launch = &shepherd->launch;
    AUTO(freep) char *name = scope_name(launch), *slice = slice_name(launch);
    struct unit unit = { name, slice, .pids = { (uint32_t[]){ (uint32_t)job, (uint32_t)scope.keeper }, 2 },
                         .devices = launch->fenced ? &launch->devices : NULL };
    return start_unit(shepherd, unit, err) < 0 ? -EIO : cgroup_find(job, name, &scope.cgroup, err);
}

/* It has the shepherd's signal mask, so only SIGKILL ends it. */
static int start_keeper(struct shepherd *shepherd, struct error *err)
{
    pid_t parent = getpid();
    scope.keeper = fork();
    if (scope.keeper < 0)
        return error_errno(err, "can't start the job");
    if (scope.keeper == 0) {
        process_close_from(STDERR_FILENO + 1);
        prctl(PR_SET_NAME, "sge_keeper");
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            for (;;)
                pause();
        _exit(0);
    }
    AUTO(freep) char *path = xasprintf("/proc/%d/oom_score_adj", scope.keeper);
    file_write(AT_FDCWD, path, 0, "-1000", strlen("-1000")); /* if this fails, it is still the smallest victim */
    ids_add(&shepherd->tree.spared, (uint32_t)scope.keeper);
    return 0;
}

int containment_fork(struct shepherd *shepherd, pid_t *ret_pid, struct error *err)
{
    int ends[2];
    char go = 0;
    if (start_keeper(shepherd, err) < 0)
        return -EAGAIN;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "can't start the job");
    AUTO(closep) int gate = ends[0], opener = ends[1];
    *ret_pid = fork();
    if (*ret_pid < 0)
        return error_errno(err, "can't start the job");
    if (*ret_pid == 0) {
        close(take_fd(&opener));
        if (read(gate, &go, 1) != 1)
            _exit(1);
        return 0;
    }
    if (start_scope(shepherd, *ret_pid, err) < 0)
        return -EIO;
    return write(opener, &go, 1) < 0 ? error_errno(err, "can't start the job") : 0;
}

/* A leader has no scope until its first login. */
int containment_adopt(struct shepherd *shepherd, pid_t pid, struct error *err)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    if (scope.keeper)
        return unit_attach(name, pid, err);
    return start_keeper(shepherd, err) < 0 ? -EAGAIN : start_scope(shepherd, pid, err);
}

/* A scope that is made later gets the limits from the order. A slice is its holder's to change. */
int containment_amend(struct shepherd *shepherd, const struct run_order *before)
{
    const struct launch *launch = &shepherd->launch;
    AUTO(freep) char *name = limited_unit(launch);
    uint64_t soft = memory_limit(shepherd, false), hard = memory_limit(shepherd, true);
    bool has_new_soft = soft != memory_limit_of(before, false);
    struct error err;
    scope.soft_limit_reached &= !has_new_soft;
    if (launch->order.tight ? !holds_slice(launch) : !scope.keeper || !shepherd->job_in_progress)
        return 0;
    int rc = hard == memory_limit_of(before, true) ? 0 : unit_set_memory_max(name, hard, &err);
    return has_new_soft && unit_set_memory_high(name, soft, &err) < 0 ? -EIO : rc;
}

void containment_warn(struct shepherd *shepherd, int number)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    if (unit_signal(name, number, &(struct error){ 0 }) < 0)
        tree_signal(&shepherd->tree, number);
}

/* The control group has the last word, since systemd's answer may be missing or late. */
static void thaw(const struct shepherd *shepherd)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    if (scope.frozen)
        scope.frozen = unit_freeze(name, false, &(struct error){ 0 }) < 0 && cgroup_is_freezing(&scope.cgroup);
}

/* cgroup v1 and old systemds cannot freeze. A freeze also does not finish while a process waits for a disk or a file
 * server, and yet holds the others. */
void containment_freeze(struct shepherd *shepherd, bool frozen)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    bool needs_signal = scope.signalled || !scope.frozen;
    scope.suspended = frozen;
    if (frozen) {
        scope.frozen = !(shepherd->launch.lacks & LACKS_FREEZING);
        needs_signal = !scope.frozen || unit_freeze(name, true, &(struct error){ 0 }) < 0;
    } else {
        thaw(shepherd);
    }
    if (needs_signal)
        containment_warn(shepherd, frozen ? SIGSTOP : SIGCONT);
    scope.signalled = frozen && needs_signal;
}

bool containment_owes_thaw(struct shepherd *shepherd)
{
    if (!scope.suspended)
        thaw(shepherd);
    return scope.frozen && !scope.suspended;
}

/* The peak includes the files that the job read and wrote, which are not memory that it needs. */
static void account(struct shepherd *shepherd, const struct counters *counters)
{
    enum usage_collection mode = shepherd->config.execd.usage_collection;
    struct usage *usage = &shepherd->report.usage, before = *usage;
    *usage = scope.polled;
    if (mode == COLLECT_PDC)
        return;
    usage->cpu = MAX(MAX(usage->cpu, before.cpu), counters->cpu);
    if (!counters->has_memory)
        return;
    scope.most_cache = MAX(scope.most_cache, counters->cache);
    usage->rss = counters->own;
    usage->maxrss = MAX(MAX(before.maxrss, counters->own),
                        MAX(counters->peak - scope.most_cache, (double)(usage->ru_maxrss_kib * KIB)));
    if (mode != COLLECT_HYBRID) {
        usage->vmem = usage->rss;
        usage->maxvmem = usage->maxrss;
        usage->mem = before.mem + (usage->cpu - before.cpu) * MAX(usage->rss, before.rss) / (double)(KIB * MIB);
    }
}

/* Those of the unit that has the limits. */
static struct counters read_limited(const struct shepherd *shepherd, const struct counters *own)
{
    return shepherd->launch.order.tight ? cgroup_read(&scope.cgroup, true) : *own;
}

static bool ran_out(const struct shepherd *shepherd, const struct counters *own)
{
    return own->oom_killed && memory_limit(shepherd, true) && read_limited(shepherd, own).hit_limit;
}

struct charge containment_sample(struct shepherd *shepherd)
{
    enum usage_collection mode = shepherd->config.execd.usage_collection;
    struct counters counters = cgroup_read(&scope.cgroup, false);
    if (mode == COLLECT_PDC || mode == COLLECT_HYBRID || !counters.has_cpu || !counters.has_memory)
        tree_sample(&shepherd->tree, &scope.polled);
    account(shepherd, &counters);

    double memory = counters.has_memory ? read_limited(shepherd, &counters).own : scope.polled.rss,
           soft = (double)memory_limit(shepherd, false);
    if (soft > 0 && memory > soft * NEAR_SOFT_LIMIT && scope.cgroup.unified && !scope.soft_limit_reached) {
        /* The job gets its signal now. Held back, it could neither act on that nor reach its hard limit. */
        AUTO(freep) char *name = limited_unit(&shepherd->launch);
        scope.soft_limit_reached = unit_set_memory_high(name, 0, &(struct error){ 0 }) == 0;
        return (struct charge){ shepherd->report.usage.cpu, memory, memory, ran_out(shepherd, &counters),
                                .at_soft_memory = true };
    }
    return (struct charge){ shepherd->report.usage.cpu, memory, memory, ran_out(shepherd, &counters),
                            .lacks_others = !counters.has_memory };
}

/* systemd removes a scope that has emptied without being asked, unless it misses that, as in a daemon-reexec. */
static void remove_scope(struct shepherd *shepherd)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    if (tree_spares(&shepherd->tree, (uint32_t)scope.keeper) && kill(scope.keeper, SIGKILL) == 0)
        waitid(P_PID, (id_t)scope.keeper, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
    if (scope.frozen || !cgroup_is_empty(&scope.cgroup) || !cgroup_await_removal(&scope.cgroup))
        remove_unit(name);
}

bool containment_finish(struct shepherd *shepherd)
{
    tree_end_job(&shepherd->tree, &scope.polled);
    struct counters counters = cgroup_read(&scope.cgroup, false);
    bool out_of_memory = ran_out(shepherd, &counters);
    account(shepherd, &counters);
    thaw(shepherd);
    if (scope.keeper)
        remove_scope(shepherd);
    if (counters.oom_killed && !out_of_memory && !shepherd->report.reason)
        shepherd->report.reason = xstrdup("the host ran out of memory, and the kernel killed a process of the job");
    return out_of_memory;
}

/* The slice runs, since we do; so to start it does nothing, unless that contradicts a stop which waits for us. */
bool containment_is_stopping(const struct shepherd *shepherd)
{
    AUTO(freep) char *slice = xasprintf("%s.slice", shepherd->launch.slice);
    return unit_await_start(slice, &(struct error){ 0 }) == -EDEADLK;
}

void containment_close(struct shepherd *shepherd)
{
    AUTO(freep) char *slice = slice_name(&shepherd->launch);
    if (holds_slice(&shepherd->launch))
        remove_unit(slice);
}

void containment_clean_up(struct shepherd *shepherd)
{
    AUTO(freep) char *name = scope_name(&shepherd->launch);
    unit_freeze(name, false, &(struct error){ 0 }); /* newer systemds do not stop a frozen unit */
    remove_unit(name);
    containment_close(shepherd);
}
