/* qstat -j and -why: single jobs in full, or the reasons of all that wait. */
#include "jobs.h"

#include "base/map.h"
#include "base/pattern.h"
#include "client/details.h"
#include "client/dialect/dialect.h"
#include "client/dialect/layouts.h"
#include "json.h"
#include "why.h"
#include "xml_details.h"

struct reason_group {
    char *heading;
    uint32_t number;
    struct ids jobs;
};

static void format_group(enum format format, const struct reason_group *group, struct buf *out)
{
    struct xml_writer xml = { out, 6, 2 };
    if (format == FORMAT_TEXT) {
        buf_printf(out, "%s%s", out->size ? "\n" : "", group->heading);
        for (uint32_t i = 0; i < group->jobs.count; i++)
            buf_printf(out, "%s%u", i == 0 ? "\n\t" : i % 8 ? ",\t" : ",\n\t", group->jobs.items[i]);
        buf_putc(out, '\n');
        return;
    }
    xml_open(&xml, "element");
    xml_open(&xml, "MES_job_number_list");
    for (uint32_t i = 0; i < group->jobs.count; i++)
        xml_line(&xml, "<ulong_sublist><ULNG_value>%u</ULNG_value></ulong_sublist>", group->jobs.items[i]);
    xml_close(&xml, "MES_job_number_list");
    xml_number(&xml, "MES_message_number", group->number, 0);
    xml_text(&xml, "MES_message", group->heading);
    xml_close(&xml, "element");
}

static void format_global(enum format format, const struct vec *reasons, struct buf *out)
{
    struct xml_writer xml = { out, 4, 2 };
    for (uint32_t i = 0; format == FORMAT_TEXT && i < reasons->count; i++) {
        AUTO(freep) char *words = dialect_words(reasons->items[i]);
        buf_printf(out, "%-*s%s\n", details_layout()->label_width, i ? "" : "scheduling info:", words);
    }
    if (format == FORMAT_TEXT || reasons->count == 0)
        return;
    xml_open(&xml, "SME_global_message_list");
    EACH (struct reason, reason, reasons) {
        AUTO(freep) char *words = dialect_words(reason);
        xml_open(&xml, "element");
        xml_number(&xml, "MES_message_number", dialect_wait_class(reason).number, 0);
        xml_text(&xml, "MES_message", words);
        xml_close(&xml, "element");
    }
    xml_close(&xml, "SME_global_message_list");
}

static void format_reasons(enum format format, const struct vec *jobs, struct buf *out)
{
    AUTO(map_free) struct map groups = { 0 }, seen = { 0 };
    AUTO(vec_free) struct vec global = { 0 };
    EACH (struct job_details, job, jobs) {
        EACH (struct reason, reason, &job->reasons) {
            struct wait_class class = dialect_wait_class(reason);
            AUTO(freep) char *heading = class.heading ? xstrdup(class.heading) : dialect_words(reason);
            if (class.of_cluster) {
                if (!map_put(&seen, heading, reason))
                    vec_push(&global, reason);
                continue;
            }
            struct reason_group *group = map_get(&groups, heading);
            if (!group) {
                map_put(&groups, heading, group = xmalloc(sizeof *group));
                *group = (struct reason_group){ TAKE(heading), class.number };
            }
            ids_add(&group->jobs, job->job);
        }
    }
    bool has_list = format == FORMAT_XML && map_count(&groups);
    if (format == FORMAT_XML)
        xml_begin(out, "<message ", "qstat/message");
    else
        format_global(format, &global, out);
    buf_puts(out, format == FORMAT_XML ? "  <element>\n" : "");
    buf_puts(out, has_list ? "    <SME_message_list>\n" : "");
    MAP_EACH (struct reason_group, group, &groups) {
        format_group(format, group, out);
        ids_free(&group->jobs);
        free(group->heading);
        free(group);
    }
    buf_puts(out, has_list ? "    </SME_message_list>\n" : "");
    if (format == FORMAT_XML)
        format_global(format, &global, out);
    buf_puts(out, format == FORMAT_XML ? "  </element>\n</message>\n" : out->size ? "\n" : "");
}

static void format_text(const struct settings *settings, const struct job_details *job, struct buf *out)
{
    if (settings->why) {
        why_format(job, out);
        return;
    }
    buf_puts(out, "==============================================================\n");
    details_format(job, NULL, out);
}

static void list_missing(const struct strv *references, const struct vec *jobs, struct strv *ret)
{
    EACH (char, reference, references) {
        bool found = false;
        EACH (struct job_details, job, jobs)
            found |= text_is_number(reference) ? strtoul(reference, NULL, 10) == job->job
                                               : wildcard_match(reference, job->spec.name);
        if (!found)
            strv_push(ret, reference);
    }
}

/* As in Grid Engine, the status of -j is 0 if any of the jobs exists, and always for XML. */
static int print(const struct settings *settings, const struct vec *jobs, struct error *err)
{
    AUTO(buf_free) struct buf out = { 0 }, names = { 0 };
    AUTO(strv_free) struct strv missing = { 0 };
    struct json_writer json = { .out = &out };
    list_missing(&settings->query.jobs, jobs, &missing);
    strv_join(&missing, ", ", &names);
    if (settings->format == FORMAT_JSON) {
        status_open_json(&json, "jobs");
        EACH (struct job_details, job, jobs)
            json_put_details(&json, job);
        status_close_json(&json);
    } else if (settings->query.parts & QUERY_REASONS) {
        format_reasons(settings->format, jobs, &out);
    } else if (settings->format == FORMAT_TEXT) {
        EACH (struct job_details, job, jobs)
            format_text(settings, job, &out);
    } else if (jobs->count) {
        xml_format_details(jobs, &out);
    } else {
        buf_puts(&out, XML_HEAD "<unknown_jobs >\n");
        EACH (char, name, &missing)
            xml_append(&out, "    <ST_name>%s</ST_name>\n", name);
        buf_puts(&out, "</unknown_jobs>\n");
    }
    status_flush(&out, true);
    if (missing.count == 0 || settings->format == FORMAT_XML || (settings->query.parts & QUERY_REASONS))
        return 0;
    if (jobs->count == 0 || settings->why) { /* the list may be longer than an error can be */
        fprintf(stderr, "Following jobs do not exist: \n%s\n", names.data);
        advise("qstat -s f lists jobs that have ended.");
        return error_set(err, -ENOENT, "%s", "");
    }
    advise("these jobs do not exist: %s", names.data);
    return 0;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t x = (*(struct job_details *const *)a)->job, y = (*(struct job_details *const *)b)->job;
    return (x > y) - (x < y);
}

static void leave_out(const struct settings *settings, struct job_details *job)
{
    if (settings->no_variables)
        strv_free(&job->spec.variables);
    job->hides_variables |= settings->no_variables;
    if (!settings->no_tasks)
        return;
    EACH (struct task_details, task, &job->running)
        object_free(&task_details_type, task);
    vec_free(&job->running);
}

void query_name_whole_jobs(struct query *query)
{
    if (query->jobs.count && query->users.count == 1)
        strv_remove(&query->users, "$user");
    EACH (char, reference, &query->jobs) {
        size_t length = strspn(reference, DIGITS);
        if (length && reference[length] == '.')
            reference[length] = '\0';
    }
}

int show_jobs(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query *query = &settings->query;
    query->parts = QUERY_DETAILS | (settings->why ? QUERY_WHY : 0) | (query->jobs.count ? 0 : QUERY_REASONS);
    if (query->jobs.count == 0)
        strv_push(&query->jobs, "*");
    query_name_whole_jobs(query);
    if (status_fetch(session, query, &status, err) < 0)
        return -EIO;
    AUTO(vec_free) struct vec jobs = { 0 }; /* each once, however often it is named */
    vec_sort(&status.details, compare_numbers);
    EACH (struct job_details, job, &status.details)
        if (jobs.count == 0 || compare_numbers(&jobs.items[jobs.count - 1], &job))
            vec_push(&jobs, job);
    EACH (struct job_details, job, &jobs)
        leave_out(settings, job);
    return print(settings, &jobs, err);
}
