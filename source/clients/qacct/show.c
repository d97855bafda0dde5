#include "show.h"

#include "acct/requests.h"
#include "base/number.h"
#include "base/signals.h"
#include "layouts.h"

#include <signal.h>

struct view {
    const struct layout *layout;
    const struct acct_line *record;
    const struct extras *extras;
    struct buf scratch;
};

/* Empty for none. It lasts until the next call. */
static const char *text_of(struct view *view, enum acct_field field)
{
    return field < ACCT_FIELD_COUNT ? slice_text(acct_field(view->record, field), &view->scratch)
                                    : text_or(extras_field(view->extras, field), "");
}

static double number_of(struct view *view, enum acct_field field)
{
    double number;
    if (field < ACCT_FIELD_COUNT)
        return acct_number(view->record, field);
    if (parse_double(text_of(view, field), &number))
        return number;
    return field == ACCT_EXACT_WALLCLOCK ? acct_number(view->record, ACCT_WALLCLOCK) : 0;
}

/* A record without a reason has only its figures to go by. */
static bool ran_out_of_time(struct view *view)
{
    const char *reason = text_of(view, ACCT_END_REASON);
    double limit = acct_request(view->record, "h_rt");
    return *reason ? strstr(reason, "its limit h_rt=") || strstr(reason, "its run time")
                   : limit > 0 && acct_number(view->record, ACCT_WALLCLOCK) >= limit;
}

static void format_failure(struct view *view, double number, struct buf *out)
{
    uint32_t own = view->layout->run_time_failure;
    const char *failure = number > 0 && number < 1000 ? acct_failure_text((uint32_t)number) : NULL;
    if (own && (number == own || (number == FAILED_LIMIT && ran_out_of_time(view))))
        buf_printf(out, "%-3u : execd enforced h_rt limit", own);
    else if (number != 0)
        buf_printf(out, "%-3.0f : %s", number, text_or(failure, "unknown reason"));
    else
        buf_puts(out, view->layout->value_width ? "0    " : "0");
}

static void format_date(struct view *view, const struct line *line, struct buf *out)
{
    uint64_t seconds = acct_time(view->record, line->field);
    uint64_t usec = line->field <= ACCT_END_TIME ? view->extras->times_usec[line->field - ACCT_SUBMISSION_TIME]
                                                 : seconds_to_usec((double)seconds);
    buf_puts(out, seconds ? date_format(usec, view->layout->date).text : line->style == DATE ? "-/-" : "undefined");
}

static void format_number(struct view *view, enum style style, double number, struct buf *out)
{
    static const double bytes_in[] = {
        [SCALED] = 1, [BYTES] = 1, [KIBIBYTES] = 0x1p10, [GIBIBYTES] = 0x1p30, [GIBIBYTE_SECONDS] = 0x1p30
    };
    const char *signal = number > 128 && number < 128 + NSIG ? signal_description((int)number - 128) : NULL;
    if (style == OPTIONAL && number == 0) {
        buf_puts(out, "undefined");
    } else if (style == WHOLE || style == OPTIONAL || style == EXIT_STATUS) {
        buf_printf(out, "%-*.0f", view->layout->value_width, number);
        if (style == EXIT_STATUS && signal)
            buf_printf(out, " (%s)", signal);
    } else if (style == FAILURE) {
        format_failure(view, number, out);
    } else if (style == DECIMAL || style == WHOLE_SECONDS || style == SECONDS) {
        buf_printf(out, "%.*f%s", style == WHOLE_SECONDS ? 0 : 3, number, style == DECIMAL ? "" : "s");
    } else {
        format_size(out, number * bytes_in[style], 3);
        buf_puts(out, style == SCALED ? "" : style == GIBIBYTE_SECONDS ? "Bs" : "B");
    }
}

static void format_line(struct view *view, const struct line *line, struct buf *out)
{
    const char *text = text_of(view, line->field);
    if (line->style == REMARK && !*text)
        return;
    buf_put_padded(out, line->label, SIZE_MAX, (size_t)view->layout->label_width);
    if (line->style == PADDED || line->style == PLAIN || line->style == REMARK)
        buf_put_padded(out, *text || !view->layout->has_later_fields ? text : "NONE", SIZE_MAX,
                       line->style == PADDED ? 20 : 0);
    else if (line->style == DATE || line->style == OPTIONAL_DATE)
        format_date(view, line, out);
    else if (line->style == RUN_TIME)
        format_number(view, DECIMAL, number_of(view, strchr(text, '.') ? line->field : ACCT_EXACT_WALLCLOCK), out);
    else
        format_number(view, line->style, number_of(view, line->field), out);
    buf_putc(out, '\n');
}

void show_record(const struct acct_line *record, const struct extras *extras)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct view view = { record_layout(), record, extras };
    buf_puts(&out, "==============================================================\n");
    for (const struct line *line = view.layout->lines; line->label; line++)
        format_line(&view, line, &out);
    fputs(out.data, stdout);
    buf_free(&view.scratch);
}

static bool is_text(const struct line *line)
{
    return line->style == PADDED || line->style == PLAIN;
}

/* Programs get the names of accounting(5). */
static const char *key_of(const struct line *line)
{
    static const char *const renamed[ACCT_FIELD_COUNT] = {
        [ACCT_JOB_NAME] = "job_name",
        [ACCT_JOB_NUMBER] = "job_number",
        [ACCT_TASK_NUMBER] = "task_number",
        [ACCT_SUBMISSION_TIME] = "submission_time",
        [ACCT_AR_SUBMISSION_TIME] = "ar_submission_time",
    };
    return text_or(renamed[line->field], line->label);
}

/* They are the same in any dialect. */
void show_columns(struct table *table)
{
    for (const struct line *line = classic_lines; line->style != REMARK; line++)
        table_add_column(table, key_of(line), is_text(line));
    table_add_column(table, "pe_taskid", true);
    table_add_column(table, "failure", true);
    table_add_column(table, "end_reason", true);
    table_add_column(table, "deleted_by", true);
    table_add_column(table, "maxrss", false);
    table_add_column(table, "resource_map", true);
    table_add_column(table, "unbound", true);
    table_add_column(table, "preempted", true);
    table_add_column(table, "preempted_by", true);
}

static void put_text(struct table *table, const struct acct_line *record, enum acct_field field)
{
    AUTO(buf_free) struct buf copy = { 0 };
    const char *text = slice_text(acct_field(record, field), &copy);
    bool optional =
        field == ACCT_PROJECT || field == ACCT_GRANTED_PE || field == ACCT_CATEGORY || field == ACCT_PE_TASKID;
    table_text(table, optional && streq(text, "NONE") ? NULL : text);
}

static void put_grants(struct table *table, const char *grants)
{
    AUTO(freep) char *copy = xstrdup(grants);
    AUTO(buf_free) struct buf words = { 0 };
    struct json_writer *json = table->format == TABLE_JSON ? &table->json : NULL;
    if (json)
        json_open(json, table_next_key(table), '[');
    for (char *rest = copy; rest && *rest;) {
        char *grant = strsep(&rest, "\n"), *resource = strsep(&grant, "\t"), *host = strsep(&grant, "\t");
        buf_printf(&words, "%s%s=%s@%s", words.size ? " " : "", resource, text_or(grant, ""), text_or(host, ""));
        if (json) {
            json_open(json, NULL, '{');
            json_put_text(json, "resource", resource);
            json_put_text(json, "host", host);
            json_put_text(json, "id", grant);
            json_close(json, '}');
        }
    }
    if (json)
        json_close(json, ']');
    else
        table_text(table, words.data);
}

void show_row(struct table *table, const struct acct_line *record, const struct extras *extras)
{
    for (const struct line *line = classic_lines; line->style != REMARK; line++) {
        if (is_text(line)) {
            put_text(table, record, line->field);
            continue;
        }
        bool is_date = line->style == DATE || line->style == OPTIONAL_DATE;
        double number = is_date ? (double)acct_time(record, line->field) : acct_number(record, line->field);
        table_number(table, number == 0 && (is_date || line->style == OPTIONAL) ? NAN : number,
                     number == floor(number) ? 0 : 6);
    }
    put_text(table, record, ACCT_PE_TASKID);
    table_text(table, acct_failure_text(acct_count(record, ACCT_FAILED)));
    table_text(table, extras_field(extras, ACCT_END_REASON));
    table_text(table, extras_field(extras, ACCT_DELETED_BY));
    table_number(table, strtod(text_or(extras_field(extras, ACCT_PEAK_RSS), "nan"), NULL), 0);
    put_grants(table, extras_field(extras, ACCT_GRANTS));
    table_text(table, extras_field(extras, ACCT_UNBOUND));
    table_text(table, extras_field(extras, ACCT_PREEMPTED));
    table_text(table, extras_field(extras, ACCT_PREEMPTED_BY));
    table_end_row(table);
}
