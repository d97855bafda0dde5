#include "fault.h"

void fault_record(struct shepherd *shepherd, struct fault fault, const char *reason)
{
    if (shepherd->report.failed)
        return;
    shepherd->report.failed = fault.failed;
    shepherd->report.blame = fault.blame;
    if (!shepherd->report.reason)
        shepherd->report.reason = xstrdup(reason);
}

char *limit_describe(const struct run_limit *limit)
{
    const char *name = limit->name + strlen("h_");
    bool is_size = !streq(name, limit_names[LIMIT_RT]) && !streq(name, limit_names[LIMIT_CPU]);
    if (is_size && text_is_number(limit->requested) && limit->value < MIB)
        return xasprintf("%s=%s (that is bytes; for megabytes, write %sM)", limit->name, limit->requested,
                         limit->requested);
    return xasprintf("%s=%s", limit->name, limit->requested);
}

static char *reason_of_limit(const struct run_limit *limit)
{
    AUTO(freep) char *text = limit_describe(limit);
    return xasprintf("exceeded its limit %s", text);
}

void fault_name_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    free(shepherd->report.reason);
    shepherd->report.reason = reason_of_limit(limit);
}

bool fault_names_limit(const struct shepherd *shepherd, const struct run_limit *limit)
{
    AUTO(freep) char *reason = reason_of_limit(limit);
    return streq(reason, shepherd->report.reason);
}

void fault_record_limit(struct shepherd *shepherd, const struct run_limit *limit)
{
    fault_name_limit(shepherd, limit);
    fault_record(shepherd, FAULT_AT(FAILED_LIMIT), NULL);
}

struct fault fault_of_early_end(struct error *err)
{
    error_format(err, 1, "it was ended before it began");
    return FAULT_AT(FAILED_AFTER_JOB);
}

struct fault fault_of_step(const struct step *step, enum blame blame)
{
    bool follows_job = step->procedure && !step_is_before_job(step);
    if (follows_job && (blame == BLAME_JOB_ON_HOST || step->failure == FAILED_AFTER_JOB))
        return FAULT_AT(FAILED_AFTER_JOB);
    return (struct fault){ blame == BLAME_HOST ? step->failure : FAILED_TO_START, blame };
}
