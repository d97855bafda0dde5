#include "core/reruns.h"

#include "core/output.h"
#include "core/run.h"
#include "core/setbacks.h"

struct rerun_verdict rerun_request(struct core *core, const struct run *run, const char *cause)
{
    sched_instances(core->sched); /* takes in any change of the configuration */
    const struct queue *queue = instance_values(run_instance(run));
    uint32_t limit = queue_rerun_limit(queue);
    struct rerun_verdict verdict = { 0 };
    if (!limit)
        return verdict;
    struct setback *setback = setback_get(run->job, run->record.task);
    text_replace(&setback->error, NULL); /* that of a hold which has been released */
    if (setback->reruns++ >= limit) {
        verdict.action = queue_rerun_action(queue);
        verdict.refusal = xasprintf("it has reached the rerun_limit of %u in queue %s: %s", limit, queue->name,
                                    text_or(cause, "no reason is known"));
        setback->reruns = 0;
        core_log(core, LOG_LEVEL_WARNING, "job %u.%u is not run again: %s", run->record.job, run->record.task,
                 verdict.refusal);
    }
    setback_save(core, run->job, setback);
    return verdict;
}
