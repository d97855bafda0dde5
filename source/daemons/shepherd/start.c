/* From fork() to the threshold of a user's program. */
#include "base/file.h"
#include "base/signals.h"
#include "containment.h"

#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <sys/resource.h>

#define MOST_OPEN_FILES 65536 /* as the soft limit; the daemons raise theirs to a size that upsets some programs */

struct complaint {
    enum failure failed;
    struct error err;
};

int person_find(const char *name, struct person *ret, struct error *err)
{
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    if (!entry)
        return error_set(err, -ENOENT, "can't get password entry for user \"%s\"", text_or(name, ""));
    if (geteuid() != 0 && entry->pw_uid != geteuid())
        return error_set(err, -EPERM, "sge_execd does not run as root here, so it cannot act as \"%s\"", name);
    *ret = (struct person){ xstrdup(name), xstrdup(entry->pw_dir), entry->pw_uid, entry->pw_gid, { 0 } };
    for (int count = 64;;) {
        AUTO(freep) gid_t *groups = xcalloc((size_t)count, sizeof *groups);
        if (getgrouplist(name, ret->gid, groups, &count) < 0)
            continue;
        for (int i = 0; i < count; i++)
            ids_push(&ret->groups, groups[i]);
        return 0;
    }
}

/* With `for_good` unset, root can be taken up again. */
static int become(const struct shepherd *shepherd, struct person *person, bool for_good, struct error *err)
{
    if (getuid() != 0)
        return 0;
    if (shepherd->launch.tracking_gid && person->groups.count < sysconf(_SC_NGROUPS_MAX))
        ids_push(&person->groups, shepherd->launch.tracking_gid);
    if (seteuid(0) < 0 || setgroups(person->groups.count, person->groups.items) < 0 || setgid(person->gid) < 0 ||
        (for_good ? setuid(person->uid) : seteuid(person->uid)) < 0)
        return error_errno(err, "can't become user \"%s\"", person->name);
    return 0;
}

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

static int set_limits(const struct shepherd *shepherd, struct error *err)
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

static int bind_to_cores(const struct ids *cpus, struct error *err)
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
    return sched_setaffinity(0, size, set) < 0 ? error_errno(err, "can't bind the job to its cores") : 0;
}

static enum failure prepare_and_exec(struct shepherd *shepherd, const struct step *step, struct error *err)
{
    struct job_files files = { 0 };
    struct strv environment = { 0 };
    struct person runner;
    AUTO(freep) char *other = step->procedure ? procedure_user(step->procedure) : NULL;
    bool as_other = other && !streq(other, shepherd->owner.name);
    signals_reset();
    if (setsid() < 0 || (as_other && person_find(other, &runner, err) < 0) ||
        (!step->procedure && (set_limits(shepherd, err) < 0 || bind_to_cores(&shepherd->launch.cpus, err) < 0)) ||
        become(shepherd, &shepherd->owner, !as_other, err) < 0)
        return step->failure;

    enum failure failed = files_open(shepherd, step->of_pe, &files, err);
    if (failed)
        return failed;
    environment_build(shepherd, &files, &environment);
    if (!step->procedure)
        return command_exec_job(shepherd, &environment, err);
    if (as_other) {
        environment_make_safe(&environment, &runner);
        if (become(shepherd, &runner, true, err) < 0)
            return step->failure;
    }
    return command_exec_hook(shepherd, step, &environment, err);
}

int step_start(struct shepherd *shepherd, const struct step *step, pid_t *ret_pid, int *ret_complaints,
               struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(err, "can't start the %s", step->name);
    AUTO(closep) int reading = ends[0], writing = ends[1];
    if (!step->procedure && containment_fork(shepherd, ret_pid, err) < 0)
        return -EIO;
    if (step->procedure && (*ret_pid = fork()) < 0)
        return error_errno(err, "can't start the %s", step->name);
    if (*ret_pid == 0) {
        struct complaint complaint = { 0 };
        complaint.failed = prepare_and_exec(shepherd, step, &complaint.err);
        _exit(write(writing, &complaint, sizeof complaint) < 0 ? 126 : 127);
    }
    *ret_complaints = take_fd(&reading);
    return 0;
}

enum failure step_read_complaint(int complaints, struct error *err)
{
    struct complaint complaint;
    if (read(complaints, &complaint, sizeof complaint) != sizeof complaint)
        return FAILED_NOT;
    /* The child was its owner's by then, so these bytes may be anything. */
    error_format(err, 1, "%.*s", (int)sizeof complaint.err.text, complaint.err.text);
    bool about_job = complaint.failed == FAILED_TO_OPEN_FILE || complaint.failed == FAILED_NO_SHELL ||
                     complaint.failed == FAILED_NO_DIRECTORY;
    return about_job || complaint.failed <= FAILED_IN_EPILOG ? complaint.failed : FAILED_TO_START;
}
