/* Waiting for jobs, and telling how they ended. */
#include "control.h"

#include "base/signals.h"

/* The bits of `stat` are Grid Engine's. The exit status or the signal stands above them. */
enum { STAT_EXITED = 1, STAT_SIGNALLED = 2, STAT_CORE = 4, STAT_ABORTED = 8, STAT_CODE_SHIFT = 4 };

static int read_timeout(long timeout, uint64_t *ret_deadline_usec, struct diagnosis why)
{
    if (timeout < DRMAA_TIMEOUT_WAIT_FOREVER)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "%ld is not a timeout", timeout);
    *ret_deadline_usec = timeout < 0 ? UINT64_MAX : monotonic_usec() + seconds_to_usec((double)timeout);
    return 0;
}

static int stat_of(const struct ending *ending)
{
    const struct run_report *report = &ending->report;
    if (ending->kind == OUTCOME_SIGNALLED)
        return STAT_SIGNALLED | (report->core_dumped ? STAT_CORE : 0) | (int)(report->signal << STAT_CODE_SHIFT);
    return ending->kind == OUTCOME_EXITED ? STAT_EXITED | (int)(report->exit_status << STAT_CODE_SHIFT) : STAT_ABORTED;
}

static double whole_seconds(uint64_t usec)
{
    return usec_to_seconds(usec - usec % USEC_PER_SEC);
}

static drmaa_attr_values_t *list_usage(const struct ending *ending)
{
    USE_PLAIN_NUMBERS();
    const struct run_report *report = &ending->report;
    const struct usage *usage = &report->usage;
    struct strv entries = { 0 };
    /* clang-format off */
    const struct {
        const char *name;
        double value; /* Linux leaves some of getrusage() at 0 */
    } values[] = {
        { "io", usage->io }, { "iow", usage->iow }, { "mem", usage->mem }, { "cpu", usage->cpu },
        { "vmem", usage->vmem }, { "maxvmem", usage->maxvmem },
        { "submission_time", whole_seconds(ending->submitted_usec) }, { "priority", ending->priority },
        { "exit_status", report->exit_status }, { "signal", report->signal },
        { "start_time", whole_seconds(report->start_usec) }, { "end_time", whole_seconds(report->end_usec) },
        { "ru_wallclock", usec_to_seconds(report->end_usec - MIN(report->end_usec, report->start_usec)) },
        { "ru_utime", usage->utime }, { "ru_stime", usage->stime }, { "ru_maxrss", (double)usage->ru_maxrss_kib },
        { "ru_ixrss" }, { "ru_ismrss" }, { "ru_idrss" }, { "ru_isrss" },
        { "ru_minflt", (double)usage->minflt }, { "ru_majflt", (double)usage->majflt }, { "ru_nswap" },
        { "ru_inblock", (double)usage->inblock }, { "ru_oublock", (double)usage->oublock },
        { "ru_msgsnd" }, { "ru_msgrcv" }, { "ru_nsignals" },
        { "ru_nvcsw", (double)usage->nvcsw }, { "ru_nivcsw", (double)usage->nivcsw },
        { "acct_cpu", usage->cpu }, { "acct_mem", usage->mem }, { "acct_io", usage->io }, { "acct_iow", usage->iow },
        { "acct_maxvmem", usage->maxvmem },
    };
    /* clang-format on */
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        strv_push_owned(&entries, xasprintf("%s=%.4f", values[i].name, values[i].value));
    return list_out(&entries);
}

/* With the lock held. `id` is NULL for any task. */
static int await_task(struct membership *membership, const struct task_id *id, uint64_t deadline_usec,
                      struct task **ret, struct diagnosis why)
{
    struct roster *roster = &membership->roster;
    for (int code = 0;; code = membership_await_news(membership, deadline_usec, why)) {
        if (code)
            return code;
        *ret = id ? roster_find(roster, *id) : TAILQ_FIRST(&roster->ended);
        if (*ret && (*ret)->result)
            return 0;
        if (id && !*ret)
            return fail(why, DRMAA_ERRNO_INVALID_JOB, "job %s is not of this session, or has been reaped",
                        task_name(*id).text);
        if (!id && TAILQ_EMPTY(&roster->lasting))
            return fail(why, DRMAA_ERRNO_INVALID_JOB, "the session has no job left to wait for");
    }
}

int drmaa_wait(const char *job_id, char *ended_id, size_t size, int *stat, signed long timeout,
               drmaa_attr_values_t **usage, char *diagnosis, size_t diagnosis_size)
{
    AUTO(membership_release) struct membership *membership = membership_acquire(DIAGNOSIS);
    bool any = streq(job_id, DRMAA_JOB_IDS_SESSION_ANY);
    uint64_t deadline;
    struct task_id id;
    struct task *task;
    if (!membership)
        return DRMAA_ERRNO_NO_ACTIVE_SESSION;
    HOLD_LOCK(membership);
    int code = any ? 0 : read_job_id(job_id, &id, DIAGNOSIS);
    if (code || (code = read_timeout(timeout, &deadline, DIAGNOSIS)) ||
        (code = await_task(membership, any ? NULL : &id, deadline, &task, DIAGNOSIS)) ||
        (ended_id && (code = copy_out(task_name(task->id).text, ended_id, size, DIAGNOSIS))))
        return code;

    const struct result *result = task->result;
    roster_reap(&membership->roster, task);
    if (stat)
        *stat = result->lost ? 0 : stat_of(&result->ending);
    if (usage)
        *usage = result->lost ? NULL : list_usage(&result->ending);
    if (result->lost)
        return fail(DIAGNOSIS, DRMAA_ERRNO_NO_RUSAGE, "the end of job %s is no longer known; see qacct -j %u",
                    task_name(task->id).text, task->id.job);
    diagnose(DIAGNOSIS, "%s", text_or(result->ending.report.reason, ""));
    return 0;
}

/* `ids` has a job and a task in turn. */
static void push_id(struct ids *ids, struct task_id id)
{
    ids_push(ids, id.job);
    ids_push(ids, id.task);
}

static void add_all(struct membership *membership, struct ids *ids)
{
    HOLD_LOCK(membership);
    const struct task *task;
    TAILQ_FOREACH (task, &membership->roster.lasting, link)
        push_id(ids, task->id);
    TAILQ_FOREACH (task, &membership->roster.ended, link)
        push_id(ids, task->id);
}

/* A job that nobody knows has been reaped, and so has ended. One that qmaster has, and the session lacks, has not. */
static int add_one(struct membership *membership, const char *text, struct ids *ids, struct diagnosis why)
{
    struct standing standing = { 0 };
    struct task_id id;
    int code = read_job_id(text, &id, why);
    if (code)
        return code;
    bool known = roster_find(&membership_lock(membership)->roster, id);
    membership_unlock(&membership);
    if (known)
        push_id(ids, id);
    else if ((code = ask_standing(membership, id, &standing, why)) == 0 && standing.job)
        return fail(why, DRMAA_ERRNO_INVALID_JOB, "job %s is %s", text,
                    standing.whole_array ? "an array; name its tasks" : "not of this session");
    return code;
}

int drmaa_synchronize(const char *job_ids[], signed long timeout, int dispose, char *diagnosis, size_t diagnosis_size)
{
    AUTO(membership_release) struct membership *membership = membership_acquire(DIAGNOSIS);
    AUTO(ids_free) struct ids ids = { 0 };
    uint64_t deadline = 0;
    struct task *task;
    if (!membership)
        return DRMAA_ERRNO_NO_ACTIVE_SESSION;
    int code = job_ids ? read_timeout(timeout, &deadline, DIAGNOSIS) : fail_null(DIAGNOSIS);
    for (; code == 0 && *job_ids; job_ids++) {
        if (streq(*job_ids, DRMAA_JOB_IDS_SESSION_ALL))
            add_all(membership, &ids);
        else
            code = add_one(membership, *job_ids, &ids, DIAGNOSIS);
    }

    HOLD_LOCK(membership);
    struct roster *roster = &membership->roster;
    for (uint32_t i = 0; code == 0 && i < ids.count; i += 2)
        while (code == 0 && (task = roster_find(roster, (struct task_id){ ids.items[i], ids.items[i + 1] })) &&
               !task->result)
            code = membership_await_news(membership, deadline, DIAGNOSIS);
    for (uint32_t i = 0; code == 0 && dispose && i < ids.count; i += 2)
        if ((task = roster_find(roster, (struct task_id){ ids.items[i], ids.items[i + 1] })) && task->result)
            roster_reap(roster, task);
    return code;
}

static int give(int *place, int value, struct diagnosis why)
{
    if (!place)
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the place for the result is NULL");
    *place = value;
    return 0;
}

int drmaa_wifexited(int *exited, int stat, char *diagnosis, size_t diagnosis_size)
{
    return give(exited, !!(stat & STAT_EXITED), DIAGNOSIS);
}

/* For a job that was killed this is the signal, since some programs do not ask drmaa_wifexited() first. */
int drmaa_wexitstatus(int *exit_status, int stat, char *diagnosis, size_t diagnosis_size)
{
    return give(exit_status, stat >> STAT_CODE_SHIFT, DIAGNOSIS);
}

int drmaa_wifsignaled(int *signaled, int stat, char *diagnosis, size_t diagnosis_size)
{
    return give(signaled, !!(stat & STAT_SIGNALLED), DIAGNOSIS);
}

int drmaa_wtermsig(char *name, size_t size, int stat, char *diagnosis, size_t diagnosis_size)
{
    return copy_out(stat & STAT_SIGNALLED ? signal_name(stat >> STAT_CODE_SHIFT).text : "", name, size, DIAGNOSIS);
}

int drmaa_wcoredump(int *core_dumped, int stat, char *diagnosis, size_t diagnosis_size)
{
    return give(core_dumped, !!(stat & STAT_CORE), DIAGNOSIS);
}

int drmaa_wifaborted(int *aborted, int stat, char *diagnosis, size_t diagnosis_size)
{
    return give(aborted, !!(stat & STAT_ABORTED), DIAGNOSIS);
}
