#include "views/rows.h"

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
