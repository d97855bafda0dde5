#include "columns.h"

#include "client/details_values.h"
#include "rows.h"

void text_format_class(const char *name, struct buf *out)
{
    size_t width = (size_t)dialect_style()->class_width;
    if (width)
        buf_put_padded(out, text_or(name, ""), (size_t)status_fitting(text_or(name, ""), width), width + 1);
}

void text_format_heading(const struct settings *settings, int width, struct buf *out)
{
    bool nurg = settings->urgency || settings->priority, ntckts = settings->tickets || settings->priority;
    buf_printf(out, "%-*s prior   %s%s%s%s%sname       user         %sstate %s%s%s%-*s ", dialect_style()->id_width,
               "job-ID", nurg ? "nurg    " : "", settings->priority ? "npprior " : "", ntckts ? "ntckts  " : "",
               settings->urgency ? "urg      rrcontr  wtcontr  dlcontr  " : "", settings->priority ? " ppri " : "",
               settings->tickets ? "project          department " : "",
               shows_time(settings) ? "submit/start at     " : "", settings->urgency ? " deadline           " : "",
               settings->tickets ? "cpu        mem     io      tckts ovrts otckt ftckt stckt share " : "", width,
               "queue");
    text_format_class("jclass", out);
    buf_printf(out, "%s ja-task-ID %s\n", settings->each_slot ? "master" : "slots",
               settings->pe_tasks ? "task-ID state cpu        mem     io      stat failed " : "");
    status_format_job_rule(out->size - 1 + (settings->priority ? 5 : 0), out);
}

static void format_urgency(double value, struct buf *out)
{
    buf_printf(out, value < 99999999 ? "%8.0f " : "%8.3g ", value);
}

void text_format_usage(const struct usage *usage, struct buf *out)
{
    uint64_t cpu = usage ? (uint64_t)usage->cpu : 0;
    if (usage)
        buf_printf(out, "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " %-5.5f %-5.5f ", cpu / 86400,
                   cpu / 3600 % 24, cpu / 60 % 60, cpu % 60, usage->mem, usage->io);
    else
        buf_printf(out, "%27s", "");
}

static void format_tickets(const struct job_row *row, struct buf *out)
{
    const struct job_details *job = row_details(row);
    const struct rank *rank = &job->rank;
    text_format_usage(row_usage(row), out);
    buf_printf(out, "%5.0f %5u %5.0f %5.0f %5.0f %-5.2f ", whole_tickets(rank->tickets),
               job->spec.request.override_tickets, whole_tickets(rank->by_policy[POLICY_OVERRIDE]),
               whole_tickets(rank->by_policy[POLICY_FUNCTIONAL]), whole_tickets(rank->by_policy[POLICY_SHARE]),
               rank->share);
}

void text_format_columns(const struct settings *settings, const struct job_row *row, struct buf *out)
{
    const struct job_details *job = row_details(row);
    const struct request *request = &job->spec.request;
    const struct rank *rank = &job->rank;
    if (!settings->tickets && !settings->urgency && !settings->priority) {
        status_format_job(row, out);
        return;
    }
    buf_printf(out, "%*u %7.5f ", dialect_style()->id_width, row->job, row->priority);
    if (settings->urgency || settings->priority)
        buf_printf(out, "%7.5f ", rank->nurgency);
    if (settings->priority)
        buf_printf(out, "%7.5f ", rank->nposix);
    if (settings->tickets || settings->priority)
        buf_printf(out, "%7.5f ", rank->ntickets);
    const double urgencies[] = { rank->urgency, rank->resource_urgency, rank->waiting_urgency, rank->deadline_urgency };
    for (size_t i = 0; settings->urgency && i < ARRAY_SIZE(urgencies); i++)
        format_urgency(urgencies[i], out);
    if (settings->priority)
        buf_printf(out, "%5d ", request->priority);
    buf_printf(out, "%-10.*s %-12.12s ", status_fitting(row->name, 10), row->name, row->owner);
    if (settings->tickets)
        buf_printf(out, "%-16.16s %-10.10s ", text_or(request->project, "NA"), text_or(job->department, "NA"));
    buf_printf(out, "%-5.5s ", row->state);
    if (shows_time(settings))
        buf_printf(out, "%s ", date_format(row->time_usec, dialect_style()->list_date).text);
    if (settings->urgency)
        buf_printf(out, "%19s ",
                   request->deadline_usec ? date_format(request->deadline_usec, dialect_style()->list_date).text : "");
    if (settings->tickets)
        format_tickets(row, out);
}

static void list_line(struct buf *out, const char *label, const struct strv *list)
{
    if (list->count == 0)
        return;
    buf_printf(out, "       %s: ", label);
    strv_join(list, ", ", out);
    buf_putc(out, '\n');
}

static void ids_line(struct buf *out, const char *label, const struct ids *ids)
{
    AUTO(strv_free) struct strv list = { 0 };
    for (uint32_t i = 0; i < ids->count; i++)
        strv_push_owned(&list, xasprintf("%u", ids->items[i]));
    list_line(out, label, &list);
}

static void resource_lines(struct buf *out, const char *label, const struct vec *rows, bool with_urgency)
{
    buf_printf(out, "       %-17s %s", label, rows->count ? "" : "\n");
    EACH (struct resource_row, row, rows) {
        buf_printf(out, "%*s%s=%s", row == rows->items[0] ? 0 : 8 + (int)MAX(17, strlen(label)), "", row->name,
                   row->text);
        buf_printf(out, with_urgency ? " (%f)\n" : "\n", row->urgency);
    }
}

void text_format_requests(const struct settings *settings, const struct job_row *row, struct buf *out)
{
    const struct job_details *job = row_details(row);
    const struct request *request = &job->spec.request;
    const struct grant *master = row->grants.count ? row->grants.items[0] : NULL;
    buf_printf(out, "       Full jobname:     %s\n", row->name);
    if (master)
        buf_printf(out, "       Master Queue:     %s@%s\n", master->queue, master->host);
    if (request->pe)
        buf_printf(out, "       Requested PE:     %s %s\n", request->pe, request->slot_range);
    EACH (struct task_details, task, &job->running)
        if (task->pe)
            buf_printf(out, "       Granted PE:       %s %u\n", task->pe, row->slots);
    if (request->checkpoint)
        buf_printf(out, "       Checkpoint Env.:  %s\n", request->checkpoint);
    resource_lines(out, "Hard Resources:", &job->hard, true);
    if (job->master_hard.count)
        resource_lines(out, "Master Hard Resources:", &job->master_hard, true);
    if (job->slave_hard.count)
        resource_lines(out, "Slave Hard Resources:", &job->slave_hard, true);
    resource_lines(out, "Soft Resources:", &job->soft, false);
    list_line(out, "Hard requested queues", &request->hard_queues);
    list_line(out, "Soft requested queues", &request->soft_queues);
    list_line(out, "Master task hard requested queues", &request->master_queues);
    list_line(out, "Slave task hard requested queues", &request->slave_queues);
    list_line(out, "Predecessor Jobs (request)", &job->spec.after_jobs);
    ids_line(out, "Predecessor Jobs", &job->predecessors);
    list_line(out, "Predecessor Array Jobs (request)", &job->spec.after_tasks);
    ids_line(out, "Predecessor Array Jobs", &job->task_predecessors);
    if (settings->no_binding)
        return;
    buf_puts(out, "       Binding:          ");
    options_format_binding(&job->spec, out);
    buf_putc(out, '\n');
}
