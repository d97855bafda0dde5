#include "rows.h"

void visit_running(const struct settings *settings, const struct status *status,
                   void (*visit)(const struct job_row *row, const struct grant *grant, void *context), void *context)
{
    if (settings->by_instance) {
        EACH (struct queue_row, queue, &status->queues)
            EACH (struct job_row, row, status_jobs_in(status, queue))
                if (settings->each_slot || status_grant_in(row, queue) == row->grants.items[0])
                    visit(row, status_grant_in(row, queue), context);
        return;
    }
    EACH (struct job_row, row, &status->running)
        for (uint32_t i = 0; i < (settings->each_slot ? row->grants.count : 1); i++)
            visit(row, row->grants.items[i], context);
}
