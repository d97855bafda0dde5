#include "starts.h"

#include "jobs.h"
#include "views/jobs.h"

int set_starts(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->starts = true;
    return value ? flag_list(flag, value, settings, err) : 0;
}

/* The earliest first. Those without a time come last, as they stand in line. */
static int compare_starts(const void *a, const void *b)
{
    const struct job_row *x = *(struct job_row *const *)a, *y = *(struct job_row *const *)b;
    if (row_extras(x)->next_start_usec != row_extras(y)->next_start_usec)
        return row_extras(x)->next_start_usec - 1 < row_extras(y)->next_start_usec - 1 ? -1 : 1;
    if (x->priority != y->priority)
        return x->priority > y->priority ? -1 : 1;
    return (x->job > y->job) - (x->job < y->job);
}

static void format_note(const struct job_row *row, const char *reason, struct buf *out)
{
    if (row->grants.count) {
        buf_puts(out, "has started");
        return;
    }
    if (row->tasks)
        buf_printf(out, "tasks %s", row->tasks);
    if (row->tasks && row_extras(row)->last_start_usec)
        buf_printf(out, ", the last at %s", status_date(row_extras(row)->last_start_usec, dialect_style()->list_date));
    if (reason)
        buf_printf(out, "%s%s",
                   !row->tasks                        ? ""
                   : row_extras(row)->next_start_usec ? ", the last unknown: "
                                                      : ": ",
                   reason);
}

static void format_row(const struct job_row *row, struct buf *out)
{
    AUTO(freep) char *reason = row_start_reason(row);
    AUTO(buf_free) struct buf note = { 0 };
    format_note(row, reason, &note);
    buf_printf(out, "%*u %.5f %-10.*s %-12.12s %-5s %-19s %5u%s%s\n", dialect_style()->id_width, row->job,
               row->priority, status_fitting(row->name, 10), row->name, row->owner, row->state,
               row_extras(row)->next_start_usec
                   ? status_date(row_extras(row)->next_start_usec, dialect_style()->list_date)
                   : "unknown",
               row->slots, note.size ? " " : "", buf_text(&note));
}

static void print(enum format format, const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    if (format == FORMAT_JSON) {
        status_open_json(&json, "jobs");
    } else if (rows->count) {
        buf_printf(&out, "%-*s prior   name       user         state expected start      slots note\n",
                   dialect_style()->id_width, "job-ID");
        status_format_rule(out.size - 1, &out);
    }
    EACH (struct job_row, row, rows) {
        if (format == FORMAT_JSON)
            view_start(&json, row);
        else
            format_row(row, &out);
        status_flush(&out, false);
    }
    if (format == FORMAT_JSON)
        status_close_json(&json);
    status_flush(&out, true);
}

int show_starts(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(vec_free) struct vec rows = { 0 };
    struct query *query = &settings->query;
    if (settings->format == FORMAT_XML)
        return error_set(err, -EINVAL, "error: -start has no XML form; use -fmt json");
    if (settings->of_jobs)
        return error_set(err, -EINVAL, "error: -start takes its own list of jobs, and does not go with -j or -why");
    if (has_tables(settings))
        return error_set(err, -EINVAL, "error: -start has columns of its own, and does not go with -o or -s f");
    query_name_whole_jobs(query);
    query->parts = QUERY_JOBS | QUERY_STARTS;
    int rc = status_fetch(session, query, &status, err);
    if (rc < 0 && status.running.count + status.waiting.count == 0)
        return rc;
    EACH (struct job_row, row, &status.running)
        vec_push(&rows, row);
    EACH (struct job_row, row, &status.waiting)
        vec_push(&rows, row);
    vec_sort(&rows, compare_starts);
    print(settings->format, &rows);
    return rc;
}
