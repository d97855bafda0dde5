#include "observers/statistics.h"

void statistics_observe(struct master *master, const struct core_event *event)
{
    struct statistics *statistics = &master->statistics;
    if (event->kind == CORE_JOB_ADDED) {
        statistics->submitted += taskset_count(&event->job->tasks, 0);
    } else if (event->kind == CORE_TASKS_ENDED) {
        statistics->ends[job_id(event->job) == statistics->abandoned_job ? END_DELETED : event->end_state] +=
            range_size(event->tasks);
    } else if (event->kind == CORE_RUN_ACCOUNTED && !event->part) {
        const struct run_report *report = event->report;
        statistics->accounted_run = event->run->record.id;
        statistics->accounted_state = end_state_of(report->failed, report->exit_status, false, report->reason);
        if (text_after(text_or(report->reason, ""), SESSION_LOST))
            statistics->abandoned_job = job_id(event->job);
    } else if (event->kind == CORE_RUN_ENDED && event->fate != FATE_OVER) { /* its task has not ended */
        statistics->ends[statistics->accounted_state] += statistics->accounted_run == event->run->record.id;
    } else if (event->kind == CORE_RUN_STARTED) {
        uint64_t since = MAX(event->job->submitted_usec, event->run->record.eligible * USEC_PER_SEC), now = now_usec();
        statistics->started++;
        histogram_add(&statistics->waits, wait_bounds, usec_to_seconds(now - MIN(now, since)));
    }
}
