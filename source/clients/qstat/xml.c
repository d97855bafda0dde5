#include "xml.h"

#include "client/details_values.h"
#include "rows.h"

#include <math.h>

static void put_each(struct xml_writer *xml, const char *name, const struct strv *list)
{
    EACH (char, item, list)
        xml_text(xml, name, item);
}

static void put_ids(struct xml_writer *xml, const char *name, const struct ids *ids)
{
    for (uint32_t i = 0; i < ids->count; i++)
        xml_number(xml, name, ids->items[i], 0);
}

static void put_hard(struct xml_writer *xml, const char *name, const struct vec *rows)
{
    EACH (struct resource_row, row, rows) {
        AUTO(freep) char *urgency = xasprintf("%f", row->urgency);
        xml_line(xml, "<%s name=\"%s\" resource_contribution=\"%s\">%s</%s>", name, row->name, urgency, row->text,
                 name);
    }
}

static void put_requests(struct xml_writer *xml, const struct settings *settings, const struct job_row *row)
{
    const struct job_details *job = row_details(row);
    const struct request *request = &job->spec.request;
    xml_text(xml, "full_job_name", row->name);
    if (request->pe)
        xml_line(xml, "<requested_pe name=\"%s\">%s</requested_pe>", request->pe, request->slot_range);
    EACH (struct task_details, task, &job->running)
        if (task->pe)
            xml_line(xml, "<granted_pe name=\"%s\">%u</granted_pe>", task->pe, row->slots);
    xml_text(xml, "JB_checkpoint_name", request->checkpoint);
    put_hard(xml, "hard_request", &job->hard);
    put_hard(xml, "master_hard_request", &job->master_hard);
    put_hard(xml, "slave_hard_request", &job->slave_hard);
    EACH (struct resource_row, resource, &job->soft)
        xml_line(xml, "<soft_request name=\"%s\">%s</soft_request>", resource->name, resource->text);
    put_each(xml, "hard_req_queue", &request->hard_queues);
    put_each(xml, "soft_req_queue", &request->soft_queues);
    put_each(xml, "master_hard_req_queue", &request->master_queues);
    put_each(xml, "slave_hard_req_queue", &request->slave_queues);
    put_each(xml, "predecessor_jobs_req", &job->spec.after_jobs);
    put_ids(xml, "predecessor_jobs", &job->predecessors);
    put_each(xml, "ad_predecessor_jobs_req", &job->spec.after_tasks);
    put_ids(xml, "ad_predecessor_jobs", &job->task_predecessors);
    AUTO(buf_free) struct buf binding = { 0 };
    options_format_binding(&job->spec, &binding);
    xml_text(xml, "binding", settings->no_binding ? NULL : binding.data);
}

static void put_ranks(struct xml_writer *xml, const struct settings *settings, const struct job_details *job)
{
    const struct rank *rank = &job->rank;
    if (settings->tickets || settings->priority)
        xml_number(xml, "JAT_ntix", rank->ntickets, 5);
    if (settings->priority)
        xml_number(xml, "JB_nppri", rank->nposix, 5);
    if (settings->urgency || settings->priority)
        xml_number(xml, "JB_nurg", rank->nurgency, 5);
    if (settings->urgency) {
        xml_number(xml, "JB_rrcontr", rank->resource_urgency, 0);
        xml_number(xml, "JB_wtcontr", rank->waiting_urgency, 0);
        xml_number(xml, "JB_dlcontr", rank->deadline_urgency, 0);
    }
    if (settings->priority)
        xml_number(xml, "JB_priority", job->spec.request.priority, 0);
}

static void put_tickets(struct xml_writer *xml, const struct job_row *row)
{
    const struct job_details *job = row_details(row);
    if (row_usage(row)) {
        xml_number(xml, "cpu_usage", row_usage(row)->cpu, 5);
        xml_number(xml, "mem_usage", row_usage(row)->mem, 5);
        xml_number(xml, "io_usage", row_usage(row)->io, 5);
    }
    xml_number(xml, "tickets", whole_tickets(job->rank.tickets), 0);
    xml_number(xml, "JB_override_tickets", job->spec.request.override_tickets, 0);
    xml_number(xml, "JB_jobshare", job->spec.request.share, 0);
    xml_number(xml, "otickets", whole_tickets(job->rank.by_policy[POLICY_OVERRIDE]), 0);
    xml_number(xml, "ftickets", whole_tickets(job->rank.by_policy[POLICY_FUNCTIONAL]), 0);
    xml_number(xml, "stickets", whole_tickets(job->rank.by_policy[POLICY_SHARE]), 0);
    xml_number(xml, "JAT_share", job->rank.share, 5);
}

/* `role` is MASTER or SLAVE under -g t, and otherwise NULL. */
static void put_job(struct xml_writer *xml, const struct settings *settings, const struct job_row *row,
                    const struct grant *grant, uint32_t slots, const char *role)
{
    const struct job_details *job = row_details(row);
    const struct dialect_style *style = dialect_style();
    xml_line(xml, "<job_list state=\"%s\">", grant ? "running" : *row->state == 'z' ? "zombie" : "pending");
    xml->indent += xml->step;
    xml_number(xml, "JB_job_number", row->job, 0);
    xml_number(xml, "JAT_prio", row->priority, 5);
    put_ranks(xml, settings, job);
    xml_text(xml, "JB_name", row->name);
    xml_text(xml, "JB_owner", row->owner);
    if (settings->tickets) {
        xml_text(xml, "JB_project", text_or(job->spec.request.project, ""));
        xml_text(xml, "JB_department", text_or(job->department, ""));
    }
    xml_text(xml, "state", row->state);
    if (shows_time(settings))
        xml_text(xml, grant ? "JAT_start_time" : "JB_submission_time",
                 status_date(row->time_usec, style->xml_list_date));
    if (settings->urgency && job->spec.request.deadline_usec)
        xml_text(xml, "JB_deadline", date_format(job->spec.request.deadline_usec, style->xml_list_date).text);
    if (settings->tickets)
        put_tickets(xml, row);
    if (!settings->full)
        xml_line(xml, "<queue_name>%s%s%s</queue_name>", grant ? grant->queue : "", grant ? "@" : "",
                 grant ? grant->host : "");
    xml_text(xml, "jclass_name", style->class_width ? text_or(row->job_class, "") : NULL);
    xml_text(xml, "master", settings->each_slot ? text_or(role, "") : NULL);
    xml_number(xml, "slots", slots, 0);
    xml_text(xml, "tasks", row->tasks);
    if (settings->requests)
        put_requests(xml, settings, row);
    xml_close(xml, "job_list");
    status_flush(xml->out, false);
}

static void put_running(struct xml_writer *xml, const struct settings *settings, const struct job_row *row,
                        const struct grant *grant)
{
    bool is_master = grant == row->grants.items[0];
    for (uint32_t slot = 0; settings->each_slot && slot < status_slot_lines(row, grant); slot++)
        put_job(xml, settings, row, grant, 1, is_master && slot == 0 ? "MASTER" : "SLAVE");
    if (!settings->each_slot && (settings->full || is_master))
        put_job(xml, settings, row, grant, settings->full ? grant->slots : row->slots, NULL);
}

/* All the alarms of one kind share an element. */
static void put_alarms(struct xml_writer *xml, const char *name, char state, const struct settings *settings,
                       const struct queue_row *queue)
{
    AUTO(buf_free) struct buf text = { 0 };
    EACH (char, entry, &queue->explanations) {
        if (*entry == state && strchr(settings->explain, state)) {
            buf_separate(&text, "\n\t");
            buf_puts(&text, pair_value(entry));
        }
    }
    xml_text(xml, name, text.data);
}

static void put_queue(struct xml_writer *xml, const struct settings *settings, const struct status *status,
                      const struct queue_row *queue)
{
    xml_open(xml, "Queue-List");
    xml_line(xml, "<name>%s@%s</name>", queue->queue, queue->host);
    xml_text(xml, "qtype", queue->type);
    xml_number(xml, "slots_used", queue->used, 0);
    xml_number(xml, "slots_resv", queue->reserved, 0);
    xml_number(xml, "slots_total", queue->total, 0);
    if (queue->load_avg)
        xml_number(xml, "load_avg", strtod(queue->load_avg, NULL), 5);
    xml_text(xml, "arch", queue->arch);
    xml_text(xml, "state", *queue->states ? queue->states : NULL);
    put_alarms(xml, "load-alarm-reason", 'a', settings, queue);
    put_alarms(xml, "suspend-alarm-reason", 'A', settings, queue);
    EACH (char, entry, &queue->explanations)
        if (strchr(settings->explain, *entry) && !strchr("aA", *entry))
            xml_text(xml, "message", pair_value(entry));
    EACH (char, offer, &queue->resources) {
        AUTO(freep) char *name = pair_name(offer + strlen("hl:")), *source = xstrndup(offer, 2);
        xml_line(xml, "<resource name=\"%s\" type=\"%s\">%s</resource>", name, source, pair_value(offer));
    }
    EACH (struct job_row, row, status_jobs_in(status, queue))
        put_running(xml, settings, row, status_grant_in(row, queue));
    xml_close(xml, "Queue-List");
}

struct listing {
    struct xml_writer *xml;
    const struct settings *settings;
};

static void add_running(const struct job_row *row, const struct grant *grant, void *context)
{
    const struct listing *listing = context;
    put_running(listing->xml, listing->settings, row, grant);
}

static void put_listing(struct xml_writer *xml, const struct settings *settings, const struct status *status)
{
    xml_open(xml, "queue_info");
    if (settings->full) {
        EACH (struct queue_row, queue, &status->queues)
            if (queue->used || !settings->hide_empty)
                put_queue(xml, settings, status, queue);
    } else {
        visit_running(settings, status, add_running, &(struct listing){ xml, settings });
    }
    xml_close(xml, "queue_info");
    xml_open(xml, "job_info");
    EACH (struct job_row, row, &status->waiting)
        put_job(xml, settings, row, NULL, row->slots, NULL);
    EACH (struct job_row, row, &status->finished)
        put_job(xml, settings, row, NULL, row->slots, NULL);
    xml_close(xml, "job_info");
}

static void put_summaries(struct xml_writer *xml, const struct settings *settings, const struct status *status)
{
    static const char *const states[] = {
        "suspend_manual", "suspend_threshold", "suspend_on_subordinate", "suspend_calendar", "unknown",
        "load_alarm",     "disabled_manual",   "disabled_calendar",      "ambiguous",        "orphaned",
        "error"
    };
    for (uint32_t index = 0; index < status->queues.count;) {
        struct summary sum = summarize(&status->queues, &index);
        xml_open(xml, "cluster_queue_summary");
        xml_text(xml, "name", sum.name);
        if (!isnan(sum.load))
            xml_number(xml, "load", sum.load, 5);
        xml_number(xml, "used", sum.used, 0);
        xml_number(xml, "resv", sum.reserved, 0);
        xml_number(xml, "available", sum.available, 0);
        xml_number(xml, "total", sum.total, 0);
        xml_number(xml, "temp_disabled", sum.unavailable, 0);
        xml_number(xml, "manual_intervention", sum.needing_care, 0);
        for (size_t i = 0; settings->tickets && i < ARRAY_SIZE(states); i++)
            xml_number(xml, states[i], sum.by_state[i], 0);
        xml_close(xml, "cluster_queue_summary");
    }
}

void xml_print(const struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    xml_begin(&out, "<job_info ", "qstat/qstat");
    (settings->by_cluster_queue ? put_summaries : put_listing)(&(struct xml_writer){ &out, 2, 2 }, settings, status);
    buf_puts(&out, "</job_info>\n");
    status_flush(&out, true);
}
