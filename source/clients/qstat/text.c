#include "text.h"

#include "columns.h"
#include "rows.h"

#include <math.h>

#define QUEUE_WIDTH 30
#define NO_TASKS "       "

/* SGE_LONG_QNAMES widens the queue column: to that many characters, or with -1 to the longest name. */
static int queue_width(const struct status *status, bool of_instances)
{
    const char *setting = getenv("SGE_LONG_QNAMES");
    long width = setting ? strtol(setting, NULL, 10) : QUEUE_WIDTH;
    if (width >= 0)
        return (int)MIN(MAX(width, 10), 1024);
    size_t longest = status->queues.count ? 0 : QUEUE_WIDTH;
    EACH (struct queue_row, row, &status->queues)
        longest = MAX(longest, strlen(row->queue) + (of_instances ? 1 + strlen(row->host) : 0));
    EACH (struct job_row, row, &status->running)
        EACH (struct grant, grant, &row->grants)
            longest = MAX(longest, strlen(grant->queue) + 1 + strlen(grant->host));
    return (int)longest;
}

static void format_instance(const char *queue, const char *host, int width, struct buf *out)
{
    size_t start = out->size;
    buf_puts(out, queue);
    buf_append(out, "@", *queue != '\0');
    buf_put_padded(out, host, (size_t)width, (size_t)width);
    buf_resize(out, start + (size_t)width);
    buf_putc(out, ' ');
}

/* The script for a master's line, and otherwise the next of the tasks on that host. */
static void format_pe_task(const struct job_row *row, const struct grant *grant, bool is_master, uint32_t *next,
                           struct buf *out)
{
    const struct vec *tasks = &row_details(row)->pe_tasks;
    const struct task_details *task = NULL;
    while (!is_master && !task && *next < tasks->count) {
        task = tasks->items[(*next)++];
        task = streq(task->host, grant->host) ? task : NULL;
    }
    if (is_master ? tasks->count == 0 : !task)
        return;
    buf_printf(out, "%*s %-7s %-5s ", (int)(10 - MIN(10, strlen(text_or(row->tasks, NO_TASKS)))), "",
               task ? task->name : "", row->state);
    text_format_usage(task ? &task->usage : row_usage(row), out);
}

/* A job's lines for one grant, or with NULL for a waiting job. A width of 0 leaves out the queue. */
static void format_job(const struct settings *settings, const struct job_row *row, const struct grant *grant,
                       uint32_t slots, int width, struct buf *out)
{
    size_t start = out->size;
    uint32_t next_task = 0;
    text_format_columns(settings, row, out);
    int indent = (int)(out->size - start);
    for (uint32_t line = 0; line < (settings->each_slot && grant ? status_slot_lines(row, grant) : 1); line++) {
        bool is_master = line == 0 && grant && grant == row->grants.items[0];
        if (line)
            buf_printf(out, "%*s", indent, "");
        if (width) {
            format_instance(grant ? grant->queue : "", grant ? grant->host : "", width, out);
            text_format_class(row->job_class, out);
        }
        if (settings->each_slot)
            buf_put_padded(out, !grant ? "" : is_master ? "MASTER" : "SLAVE", 6, 6);
        else
            buf_put_unsigned(out, slots, 5);
        buf_putc(out, ' ');
        buf_puts(out, text_or(row->tasks, NO_TASKS));
        if (settings->pe_tasks && grant)
            format_pe_task(row, grant, is_master, &next_task, out);
        buf_putc(out, '\n');
        if (settings->requests)
            text_format_requests(settings, row, out);
    }
    status_flush(out, false);
}

struct table {
    const struct settings *settings;
    int width;
    struct buf *out;
    bool headed;
};

static void add_job(const struct job_row *row, const struct grant *grant, void *context)
{
    struct table *table = context;
    if (!table->headed)
        text_format_heading(table->settings, table->width, table->out);
    table->headed = true;
    format_job(table->settings, row, grant, grant && table->settings->each_slot ? grant->slots : row->slots,
               table->width, table->out);
}

static void print_plain(const struct settings *settings, const struct status *status, struct buf *out)
{
    struct table table = { settings, queue_width(status, true), out, false };
    visit_running(settings, status, add_job, &table);
    EACH (struct job_row, row, &status->waiting)
        add_job(row, NULL, &table);
    EACH (struct job_row, row, &status->finished)
        add_job(row, NULL, &table);
}

static void format_section(const struct settings *settings, const char *title, const struct vec *rows, struct buf *out)
{
    AUTO(buf_free) struct buf bar = { 0 };
    while (bar.size < (settings->tickets ? 186U : 76U))
        buf_putc(&bar, '#');
    if (rows->count)
        buf_printf(out, "\n%s\n%s\n%s\n", bar.data, title, bar.data);
    EACH (struct job_row, row, rows)
        format_job(settings, row, NULL, row->slots, 0, out);
}

static void format_queue(const struct settings *settings, const struct queue_row *queue, int width, struct buf *out)
{
    AUTO(freep) char *slots = xasprintf("%u/%u/%u", queue->reserved, queue->used, queue->total);
    AUTO(freep) char *load = queue->load_avg ? xasprintf("%.2f", strtod(queue->load_avg, NULL)) : xstrdup("-NA-");
    status_format_rule((size_t)MAX(width, QUEUE_WIDTH) + (settings->tickets ? 159 : 51), out);
    format_instance(queue->queue, queue->host, width, out);
    buf_printf(out, "%-5s %-14s %-8s %-13s %s\n", queue->type, slots, load, text_or(queue->arch, "-NA-"),
               queue->states);
    EACH (char, entry, &queue->explanations)
        if (strchr(settings->explain, *entry))
            buf_printf(out, "\t%s\n", pair_value(entry));
    EACH (char, offer, &queue->resources)
        buf_printf(out, "\t%s\n", offer);
}

static void print_full(const struct settings *settings, const struct status *status, struct buf *out)
{

    int width = queue_width(status, true);
    bool headed = false;
    EACH (struct queue_row, queue, &status->queues) {
        if (settings->hide_empty && queue->used == 0)
            continue;
        if (!headed)
            buf_printf(out, "%-*s qtype resv/used/tot. load_avg arch          states\n", width, "queuename");
        headed = true;
        format_queue(settings, queue, width, out);
        EACH (struct job_row, row, status_jobs_in(status, queue))
            format_job(settings, row, status_grant_in(row, queue), status_grant_in(row, queue)->slots, 0, out);
    }
    format_section(settings, " - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS - PENDING JOBS",
                   &status->waiting, out);
    format_section(settings, " --  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  -  FINISHED JOBS  --  ",
                   &status->finished, out);
}

static void print_summaries(const struct settings *settings, const struct status *status, struct buf *out)
{
    if (status->queues.count == 0)
        return;
    int width = queue_width(status, false);
    buf_printf(out, "%-*.*s  CQLOAD   USED    RES  AVAIL  TOTAL aoACDS  cdsuE ", width, width, "CLUSTER QUEUE");
    size_t states = settings->tickets ? strlen(SUMMARY_STATES) : 0;
    for (size_t i = 0; i < states; i++)
        buf_printf(out, "%6c", SUMMARY_STATES[i]);
    buf_puts(out, states ? "\n" : " \n");
    status_format_rule(50 + (size_t)MAX(width, QUEUE_WIDTH) + 6 * states, out);
    for (uint32_t index = 0; index < status->queues.count;) {
        struct summary sum = summarize(&status->queues, &index);
        AUTO(freep) char *load = isnan(sum.load) ? xstrdup("-NA-") : xasprintf("%.2f", sum.load);
        buf_printf(out, "%-*.*s %7s %6u %6u %6u %6u %6u %6u ", width, width, sum.name, load, sum.used, sum.reserved,
                   sum.available, sum.total, sum.unavailable, sum.needing_care);
        for (size_t i = 0; i < states; i++)
            buf_printf(out, "%5u ", sum.by_state[i]);
        buf_putc(out, '\n');
    }
}

void text_print(const struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    if (settings->by_cluster_queue)
        print_summaries(settings, status, &out);
    else
        (settings->full ? print_full : print_plain)(settings, status, &out);
    status_flush(&out, true);
}
