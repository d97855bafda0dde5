/* qstat's tables. Programs cut them by column, so every width is Grid Engine's. */
#include "qstat.h"

#include <math.h>

#define QUEUE_WIDTH 30
#define NO_TASKS "       "

/* SGE_LONG_QNAMES widens the queue column: to that many characters, or with -1 to the longest name. */
static int queue_width(const struct status *status)
{
    const char *setting = getenv("SGE_LONG_QNAMES");
    long width = setting ? strtol(setting, NULL, 10) : QUEUE_WIDTH;
    if (width >= 0)
        return (int)MIN(MAX(width, 10), 1024);
    size_t longest = QUEUE_WIDTH;
    EACH (struct queue_row, row, &status->queues)
        longest = MAX(longest, strlen(row->queue) + 1 + strlen(row->host));
    EACH (struct job_row, row, &status->running)
        EACH (struct grant, grant, &row->grants)
            longest = MAX(longest, strlen(grant->queue) + 1 + strlen(grant->host));
    return (int)longest;
}

static void format_instance(const char *queue, const char *host, int width, struct buf *out)
{
    size_t start = out->size;
    buf_printf(out, "%s%s%-*s", queue, *queue ? "@" : "", width, host);
    buf_resize(out, start + (size_t)width);
    buf_putc(out, ' ');
}

/* A job's lines for one grant, or with NULL for a waiting job. A width of 0 leaves out the queue. */
static void format_job(const struct settings *settings, const struct job_row *row, const struct grant *grant,
                       uint32_t slots, int width, struct buf *out)
{
    for (uint32_t line = 0; line < (settings->each_slot && grant ? slots : 1); line++) {
        if (line == 0)
            status_format_job(row, out);
        else
            buf_printf(out, "%*s", STATUS_JOB_WIDTH, "");
        if (width)
            format_instance(grant ? grant->queue : "", grant ? grant->host : "", width, out);
        if (settings->each_slot)
            buf_printf(out, "%-6s ", !grant ? "" : line == 0 && grant == row->grants.items[0] ? "MASTER" : "SLAVE");
        else
            buf_printf(out, "%5u ", slots);
        buf_puts(out, text_or(row->tasks, NO_TASKS));
        buf_putc(out, '\n');
    }
    status_flush(out, false);
}

static void print_plain(const struct settings *settings, const struct status *status, struct buf *out)
{
    int width = queue_width(status);
    if (status->running.count + status->waiting.count == 0)
        return;
    buf_printf(out, "job-ID  prior   name       user         state submit/start at     %-*s %s ja-task-ID \n", width,
               "queue", settings->each_slot ? "master" : "slots");
    status_format_rule(out->size - 2, out);
    EACH (struct job_row, row, &status->running) {
        EACH (struct grant, grant, &row->grants) {
            format_job(settings, row, grant, settings->each_slot ? grant->slots : row->slots, width, out);
            if (!settings->each_slot)
                break;
        }
    }
    EACH (struct job_row, row, &status->waiting)
        format_job(settings, row, NULL, row->slots, width, out);
}

static void format_queue(const struct queue_row *queue, int width, struct buf *out)
{
    AUTO(freep) char *slots = xasprintf("0/%u/%u", queue->used, queue->total);
    AUTO(freep) char *load = queue->load_avg ? xasprintf("%.2f", strtod(queue->load_avg, NULL)) : xstrdup("-NA-");
    status_format_rule((size_t)width + 51, out);
    format_instance(queue->queue, queue->host, width, out);
    buf_printf(out, "%-5s %-14s %-8s %-13s %s\n", queue->type, slots, load, text_or(queue->arch, "-NA-"),
               queue->states);
}

static void print_full(const struct settings *settings, const struct status *status, struct buf *out)
{
    static const char bar[] = "############################################################################\n";
    int width = queue_width(status);
    bool headed = false;
    EACH (struct queue_row, queue, &status->queues) {
        if (settings->hide_empty && queue->used == 0)
            continue;
        if (!headed)
            buf_printf(out, "%-*s qtype resv/used/tot. load_avg arch          states\n", width, "queuename");
        headed = true;
        format_queue(queue, width, out);
        EACH (struct job_row, row, &status->running) {
            const struct grant *grant = status_grant_in(row, queue);
            if (grant)
                format_job(settings, row, grant, grant->slots, 0, out);
        }
    }
    if (status->waiting.count)
        buf_printf(out, "\n%s - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS\n%s", bar,
                   bar);
    EACH (struct job_row, row, &status->waiting)
        format_job(settings, row, NULL, row->slots, 0, out);
}

static void print_summaries(const struct status *status, struct buf *out)
{
    if (status->queues.count == 0)
        return;
    buf_puts(out, "CLUSTER QUEUE                   CQLOAD   USED    RES  AVAIL  TOTAL aoACDS  cdsuE  \n");
    status_format_rule(80, out);
    for (uint32_t index = 0; index < status->queues.count;) {
        struct summary sum = summarize(&status->queues, &index);
        AUTO(freep) char *load = isnan(sum.load) ? xstrdup("-NA-") : xasprintf("%.2f", sum.load);
        buf_printf(out, "%-30.30s %7s %6u %6u %6u %6u %6u %6u \n", sum.name, load, sum.used, 0, sum.available,
                   sum.total, sum.unavailable, sum.needing_care);
    }
}

void text_print(const struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    if (settings->by_cluster_queue)
        print_summaries(status, &out);
    else
        (settings->full ? print_full : print_plain)(settings, status, &out);
    status_flush(&out, true);
}
