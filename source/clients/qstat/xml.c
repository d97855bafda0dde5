/* qstat's listings as XML. */
#include "qstat.h"

#include <math.h>

#define SCHEMA "http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/qstat/qstat.xsd"

/* Well formed whatever bytes the text has. */
static void text_element(struct buf *out, int indent, const char *name, const char *text)
{
    AUTO(buf_free) struct buf valid = { 0 };
    text_append_printable(&valid, text);
    buf_printf(out, "%*s<%s>", indent, "", name);
    for (const char *at = buf_text(&valid); *at;) {
        size_t plain = strcspn(at, "<>&");
        buf_append(out, at, plain);
        at += plain;
        if (*at) {
            buf_puts(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            at++;
        }
    }
    buf_printf(out, "</%s>\n", name);
}

static void number_element(struct buf *out, int indent, const char *name, double number, int decimals)
{
    buf_printf(out, "%*s<%s>%.*f</%s>\n", indent, "", name, decimals, number, name);
}

/* `role` is MASTER or SLAVE under -g t, and otherwise NULL. */
static void format_job(const struct settings *settings, const struct job_row *row, const struct grant *grant,
                       uint32_t slots, const char *role, struct buf *out)
{
    int indent = settings->full && grant ? 8 : 6;
    buf_printf(out, "%*s<job_list state=\"%s\">\n", indent - 2, "", grant ? "running" : "pending");
    number_element(out, indent, "JB_job_number", row->job, 0);
    number_element(out, indent, "JAT_prio", row->priority, 5);
    text_element(out, indent, "JB_name", row->name);
    text_element(out, indent, "JB_owner", row->owner);
    text_element(out, indent, "state", row->state);
    text_element(out, indent, grant ? "JAT_start_time" : "JB_submission_time",
                 date_format(row->time_usec, DATE_ISO).text);
    if (!settings->full) {
        AUTO(freep) char *instance = grant ? xasprintf("%s@%s", grant->queue, grant->host) : NULL;
        text_element(out, indent, "queue_name", text_or(instance, ""));
    }
    if (role)
        text_element(out, indent, "master", role);
    number_element(out, indent, "slots", slots, 0);
    if (row->tasks)
        text_element(out, indent, "tasks", row->tasks);
    buf_printf(out, "%*s</job_list>\n", indent - 2, "");
    status_flush(out, false);
}

static void format_running(const struct settings *settings, const struct job_row *row, const struct grant *grant,
                           struct buf *out)
{
    bool is_master = grant == row->grants.items[0];
    for (uint32_t slot = 0; settings->each_slot && slot < grant->slots; slot++)
        format_job(settings, row, grant, 1, is_master && slot == 0 ? "MASTER" : "SLAVE", out);
    if (!settings->each_slot && (settings->full || is_master))
        format_job(settings, row, grant, settings->full ? grant->slots : row->slots, NULL, out);
}

static void format_queue(const struct settings *settings, const struct status *status, const struct queue_row *queue,
                         struct buf *out)
{
    AUTO(freep) char *name = xasprintf("%s@%s", queue->queue, queue->host);
    buf_puts(out, "    <Queue-List>\n");
    text_element(out, 6, "name", name);
    text_element(out, 6, "qtype", queue->type);
    number_element(out, 6, "slots_used", queue->used, 0);
    number_element(out, 6, "slots_resv", 0, 0);
    number_element(out, 6, "slots_total", queue->total, 0);
    if (queue->load_avg)
        number_element(out, 6, "load_avg", strtod(queue->load_avg, NULL), 5);
    if (queue->arch)
        text_element(out, 6, "arch", queue->arch);
    if (*queue->states)
        text_element(out, 6, "state", queue->states);
    EACH (struct job_row, row, &status->running)
        if (status_grant_in(row, queue))
            format_running(settings, row, status_grant_in(row, queue), out);
    buf_puts(out, "    </Queue-List>\n");
}

static void format_listing(const struct settings *settings, const struct status *status, struct buf *out)
{
    buf_puts(out, "  <queue_info>\n");
    if (settings->full) {
        EACH (struct queue_row, queue, &status->queues)
            if (queue->used || !settings->hide_empty)
                format_queue(settings, status, queue, out);
    } else {
        EACH (struct job_row, row, &status->running)
            EACH (struct grant, grant, &row->grants)
                format_running(settings, row, grant, out);
    }
    buf_puts(out, "  </queue_info>\n  <job_info>\n");
    EACH (struct job_row, row, &status->waiting)
        format_job(settings, row, NULL, row->slots, NULL, out);
    buf_puts(out, "  </job_info>\n");
}

static void format_summaries(const struct status *status, struct buf *out)
{
    for (uint32_t index = 0; index < status->queues.count;) {
        struct summary sum = summarize(&status->queues, &index);
        buf_puts(out, "  <cluster_queue_summary>\n");
        text_element(out, 4, "name", sum.name);
        if (!isnan(sum.load))
            number_element(out, 4, "load", sum.load, 5);
        number_element(out, 4, "used", sum.used, 0);
        number_element(out, 4, "resv", 0, 0);
        number_element(out, 4, "available", sum.available, 0);
        number_element(out, 4, "total", sum.total, 0);
        number_element(out, 4, "temp_disabled", sum.unavailable, 0);
        number_element(out, 4, "manual_intervention", sum.needing_care, 0);
        buf_puts(out, "  </cluster_queue_summary>\n");
    }
}

void xml_print(const struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    buf_puts(&out, "<?xml version='1.0'?>\n<job_info  xmlns:xsd=\"" SCHEMA "\">\n");
    if (settings->by_cluster_queue)
        format_summaries(status, &out);
    else
        format_listing(settings, status, &out);
    buf_puts(&out, "</job_info>\n");
    status_flush(&out, true);
}
