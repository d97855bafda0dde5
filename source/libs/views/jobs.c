#include "views/jobs.h"

#include "client/dialect/dialect.h"
#include "client/markup.h"
#include "model/complex.h"
#include "model/job_options.h"
#include "model/unbound.h"
#include "views/fields.h"
#include "views/rows.h"

static void put_object(struct json_writer *json, const char *key, const struct object_type *type, const void *object)
{
    json_open(json, key, '{');
    json_put_fields(json, type, object);
    json_close(json, '}');
}

static void put_usage(struct json_writer *json, const struct usage *usage)
{
    struct object_type shown = usage_type;
    shown.count = (size_t)(object_field(&shown, "ioops") - shown.fields); /* the rest is for other dialects */
    put_object(json, "usage", &shown, usage);
}

static void put_resources(struct json_writer *json, const char *key, const struct vec *rows)
{
    json_open(json, key, '{');
    EACH (struct resource_row, row, rows) {
        if (centry_is_numeric(&(struct centry){ .type = row->type }))
            json_put_number(json, row->name, row->number);
        else
            json_put_text(json, row->name, row->text);
    }
    json_close(json, '}');
}

static void put_option(struct json_writer *json, const struct job_details *job, const struct job_option *option)
{
    struct field field = option->field;
    const void *member = field_at(&field, &job->spec);
    field.name = option->json;
    if (option->form == AS_DATE)
        json_put_time(json, field.name, *(const uint64_t *)member);
    else if (option->form == AS_PATHS)
        json_put_text(json, field.name, pairs_get(member, ""));
    else if (option->form == AS_VARIABLES || option->form == AS_CONTEXT)
        json_put_pairs(json, field.name, member, false);
    else if (option->form == AS_RESOURCES)
        put_resources(json, field.name, details_resources(job, member));
    else
        json_put_field(json, &field, &job->spec);
}

/* Those that no view names appear only in the jobs that have them. */
static void put_options(struct json_writer *json, const struct job_details *job, struct option_walk *walk,
                        const char *keys)
{
    bool only_set = *keys == '*';
    for (const struct job_option *option; (option = job_options_next(walk, &keys));)
        if (option->json && (!only_set || job_option_is_set(option, &job->spec)))
            put_option(json, job, option);
}

static void put_requests(struct json_writer *json, const struct job_details *job, struct option_walk *walk)
{
    put_options(json, job, walk, "P");
    json_put_text(json, "department", job->department);
    put_options(json, job, walk, "A p l_hard l_soft q_hard q_soft masterq pe_name pe_min binding");
    const char *keys =
        "jc masterl slave_l_hard slave_q_hard par master_par slave_par bamount bunit btype bfilter binstance";
    for (const struct job_option *option; (option = job_options_next(walk, &keys));)
        if (job_option_is_set(option, &job->spec))
            put_option(json, job, option);
    json_put_ids(json, "predecessors", &job->predecessors);
    put_object(json, "rank", &rank_type, &job->rank);
}

static void put_task(struct json_writer *json, const struct task_details *task)
{
    AUTO(freep) char *unbound = unbound_describe(&task->unbound, &task->grants);
    json_open(json, NULL, '{');
    json_put_integer(json, "task", task->task);
    json_put_time(json, "start_time", task->start_usec);
    json_put_text(json, "granted_pe", task->pe);
    json_put_text(json, "binding", task->binding);
    json_put_text(json, "unbound", unbound);
    status_put_grants(json, &task->grants);
    json_open(json, "resource_map", '[');
    struct object_type shown = map_grant_type;
    shown.count = (size_t)(object_field(&shown, "siblings") - shown.fields); /* the rest is the scheduler's own */
    EACH (struct map_grant, grant, &task->map_grants)
        put_object(json, NULL, &shown, grant);
    json_close(json, ']');
    put_usage(json, &task->usage);
    json_close(json, '}');
}

void view_put_details(struct json_writer *json, const struct job_details *job)
{
    const struct job_spec *spec = &job->spec;
    struct option_walk walk = { 0 };
    json_put_integer(json, "job", job->job);
    put_options(json, job, &walk, "N");
    json_put_text(json, "owner", spec->request.owner.user);
    json_put_text(json, "group", spec->request.owner.group);
    json_put_time(json, "submission_time", job->submitted_usec);
    put_options(json, job, &walk, "a dl t");
    json_put_text(json, "command", spec->command);
    put_options(json, job, &walk, "CMDARGS cwd o e v ac");
    put_requests(json, job, &walk);
    put_options(json, job, &walk, "*");
    json_put_ids(json, "successors", &job->successors);
    json_open(json, "running", '[');
    EACH (struct task_details, task, &job->running)
        put_task(json, task);
    json_close(json, ']');
    json_put_pairs(json, "errors", &job->errors, false);
    AUTO(strv_free) struct strv reasons = { 0 };
    dialect_word_all(&job->reasons, &reasons);
    json_put_list(json, "reasons", &reasons);
}

void view_put_row(struct json_writer *json, const struct job_row *row)
{
    static struct vec outcome;
    status_put_job(json, row);
    if (row_end(row) && outcome.count == 0)
        row_fields_parse("exit,reason,host,started,ended,elapsed,peak", &outcome, &(struct error){ 0 });
    if (row_end(row))
        row_fields_put_json(json, &outcome, row);
    if (row->details.count)
        put_requests(json, row_details(row), &(struct option_walk){ 0 });
    if (row_usage(row))
        put_usage(json, row_usage(row));
}

void view_rows(struct json_writer *json, const struct vec *rows)
{
    EACH (struct job_row, row, rows) {
        json_open(json, NULL, '{');
        view_put_row(json, row);
        json_close(json, '}');
        status_flush(json->out, false);
    }
}

char *row_start_reason(const struct job_row *row)
{
    return row_extras(row)->reasons.count ? dialect_words(row_extras(row)->reasons.items[0]) : NULL;
}

void view_start(struct json_writer *json, const struct job_row *row)
{
    AUTO(freep) char *reason = row_start_reason(row);
    bool waits = row->grants.count == 0;
    json_open(json, NULL, '{');
    status_put_job(json, row);
    json_put_time(json, "expected_start", waits ? row_extras(row)->next_start_usec : 0);
    json_put_time(json, "expected_last_start", waits ? row_extras(row)->last_start_usec : 0);
    json_put_text(json, "reason", reason);
    json_close(json, '}');
}
