#include "brief.h"

#include "base/number.h"
#include "usage.h"

struct row {
    uint32_t job, task, place;
    enum end_state state;
    double exit_status, seconds, bytes; /* NAN if unknown */
    char *host, *reason;
};

static void add_row(const struct run *run, void *context)
{
    struct vec *rows = context;
    const struct acct_line *line = run->line;
    struct slice host = acct_field(line, ACCT_HOSTNAME);
    struct sized_run sized = { 0 };
    struct row *row = xmalloc(sizeof *row);
    bool has_status = acct_count(line, ACCT_EXIT_STATUS) ? !slice_is(host, UNRUN_PLACE)
                                                         : line->start && run->ending.state != END_LOST;
    run_measure(run, &sized);
    *row = (struct row){ .job = line->job,
                         .task = acct_count(line, ACCT_TASK_NUMBER),
                         .place = rows->count,
                         .exit_status = has_status ? (double)acct_count(line, ACCT_EXIT_STATUS) : NAN,
                         .state = run->ending.state,
                         .seconds = line->start ? sized.used[MEASURE_TIME] : NAN,
                         .bytes = sized.used[MEASURE_RESIDENT] > 0 ? sized.used[MEASURE_RESIDENT] : NAN,
                         .host = slice_is(host, UNRUN_PLACE) ? NULL : xstrndup(host.data, host.size),
                         .reason = xstrdup(run->ending.reason) };
    vec_push(rows, row);
}

/* A task that ran again keeps its runs in their order. */
static int compare_rows(const void *a, const void *b)
{
    const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
    if (x->job != y->job)
        return x->job < y->job ? -1 : 1;
    if (x->task != y->task)
        return x->task < y->task ? -1 : 1;
    return (x->place > y->place) - (x->place < y->place);
}

static void put_for_people(struct table *table, const struct row *row)
{
    AUTO(freep) char *name = row->task ? xasprintf("%u.%u", row->job, row->task) : xasprintf("%u", row->job);
    AUTO(buf_free) struct buf time = { 0 }, memory = { 0 };
    if (!isnan(row->seconds))
        format_duration(&time, round(row->seconds));
    if (!isnan(row->bytes))
        format_size(&memory, row->bytes, 1);
    table_text(table, name);
    table_text(table, end_state_name(row->state));
    table_number(table, row->exit_status, 0);
    table_text(table, row->host);
    table_text(table, time.data);
    table_text(table, memory.data);
    table_text(table, row->reason);
}

static void put_for_programs(struct table *table, const struct row *row)
{
    table_number(table, row->job, 0);
    table_number(table, row->task ? (double)row->task : NAN, 0);
    table_text(table, end_state_name(row->state));
    table_number(table, row->exit_status, 0);
    table_text(table, row->host);
    table_number(table, row->seconds, 3);
    table_number(table, row->bytes, 0);
    table_text(table, row->reason);
}

static void print_rows(const struct vec *rows, enum table_format format)
{
    static const struct column {
        const char *name;
        bool is_text;
    } for_people[] = { { "job", true }, { "state", true }, { "exit" },         { "host", true },
                       { "time" },      { "memory" },      { "reason", true }, { NULL } },
      for_programs[] = { { "job_number" },  { "task_number" },    { "state", true },
                         { "exit_status" }, { "hostname", true }, { "wallclock" },
                         { "maxrss" },      { "reason", true },   { NULL } };
    struct table table = { .format = format };
    for (const struct column *column = format == TABLE_TEXT ? for_people : for_programs; column->name; column++)
        table_add_column(&table, column->name, column->is_text);
    table_start(&table, "runs");
    EACH (struct row, row, rows) {
        (format == TABLE_TEXT ? put_for_people : put_for_programs)(&table, row);
        table_end_row(&table);
    }
    table_end_rows(&table);
    table_finish(&table);
}

int print_brief(struct settings *settings, struct error *err)
{
    AUTO(vec_free) struct vec rows = { 0 };
    int rc = runs_read(settings, add_row, &rows, err);
    if (rc == 0 && !settings->has_records && settings->selection.job.value)
        rc = selection_not_found(&settings->selection, err);
    vec_sort(&rows, compare_rows);
    if (rc == 0)
        print_rows(&rows, settings->format);
    EACH (struct row, row, &rows) {
        free(row->host);
        free(row->reason);
        free(row);
    }
    return rc;
}
