#include "rows.h"

const struct job_details *row_details(const struct job_row *row)
{
    static const struct job_details none;
    return row->details.count ? row->details.items[0] : &none;
}

const struct usage *row_usage(const struct job_row *row)
{
    const struct vec *running = &row_details(row)->running;
    return running->count ? &((struct task_details *)running->items[0])->usage : NULL;
}

struct summary summarize(const struct vec *queues, uint32_t *index)
{
    struct summary sum = { .name = ((struct queue_row *)queues->items[*index])->queue };
    double weight = 0;
    for (const struct queue_row *row; (row = queues->items[*index]) && streq(row->queue, sum.name); ++*index) {
        sum.used += row->used;
        sum.total += row->total;
        sum.reserved += row->reserved;
        for (size_t i = 0; SUMMARY_STATES[i]; i++)
            sum.by_state[i] += strchr(row->states, SUMMARY_STATES[i]) ? row->total : 0;
        if (strpbrk(row->states, "cdsuE"))
            sum.needing_care += row->total;
        else if (*row->states)
            sum.unavailable += row->total;
        else if (row->total > row->used)
            sum.available += row->total - row->used;
        if (row->np_load_avg) {
            sum.load += strtod(row->np_load_avg, NULL) * row->total;
            weight += row->total;
        }
    }
    sum.load = weight > 0 ? sum.load / weight : NAN;
    return sum;
}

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
