#include "rlimits.h"

#include "containment.h"
#include "fault.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define LEAST_MEMORY_BYTES (256 * KIB)
#define MOST_OPEN_FILES 65536 /* as the soft limit; the daemons raise theirs to a size that upsets some programs */

static rlim_t rlimit_of(double value)
{
    return value < 1e18 ? (rlim_t)value : RLIM_INFINITY;
}

/* As in Grid Engine, where such jobs run: these are meant as megabytes, or as nothing. */
static const double floors[LIMIT_COUNT] = { [LIMIT_CPU] = 2,     [LIMIT_FSIZE] = 15 * KIB, [LIMIT_DATA] = 10 * MIB,
                                            [LIMIT_STACK] = MIB, [LIMIT_RSS] = 10 * MIB,   [LIMIT_VMEM] = 10 * MIB };

static rlim_t as_rlimit(const struct run_order *order, bool hard, enum limit limit)
{
    const struct run_limit *given = run_order_limit(order, hard, limit);
    return given ? rlimit_of(MAX(given->value, floors[limit])) : RLIM_INFINITY;
}

/* Without the right to raise it, the present hard limit is the most there is. */
static int set_limit(__rlimit_resource_t resource, rlim_t soft, rlim_t hard)
{
    struct rlimit present;
    if (setrlimit(resource, &(struct rlimit){ MIN(soft, hard), hard }) == 0)
        return 0;
    if (getrlimit(resource, &present) < 0)
        return -errno;
    return setrlimit(resource, &(struct rlimit){ MIN(soft, present.rlim_max), present.rlim_max });
}

/* Those of execd_params. One value of a pair serves for both. */
static int set_host_limits(const struct execd_params *params, struct error *err)
{
    static const __rlimit_resource_t resources[HOST_LIMIT_COUNT] = { RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_MEMLOCK,
                                                                     RLIMIT_LOCKS };
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) < 0 ||
        set_limit(RLIMIT_NOFILE, MIN(files.rlim_cur, MOST_OPEN_FILES), files.rlim_max) < 0)
        return error_errno(err, "can't set the limit on open files");
    for (enum host_limit limit = 0; limit < HOST_LIMIT_COUNT; limit++) {
        const struct amount *soft = &params->soft[limit], *hard = &params->hard[limit];
        if ((soft->text || hard->text) && set_limit(resources[limit], rlimit_of((soft->text ? soft : hard)->value),
                                                    rlimit_of((hard->text ? hard : soft)->value)) < 0)
            return error_errno(err, "can't set a limit of execd_params");
    }
    return 0;
}

/* Such a job would start, and be killed at the first look at its usage. */
int limits_check(const struct shepherd *shepherd, struct error *err)
{
    const struct run_limit *limit = run_order_memory_limit(&shepherd->launch.order, true);
    if (!limit || limit->value >= LEAST_MEMORY_BYTES)
        return 0;
    AUTO(freep) char *text = limit_describe(limit);
    return error_set(err, -EINVAL, "no program can run with the limit %s", text);
}

int limits_set(const struct shepherd *shepherd, struct error *err)
{
    static const __rlimit_resource_t resources[LIMIT_COUNT] = {
        [LIMIT_CPU] = RLIMIT_CPU,     [LIMIT_FSIZE] = RLIMIT_FSIZE, [LIMIT_DATA] = RLIMIT_DATA,
        [LIMIT_STACK] = RLIMIT_STACK, [LIMIT_CORE] = RLIMIT_CORE,   [LIMIT_RSS] = RLIMIT_RSS,
        [LIMIT_VMEM] = RLIMIT_AS,
    };
    const struct run_order *order = &shepherd->launch.order;
    for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT; limit++)
        if ((limit != LIMIT_VMEM || containment_limits_addresses(shepherd)) &&
            set_limit(resources[limit], as_rlimit(order, false, limit), as_rlimit(order, true, limit)) < 0)
            return error_errno(err, "can't set the limit h_%s", limit_names[limit]);
    if (set_host_limits(&shepherd->config.execd, err) < 0)
        return -EPERM;
    if (setpriority(PRIO_PROCESS, 0, shepherd->queue.priority) < 0 && errno != EACCES && errno != EPERM)
        return error_errno(err, "can't set the queue's priority");
    return 0;
}

int limits_bind(const struct ids *cpus, pid_t pid, struct error *err)
{
    size_t most = 0;
    if (cpus->count == 0)
        return 0;
    for (uint32_t i = 0; i < cpus->count; i++)
        most = MAX(most, cpus->items[i]);
    size_t size = CPU_ALLOC_SIZE(most + 1);
    AUTO(freep) cpu_set_t *set = xcalloc(1, size);
    for (uint32_t i = 0; i < cpus->count; i++)
        CPU_SET_S(cpus->items[i], size, set);
    return sched_setaffinity(pid, size, set) < 0 ? error_errno(err, "can't bind the job to its cores") : 0;
}

/* A job that is bound to several nodes gets its memory near the core that asks, as any process does. */
int limits_bind_memory(const struct shepherd *shepherd, struct error *err)
{
    enum { BITS = CHAR_BIT * sizeof(unsigned long), MOST_NODES = 1024 };
    const struct ids *nodes = &shepherd->launch.memory_nodes;
    const char *policy = shepherd->spec.memory_binding;
    unsigned long mask[MOST_NODES / BITS] = { 0 };
    if (!policy || nodes->count == 0)
        return 0;
    int mode = streq(policy, "round_robin")                  ? MPOL_INTERLEAVE
               : streq(policy, "cores:strict")               ? MPOL_BIND
               : streq(policy, "cores") && nodes->count == 1 ? MPOL_PREFERRED
                                                             : MPOL_LOCAL;
    for (uint32_t i = 0; i < nodes->count && nodes->items[i] < MOST_NODES && mode != MPOL_LOCAL; i++)
        mask[nodes->items[i] / BITS] |= 1UL << nodes->items[i] % BITS;
    /* With one node all policies are alike, and its kernel may know none. */
    return syscall(SYS_set_mempolicy, mode, mask, MOST_NODES + 1) < 0 && shepherd->launch.has_many_nodes
               ? error_errno(err, "can't set the memory policy of -mbind %s", policy)
               : 0;
}
