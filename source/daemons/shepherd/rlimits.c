#include "rlimits.h"

#include "containment.h"
#include "fault.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define MOST_PASSES 10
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

static const __rlimit_resource_t of_kernel[LIMIT_COUNT] = {
    [LIMIT_CPU] = RLIMIT_CPU,   [LIMIT_FSIZE] = RLIMIT_FSIZE, [LIMIT_DATA] = RLIMIT_DATA, [LIMIT_STACK] = RLIMIT_STACK,
    [LIMIT_CORE] = RLIMIT_CORE, [LIMIT_RSS] = RLIMIT_RSS,     [LIMIT_VMEM] = RLIMIT_AS,
};

static bool is_rlimit(const struct shepherd *shepherd, enum limit limit)
{
    return limit != LIMIT_VMEM || containment_limits_addresses(shepherd);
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
    const struct run_order *order = &shepherd->launch.order;
    for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT; limit++)
        if (is_rlimit(shepherd, limit) &&
            set_limit(of_kernel[limit], as_rlimit(order, false, limit), as_rlimit(order, true, limit)) < 0)
            return error_errno(err, "can't set the limit h_%s", limit_names[limit]);
    if (set_host_limits(&shepherd->config.execd, err) < 0)
        return -EPERM;
    if (setpriority(PRIO_PROCESS, 0, shepherd->queue.priority) < 0 && errno != EACCES && errno != EPERM)
        return error_errno(err, "can't set the queue's priority");
    return 0;
}

static struct rlimit ordered(const struct run_order *order, enum limit limit)
{
    rlim_t soft = as_rlimit(order, false, limit), hard = as_rlimit(order, true, limit);
    return (struct rlimit){ MIN(soft, hard), hard };
}

void limits_remember(struct shepherd *shepherd)
{
    struct amended *amended = &shepherd->amended;
    for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT && shepherd->job_in_progress; limit++) {
        struct rlimit now = ordered(&shepherd->launch.order, limit);
        struct rlimit *least = &amended->earlier[limit].least, *most = &amended->earlier[limit].most;
        if (!amended->has_earlier)
            *least = *most = now;
        *least = (struct rlimit){ MIN(least->rlim_cur, now.rlim_cur), MIN(least->rlim_max, now.rlim_max) };
        *most = (struct rlimit){ MAX(most->rlim_cur, now.rlim_cur), MAX(most->rlim_max, now.rlim_max) };
    }
    amended->has_earlier |= shepherd->job_in_progress;
}

/* A value below all that the job was ever given is the process's own choice. */
static rlim_t amend(rlim_t present, rlim_t least, rlim_t most, rlim_t wanted)
{
    if (wanted > least && present >= least)
        present = MAX(present, wanted);
    return wanted < most ? MIN(present, wanted) : present;
}

/* If the hard limit cannot be raised, the soft one goes as far as it can. */
static bool change_limit(const struct shepherd *shepherd, pid_t pid, enum limit limit)
{
    struct rlimit least = shepherd->amended.earlier[limit].least, most = shepherd->amended.earlier[limit].most;
    struct rlimit wanted = ordered(&shepherd->launch.order, limit), present;
    if (!is_rlimit(shepherd, limit) ||
        (memcmp(&wanted, &least, sizeof wanted) == 0 && memcmp(&wanted, &most, sizeof wanted) == 0))
        return true;
    if (prlimit(pid, of_kernel[limit], NULL, &present) < 0)
        return errno == ESRCH;
    rlim_t soft = amend(present.rlim_cur, least.rlim_cur, most.rlim_cur, wanted.rlim_cur),
           hard = amend(present.rlim_max, least.rlim_max, most.rlim_max, wanted.rlim_max);
    if (prlimit(pid, of_kernel[limit], &(struct rlimit){ MIN(soft, hard), hard }, NULL) == 0 || errno == ESRCH)
        return true;
    prlimit(pid, of_kernel[limit], &(struct rlimit){ MIN(soft, present.rlim_max), present.rlim_max }, NULL);
    return false;
}

static bool change_all(const struct shepherd *shepherd, const struct ids *pids)
{
    bool done = true;
    for (uint32_t i = 0; i < pids->count; i++)
        for (enum limit limit = LIMIT_CPU; limit < LIMIT_COUNT; limit++)
            done &= change_limit(shepherd, (pid_t)pids->items[i], limit);
    return done;
}

/* In a container root may lack CAP_SYS_RESOURCE, and then reaches only the processes that have its real ids. A child
 * takes those, since the owner can signal whoever has them. */
static bool change_as_owner(const struct shepherd *shepherd, const struct ids *pids)
{
    int status = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(setresgid(shepherd->owner.gid, (gid_t)-1, (gid_t)-1) < 0 ||
              setresuid(shepherd->owner.uid, (uid_t)-1, (uid_t)-1) < 0 || !change_all(shepherd, pids));
    while (child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status))
        kill(child, SIGKILL);
    return status == 0;
}

/* A process may fork while the list is made, so this goes on until no new one turns up. */
bool limits_change(const struct shepherd *shepherd)
{
    AUTO(ids_free) struct ids reached = { 0 };
    bool done = true;
    for (int pass = 0; pass < MOST_PASSES && shepherd->amended.has_earlier; pass++) {
        AUTO(ids_free) struct ids members = { 0 }, fresh = { 0 };
        tree_list_descendants(&shepherd->tree, &members);
        for (uint32_t i = 0; i < members.count; i++)
            if (ids_add(&reached, members.items[i]))
                ids_push(&fresh, members.items[i]);
        if (fresh.count == 0)
            break;
        done &= change_all(shepherd, &fresh) || change_as_owner(shepherd, &fresh);
    }
    return done;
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
