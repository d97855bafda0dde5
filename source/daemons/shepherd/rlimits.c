#include "rlimits.h"

#include "containment.h"

#include <sched.h>
#include <sys/resource.h>

#define MOST_OPEN_FILES 65536 /* as the soft limit; the daemons raise theirs to a size that upsets some programs */

static rlim_t rlimit_of(double value)
{
    return value < 1e18 ? (rlim_t)value : RLIM_INFINITY;
}

static rlim_t as_rlimit(const struct run_limit *limit)
{
    return limit ? rlimit_of(limit->value) : RLIM_INFINITY;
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

/* No program can be loaded with less. The kernel finds that out too late for exec to fail. */
static size_t least_of(const struct shepherd *shepherd, enum limit limit, bool hard)
{
    if (limit == LIMIT_VMEM && containment_limits_addresses(shepherd))
        return 2 * MIB;
    if (limit == LIMIT_VMEM || limit == LIMIT_RSS)
        return hard && shepherd->launch.slice ? 256 * KIB : 0;
    return limit == LIMIT_DATA ? 64 * KIB : limit == LIMIT_STACK ? 8 * KIB : 0;
}

int limits_check(const struct shepherd *shepherd, struct error *err)
{
    for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT; limit++) {
        for (int hard = 1; hard >= 0; hard--) {
            double least = (double)least_of(shepherd, limit, hard);
            const struct run_limit *given = least > 0 ? run_order_limit(&shepherd->launch.order, hard, limit) : NULL;
            if (given && given->value < least)
                return error_set(err, -EINVAL, "no program can start with the limit %s=%s", given->name,
                                 given->requested);
        }
    }
    return 0;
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
            set_limit(resources[limit], as_rlimit(run_order_limit(order, false, limit)),
                      as_rlimit(run_order_limit(order, true, limit))) < 0)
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
