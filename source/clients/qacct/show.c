#include "show.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/signals.h"

#include <signal.h>

enum style {
    PADDED,
    PLAIN,
    WHOLE,
    OPTIONAL,
    DATE,
    OPTIONAL_DATE,
    FAILURE,
    EXIT_STATUS,
    WHOLE_SECONDS,
    SECONDS,
    BYTES,
    KIBIBYTES,
    GIBIBYTES,
    GIBIBYTE_SECONDS
};

/* clang-format off */
static const struct line {
    const char *label;
    enum acct_field field;
    enum style style;
} lines[] = {
    { "qname", ACCT_QNAME, PADDED },           { "hostname", ACCT_HOSTNAME, PADDED },   { "group", ACCT_GROUP, PADDED },
    { "owner", ACCT_OWNER, PADDED },           { "project", ACCT_PROJECT, PADDED },     { "department", ACCT_DEPARTMENT, PADDED },
    { "jobname", ACCT_JOB_NAME, PADDED },      { "jobnumber", ACCT_JOB_NUMBER, WHOLE }, { "taskid", ACCT_TASK_NUMBER, OPTIONAL },
    { "account", ACCT_ACCOUNT, PADDED },       { "priority", ACCT_PRIORITY, WHOLE },    { "qsub_time", ACCT_SUBMISSION_TIME, DATE },
    { "start_time", ACCT_START_TIME, DATE },   { "end_time", ACCT_END_TIME, DATE },     { "granted_pe", ACCT_GRANTED_PE, PADDED },
    { "slots", ACCT_SLOTS, WHOLE },            { "failed", ACCT_FAILED, FAILURE },      { "exit_status", ACCT_EXIT_STATUS, EXIT_STATUS },
    { "ru_wallclock", ACCT_WALLCLOCK, WHOLE_SECONDS }, { "ru_utime", ACCT_UTIME, SECONDS }, { "ru_stime", ACCT_STIME, SECONDS },
    { "ru_maxrss", ACCT_MAXRSS, KIBIBYTES },   { "ru_ixrss", ACCT_IXRSS, BYTES },       { "ru_ismrss", ACCT_ISMRSS, BYTES },
    { "ru_idrss", ACCT_IDRSS, BYTES },         { "ru_isrss", ACCT_ISRSS, BYTES },       { "ru_minflt", ACCT_MINFLT, WHOLE },
    { "ru_majflt", ACCT_MAJFLT, WHOLE },       { "ru_nswap", ACCT_NSWAP, WHOLE },       { "ru_inblock", ACCT_INBLOCK, WHOLE },
    { "ru_oublock", ACCT_OUBLOCK, WHOLE },     { "ru_msgsnd", ACCT_MSGSND, WHOLE },     { "ru_msgrcv", ACCT_MSGRCV, WHOLE },
    { "ru_nsignals", ACCT_NSIGNALS, WHOLE },   { "ru_nvcsw", ACCT_NVCSW, WHOLE },       { "ru_nivcsw", ACCT_NIVCSW, WHOLE },
    { "cpu", ACCT_CPU, SECONDS },              { "mem", ACCT_MEM, GIBIBYTE_SECONDS },   { "io", ACCT_IO, GIBIBYTES },
    { "iow", ACCT_IOW, SECONDS },              { "maxvmem", ACCT_MAXVMEM, BYTES },      { "arid", ACCT_ARID, OPTIONAL },
    { "ar_sub_time", ACCT_AR_SUBMISSION_TIME, OPTIONAL_DATE }, { "category", ACCT_CATEGORY, PLAIN },
};
/* clang-format on */

static void format_outcome(enum style style, double number, struct buf *out)
{
    const char *failure = number > 0 && number < 1000 ? acct_failure_text((uint32_t)number) : NULL;
    const char *signal = number > 128 && number < 128 + NSIG ? signal_description((int)number - 128) : NULL;
    if (style == FAILURE)
        buf_printf(out, "%-3.0f %s %s", number, number != 0 ? ":" : "",
                   text_or(failure, number != 0 ? "unknown reason" : ""));
    else
        buf_printf(out, "%-20.0f", number);
    if (style == EXIT_STATUS && signal)
        buf_printf(out, " (%s)", signal);
}

static void format_value(enum style style, const struct acct_line *record, enum acct_field field, struct buf *out)
{
    static const double bytes_in[] = {
        [BYTES] = 1, [KIBIBYTES] = 0x1p10, [GIBIBYTES] = 0x1p30, [GIBIBYTE_SECONDS] = 0x1p30
    };
    struct slice text = acct_field(record, field);
    double number =
        style == DATE || style == OPTIONAL_DATE ? (double)acct_time(record, field) : acct_number(record, field);
    if (style == PADDED || style == PLAIN) {
        buf_printf(out, "%-*.*s", style == PADDED ? 20 : 0, (int)text.size, text.data);
    } else if ((style == OPTIONAL || style == OPTIONAL_DATE) && number == 0) {
        buf_puts(out, "undefined");
    } else if (style == WHOLE || style == OPTIONAL) {
        buf_printf(out, "%-20.0f", number);
    } else if (style == DATE || style == OPTIONAL_DATE) {
        buf_puts(out, number > 0 ? date_format(seconds_to_usec(number), DATE_LONG).text : "-/-");
    } else if (style == FAILURE || style == EXIT_STATUS) {
        format_outcome(style, number, out);
    } else if (style == WHOLE_SECONDS || style == SECONDS) {
        buf_printf(out, "%.*fs", style == SECONDS ? 3 : 0, number);
    } else {
        format_size(out, number * bytes_in[style], 3);
        buf_puts(out, style == GIBIBYTE_SECONDS ? "Bs" : "B");
    }
}

void show_record(const struct acct_line *record, const struct extras *extras)
{
    AUTO(buf_free) struct buf out = { 0 };
    buf_puts(&out, "==============================================================\n");
    for (const struct line *line = lines; line < lines + ARRAY_SIZE(lines); line++) {
        buf_printf(&out, "%-12s ", line->label);
        format_value(line->style, record, line->field, &out);
        buf_putc(&out, '\n');
    }
    if (extras->end_reason)
        buf_printf(&out, "end_reason   %s\n", extras->end_reason);
    if (extras->unbound)
        buf_printf(&out, "unbound      %s\n", extras->unbound);
    fputs(out.data, stdout);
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

void show_columns(struct table *table)
{
    for (const struct line *line = lines; line < lines + ARRAY_SIZE(lines); line++)
        table_add_column(table, key_of(line), is_text(line));
    table_add_column(table, "pe_taskid", true);
    table_add_column(table, "failure", true);
    table_add_column(table, "end_reason", true);
    table_add_column(table, "deleted_by", true);
    table_add_column(table, "maxrss", false);
    table_add_column(table, "resource_map", true);
    table_add_column(table, "unbound", true);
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
    for (const struct line *line = lines; line < lines + ARRAY_SIZE(lines); line++) {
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
    table_text(table, extras->end_reason);
    table_text(table, extras->deleted_by);
    table_number(table, extras->peak_rss, 0);
    put_grants(table, extras->grants);
    table_text(table, extras->unbound);
    table_end_row(table);
}
