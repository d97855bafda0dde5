#include "diagnosis.h"

#include "base/signals.h"
#include "containment.h"
#include "fault.h"
#include "files.h"
#include "person.h"
#include "shebang.h"

#include <sys/wait.h>

#define LOG_PATIENCE_SECONDS 5 /* a log may be a pipe that nobody reads */
#define EXIT_NOT_LOADED 127

/* Or its shell passes on that a command did. */
static bool died_of(const struct shepherd *shepherd, int number)
{
    return shepherd->report.exit_status == 128 + (uint32_t)number;
}

/* The kernel enforces these on each process, before a sample can show it. */
static const struct run_limit *limit_that_signalled(const struct shepherd *shepherd)
{
    const struct run_order *order = &shepherd->launch.order;
    const struct run_limit *cpu = run_order_limit(order, died_of(shepherd, SIGKILL), LIMIT_CPU),
                           *soft_size = run_order_limit(order, false, LIMIT_FSIZE);
    if (cpu && shepherd->wish != WISH_TERMINATE && (died_of(shepherd, SIGKILL) || died_of(shepherd, SIGXCPU)) &&
        tree_reaped_cpu(&shepherd->tree) >= 0.9 * cpu->value - 0.1) /* the kernel counts by ticks */
        return cpu;
    return !died_of(shepherd, SIGXFSZ) ? NULL : soft_size ? soft_size : run_order_limit(order, true, LIMIT_FSIZE);
}

/* A program that is refused memory ends in any way that it likes, so a small limit is only a suspect. */
static const struct run_limit *suspect_limit(const struct shepherd *shepherd)
{
    bool crashed =
        died_of(shepherd, SIGSEGV) || died_of(shepherd, SIGABRT) || shepherd->report.exit_status == EXIT_NOT_LOADED;
    double small = crashed ? 32 * MIB : 10 * MIB;
    const double below[LIMIT_COUNT] = { [LIMIT_FSIZE] = died_of(shepherd, SIGXFSZ) ? 15 * KIB : 0,
                                        [LIMIT_DATA] = small,
                                        [LIMIT_STACK] = died_of(shepherd, SIGSEGV) ? MIB : 0,
                                        [LIMIT_RSS] =
                                            died_of(shepherd, SIGKILL) || died_of(shepherd, SIGXCPU) ? MIB : 0,
                                        [LIMIT_VMEM] = containment_limits_addresses(shepherd) ? small : MIB };
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        for (int hard = 0; hard <= 1 && below[limit] > 0; hard++) {
            const struct run_limit *given = run_order_limit(&shepherd->launch.order, hard, limit);
            if (given && given->value <= below[limit])
                return given;
        }
    }
    return NULL;
}

static void write_to_log(struct shepherd *shepherd, const char *text)
{
    struct job_files files;
    struct error err;
    pid_t child = shepherd->launch.port ? -1 : fork();
    if (child > 0)
        waitpid(child, NULL, 0);
    if (child != 0)
        return;
    signals_reset();
    alarm(LOG_PATIENCE_SECONDS);
    if (person_become(shepherd, &shepherd->owner, true, &err) == 0 && !files_open(shepherd, false, &files, &err))
        dprintf(STDERR_FILENO, "sge_shepherd: job %u: %s\n", shepherd->launch.order.job, text);
    _exit(0);
}

static char *find_slip(const struct shepherd *shepherd)
{
    const struct run_limit *limit = shepherd->report.exit_status ? suspect_limit(shepherd) : NULL;
    const char *known = shepherd->report.reason;
    if (known && !(limit && strstr(known, limit->name)))
        return NULL;
    if (!limit)
        return shepherd->report.signal ? NULL : shebang_conflict(shepherd);
    AUTO(freep) char *text = limit_describe(limit);
    return xasprintf("it failed under the very small limit %s", text);
}

void diagnose(struct shepherd *shepherd)
{
    struct run_report *report = &shepherd->report;
    const struct run_limit *limit = report->failed == FAILED_LIMIT ? NULL : limit_that_signalled(shepherd);
    if (limit)
        fault_name_limit(shepherd, limit);
    bool by_itself = !report->failed || report->failed == FAILED_AFTER_JOB || report->failed == FAILED_LIMIT;
    AUTO(freep) char *slip = by_itself && shepherd->wish != WISH_TERMINATE ? find_slip(shepherd) : NULL;
    if (slip && report->exit_status)
        write_to_log(shepherd, slip);
    if (!report->reason)
        report->reason = TAKE(slip);
}
