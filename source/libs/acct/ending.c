#include "acct/ending.h"

#include "acct/requests.h"
#include "base/number.h"
#include "base/signals.h"
#include "base/text.h"
#include "model/implicit.h"

#define UNIVA_RUN_TIME_FAILURE 44
/* Usage is sampled, so the last figure of a run that was killed for it may be below the limit. */
#define NEAR_LIMIT 0.9

static double used_of(const struct acct_line *line, enum acct_field field)
{
    double number = acct_number(line, field);
    return field == ACCT_MAXRSS ? number * (double)KIB : number;
}

/* The first of its own requests that the run's usage has reached. */
static char *guess_limit(const struct acct_line *line, bool is_certain)
{
    static const struct {
        const char *name;
        enum acct_field field;
    } limits[] = { { "h_rt", ACCT_WALLCLOCK }, { "h_vmem", ACCT_MAXVMEM },      { "h_vmem", ACCT_MAXRSS },
                   { "h_rss", ACCT_MAXRSS },   { MEMORY_COMPLEX, ACCT_MAXRSS }, { "h_cpu", ACCT_CPU },
                   { "s_rt", ACCT_WALLCLOCK }, { "s_vmem", ACCT_MAXVMEM },      { "s_cpu", ACCT_CPU } };
    for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
        enum acct_field field = limits[i].field;
        double asked = acct_request(line, limits[i].name),
               limit = field == ACCT_WALLCLOCK ? asked : asked * MAX(1, acct_count(line, ACCT_SLOTS));
        if (asked <= 0 || used_of(line, field) < (is_certain && field != ACCT_WALLCLOCK ? NEAR_LIMIT : 1) * limit)
            continue;
        AUTO(buf_free) struct buf amount = { 0 };
        if (field == ACCT_WALLCLOCK || field == ACCT_CPU)
            buf_printf(&amount, "%.0f", asked);
        else
            format_size(&amount, asked, 1);
        return xasprintf("exceeded its limit %s=%s (to judge by its usage)", limits[i].name, amount.data);
    }
    return NULL;
}

static char *guess_reason(const struct acct_line *line, uint32_t failed, uint32_t exit_status)
{
    int number = exit_status > 128 && exit_status < 128 + NSIG ? (int)exit_status - 128 : 0;
    bool is_usual = !failed || failed == FAILED_AFTER_JOB,
         is_limit = failed == FAILED_LIMIT || failed == UNIVA_RUN_TIME_FAILURE,
         may_be_limit = number == SIGKILL || number == SIGXCPU || number == SIGUSR1;
    bool is_own_failure = acct_failure_text(failed) && !is_usual;
    char *limit = is_limit || (may_be_limit && !is_own_failure) ? guess_limit(line, is_limit) : NULL;
    if (limit)
        return limit;
    if (failed == UNIVA_RUN_TIME_FAILURE)
        return xstrdup("execd enforced h_rt limit");
    if (is_usual && number && signal_description(number))
        return xasprintf("%s (%s)", signal_description(number), signal_name(number).text);
    return failed ? xasprintf("failed %u: %s", failed, text_or(acct_failure_text(failed), "unknown reason")) : NULL;
}

struct acct_ending acct_ending_of(const struct acct_line *line, const char *reason, const char *deleted_by)
{
    uint32_t failed = acct_count(line, ACCT_FAILED), exit_status = acct_count(line, ACCT_EXIT_STATUS);
    bool deleted = deleted_by && *deleted_by && !streq(deleted_by, "NONE");
    char *why = reason && *reason ? xstrdup(reason)
                : deleted         ? xasprintf("deleted by %s", deleted_by)
                                  : guess_reason(line, failed, exit_status);
    return (struct acct_ending){
        end_state_of(failed == UNIVA_RUN_TIME_FAILURE ? FAILED_LIMIT : failed, exit_status, deleted, why), why
    };
}

void acct_ending_clear(struct acct_ending *ending)
{
    free(ending->reason);
}
