#include "listing.h"

#include "base/number.h"
#include "base/pattern.h"
#include "jobs.h"
#include "json.h"
#include "table.h"
#include "text.h"
#include "views/fields.h"
#include "views/hosts.h"
#include "xml.h"

static bool chooses_instances(const struct query *query)
{
    EACH (char, pattern, &query->queues)
        if (strchr(pattern, '@'))
            return true;
    return query->resources.count || query->pes.count || query->access_users.count || query->queue_states;
}

/* -g c sums whole queues, also if the options choose only some of their instances. */
static int fetch_whole_queues(struct session *session, struct status *status, struct error *err)
{
    AUTO(query_clear) struct query query = { .parts = QUERY_QUEUES };
    EACH (struct queue_row, row, &status->queues)
        strv_add(&query.queues, row->queue);
    messages_free(&status->queues, MSG_QUEUE_ROW);
    return query.queues.count ? status_fetch(session, &query, status, err) : 0;
}

/* The times and the memory of a group are not those of any one of its tasks. */
static void single_out(struct job_row *row)
{
    EACH (struct end_group, group, &row_extras(row)->ends) {
        text_replace(&group->tasks, NULL);
        if (group->count > 1)
            group->peak_kib = group->start_seconds = group->end_seconds = 0;
    }
}

/* -g d */
static void split_into_tasks(struct vec *joined)
{
    struct vec rows = { 0 };
    EACH (struct job_row, row, joined) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        if (!row->tasks || ranges_parse(row->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) < 0)
            vec_push(&rows, object_copy(&job_row_type, row));
        text_replace(&row->tasks, NULL);
        if (tasks.count)
            single_out(row);
        for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++) {
            for (uint32_t task = range->first; task <= range->last; task += range->step) {
                struct job_row *copy = object_copy(&job_row_type, row);
                copy->tasks = xasprintf("%u", task);
                vec_push(&rows, copy);
            }
        }
    }
    messages_free(joined, MSG_JOB_ROW);
    *joined = rows;
}

/* Says whether the reference names the row. One with a task leaves only that in the row. */
static bool narrow_to(const char *reference, struct job_row *row, bool narrows)
{
    char *rest;
    AUTO(ranges_free) struct ranges tasks = { 0 };
    unsigned long job = strtoul(reference, &rest, 10);
    uint32_t task;
    if (!strchr(DIGITS, *reference) || (*rest && *rest != '.'))
        return wildcard_match(reference, row->name);
    if (job != row->job || !*rest || !parse_u32(rest + 1, &task))
        return job == row->job;
    ranges_parse(text_or(row->tasks, "1"), RANGE_TASKS, &tasks, &(struct error){ 0 });
    if (narrows && row->tasks && ranges_contain(&tasks, task)) {
        text_replace(&row->tasks, rest + 1);
        single_out(row);
    }
    return ranges_contain(&tasks, task);
}

/* Keeps the rows that -j names, each once, and notes the references that have named one. */
static void keep_named(const struct strv *references, struct vec *rows, bool *found)
{
    AUTO(map_free) struct map seen = { 0 };
    struct vec kept = { 0 };
    EACH (struct job_row, row, rows) {
        AUTO(freep) char *key = xasprintf("%u.%s", row->job, text_or(row->tasks, ""));
        const char *only = NULL;
        uint32_t count = 0;
        for (uint32_t i = 0; i < references->count; i++) {
            if (narrow_to(references->items[i], row, false)) {
                only = references->items[i];
                found[i] = ++count;
            }
        }
        if (count == 1)
            narrow_to(only, row, true);
        if (count && !map_put(&seen, key, row))
            vec_push(&kept, row);
        else
            message_free(MSG_JOB_ROW, row);
    }
    vec_free(rows);
    *rows = kept;
}

static int check_named(const struct strv *references, struct status *status, struct error *err)
{
    AUTO(freep) bool *found = xcalloc(references->count + 1, sizeof *found);
    AUTO(buf_free) struct buf missing = { 0 };
    struct vec *lists[] = { &status->running, &status->waiting, &status->finished, &status->ended };
    for (size_t i = 0; references->count && i < ARRAY_SIZE(lists); i++)
        keep_named(references, lists[i], found);
    for (uint32_t i = 0; i < references->count; i++)
        if (!found[i])
            buf_printf(&missing, "%s%s", missing.size ? ", " : "", references->items[i]);
    return missing.size
               ? error_set(err, -ENOENT, "Following jobs do not exist, or not in these states: \n%s", missing.data)
               : 0;
}

static void print_tables(struct settings *settings, const struct status *status)
{
    AUTO(vec_free) struct vec rows = { 0 };
    const struct vec *lists[] = { &status->ended, &status->running, &status->waiting, &status->finished };
    bool is_chosen = settings->columns.count > 0;
    if (!is_chosen) {
        (settings->format == FORMAT_XML    ? xml_print
         : settings->format == FORMAT_JSON ? json_print
                                           : text_print)(settings, status);
        if (settings->format != FORMAT_TEXT || status->ended.count == 0)
            return;
        if (settings->full || status->running.count + status->waiting.count + status->finished.count)
            putchar('\n');
        row_fields_parse(ENDED_COLUMNS, &settings->columns, &(struct error){ 0 });
    }
    for (size_t i = 0; i < (is_chosen ? ARRAY_SIZE(lists) : 1); i++)
        EACH (struct job_row, row, lists[i])
            vec_push(&rows, row);
    table_print(&settings->columns, &rows, settings->format);
}

/* For -o and -s f, with which -j only chooses the jobs. */
static int prepare_tables(struct settings *settings, bool narrowed, struct error *err)
{
    struct query *query = &settings->query;
    const char *flag = settings->columns.count ? "-o" : "-s f";
    if (settings->format == FORMAT_XML)
        return error_set(err, -EINVAL, "error: %s has no XML form; use -fmt json", flag);
    if (settings->by_cluster_queue || settings->why || settings->starts)
        return error_set(err, -EINVAL, "error: %s does not go with -g c, -why or -start", flag);
    if (narrowed && (query->states & SHOW_ENDED))
        return error_set(err, -EINVAL, "error: -s f does not choose jobs by their queues; qacct -q does");
    if (query->jobs.count && !settings->has_states && !narrowed)
        query->states |= SHOW_ENDED;
    query_name_whole_jobs(query);
    EACH (const struct row_field, field, &settings->columns)
        query->parts |= field->parts | QUERY_AS_GRANTED;
    settings->full &= !settings->columns.count && !query->jobs.count;
    return 0;
}

int show_listing(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query *query = &settings->query;
    settings->full |= settings->explain || query->shown_resources.count;
    bool narrowed = query->queues.count || chooses_instances(query);
    settings->by_instance = narrowed || settings->each_slot || settings->each_task;
    settings->each_slot |= settings->pe_tasks;
    bool needs_queues = settings->full || settings->by_cluster_queue || settings->by_instance;
    bool needs_details =
        settings->tickets || settings->urgency || settings->priority || settings->requests || settings->pe_tasks;
    AUTO(strv_free) struct strv references = { 0 };
    strv_extend(&references, &query->jobs);
    query->parts = (settings->by_cluster_queue ? 0 : QUERY_JOBS) | (needs_queues ? QUERY_QUEUES : 0) |
                   (needs_details ? QUERY_ROW_DETAILS : 0) | (settings->explain ? QUERY_EXPLANATIONS : 0);
    if ((has_tables(settings) && prepare_tables(settings, narrowed, err) < 0) ||
        status_fetch(session, query, &status, err) < 0)
        return -EIO;
    if (query->queues.count && status.queues.count == 0) {
        advise("no queue matches");
        session->status = 1;
        return 0;
    }
    if (settings->by_cluster_queue && chooses_instances(query) && fetch_whole_queues(session, &status, err) < 0)
        return -EIO;
    if (!settings->by_cluster_queue)
        queues_sort_for_listing(&status.queues);
    int rc = check_named(&references, &status, err);
    settings->by_instance &= references.count == 0; /* that index still has the rows that have gone */
    if (settings->each_task) {
        split_into_tasks(&status.waiting);
        split_into_tasks(&status.ended);
    }
    print_tables(settings, &status);
    return rc;
}
