#include "why.h"

#include "client/dialect/dialect.h"

#define MOST_ERRORS 10

void why_format(const struct job_details *job, struct buf *out)
{
    buf_printf(out, "Job %u (%s) of %s\n", job->job, job->spec.name, job->spec.request.owner.user);
    EACH (struct reason, reason, &job->reasons) {
        AUTO(freep) char *words = dialect_words(reason);
        buf_printf(out, "  %s\n", words);
    }
    for (uint32_t i = 0; i < MIN(job->errors.count, MOST_ERRORS); i++) {
        AUTO(freep) char *task = pair_name(job->errors.items[i]);
        if (job->spec.tasks)
            buf_printf(out, "  Task %s: %s\n", task, pair_value(job->errors.items[i]));
        else
            buf_printf(out, "  %s\n", pair_value(job->errors.items[i]));
    }
    if (job->errors.count > MOST_ERRORS)
        buf_printf(out, "  qstat -j %u has the errors of its other tasks.\n", job->job);
}
