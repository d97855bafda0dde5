#include "efficiency_view.h"

#include "base/number.h"
#include "base/text.h"
#include "table.h"

enum { LEAST, MEDIAN, P95, MOST, SPREAD_COUNT };
static const char *const spread_names[SPREAD_COUNT] = { "least", "median", "p95", "most" };
static const char *const measure_names[] = {
    [MEASURE_CORES] = "cores", [MEASURE_CPU] = "cpu", [MEASURE_RESIDENT] = "memory", [MEASURE_TIME] = "time"
};

/* One measure over all the runs. What is unknown is NAN. */
struct summary {
    double requested; /* the most, for all slots */
    int place;        /* of its resource in sized_resources, or -1 */
    double spread[SPREAD_COUNT];
    double percent; /* of all that was requested */
};

static int compare_numbers(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static struct summary summarize(const struct vec *runs, enum measure measure, unsigned for_whole_job)
{
    static const size_t percentiles[SPREAD_COUNT] = { 0, 50, 95, 100 };
    struct summary summary = { NAN, -1 };
    AUTO(freep) double *values = xcalloc(runs->count, sizeof *values);
    double all_used = 0, all_asked = 0;
    size_t count = 0;
    EACH (struct sized_run, run, runs) {
        int place;
        double asked = sized_run_request(run, measure, for_whole_job, &place), used = run->used[measure],
               weight = measure == MEASURE_CORES ? run->used[MEASURE_TIME] : 1;
        if (asked > 0 && !(asked <= summary.requested)) {
            summary.requested = asked;
            summary.place = place;
        }
        /* A host reports on a new run only after a while. */
        if (run->used[MEASURE_RESIDENT] <= 0 &&
            (measure == MEASURE_RESIDENT || (run->is_running && measure != MEASURE_TIME)))
            continue;
        values[count++] = used;
        all_used += asked > 0 ? weight * used : 0;
        all_asked += weight * asked;
    }
    qsort(values, count, sizeof *values, compare_numbers);
    for (size_t i = 0; i < SPREAD_COUNT; i++) /* by the nearest rank */
        summary.spread[i] = count ? values[MAX(1, (count * percentiles[i] + 99) / 100) - 1] : NAN;
    summary.percent = all_asked > 0 ? 100 * all_used / all_asked : NAN;
    return summary;
}

/* NULL if there is nothing to ask for. `slots` is 0 to leave them as they are. */
static char *format_options(const struct sized_job *job, uint32_t slots, const struct strv *resources)
{
    struct buf text = { 0 };
    if (slots && job->pe)
        buf_printf(&text, "-pe %s %u", job->pe, slots);
    if (resources->count) {
        buf_separate(&text, " ");
        buf_puts(&text, "-l ");
        strv_join(resources, ",", &text);
    }
    return text.data;
}

static void print_line(const char *label, const char *text)
{
    AUTO(buf_free) struct buf printable = { 0 };
    if (!text)
        return;
    text_append_printable(&printable, text);
    printf("%s%s\n", label, printable.data);
}

static void add_count(struct buf *out, uint32_t count, const char *what)
{
    if (count)
        buf_printf(out, "%s%u %s", out->size ? ", " : "", count, what);
}

static void print_heading(const struct sized_job *job)
{
    AUTO(buf_free) struct buf counts = { 0 };
    for (enum end_state state = 0; state < END_STATE_COUNT; state++)
        add_count(&counts, job->by_state[state], end_state_name(state));
    add_count(&counts, job->running, "running");
    add_count(&counts, job->waiting, "waiting");
    AUTO(freep) char *heading = xasprintf("%u (%s) of %s: %s", job->job, job->name, job->owner, buf_text(&counts));
    print_line("Job ", heading);
}

static void put_amount(struct table *table, enum measure measure, double amount)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (measure == MEASURE_CORES) {
        table_number(table, amount, 2);
        return;
    }
    if (!isnan(amount) && measure == MEASURE_RESIDENT)
        format_size(&text, amount, 1);
    else if (!isnan(amount))
        format_duration(&text, round(amount));
    table_text(table, text.data);
}

static void print_table(const struct sized_job *job, unsigned for_whole_job)
{
    struct table table = { .format = TABLE_TEXT };
    size_t first = job->runs.count > 1 ? LEAST : MOST;
    table_add_column(&table, "", true);
    table_add_column(&table, "by", true);
    table_add_column(&table, "requested", false);
    for (size_t i = first; i < SPREAD_COUNT; i++)
        table_add_column(&table, first == LEAST ? spread_names[i] : "used", false);
    table_add_column(&table, "efficiency", false);
    table_start(&table, NULL);
    for (enum measure measure = 0; measure < ARRAY_SIZE(measure_names); measure++) {
        struct summary summary = summarize(&job->runs, measure, for_whole_job);
        AUTO(freep) char *percent = isnan(summary.percent) ? NULL : xasprintf("%.0f%%", summary.percent);
        table_text(&table, measure_names[measure]);
        table_text(&table, measure == MEASURE_CORES ? "slots"
                           : summary.place < 0      ? NULL
                                                    : sized_resources[summary.place].name);
        put_amount(&table, measure, summary.requested);
        for (size_t i = first; i < SPREAD_COUNT; i++)
            put_amount(&table, measure, summary.spread[i]);
        table_text(&table, percent);
        table_end_row(&table);
    }
    table_finish(&table);
}

void efficiency_print_text(const struct sized_job *job, unsigned for_whole_job)
{
    print_heading(job);
    if (job->runs.count == 0) {
        puts("No run has started.");
        return;
    }
    AUTO(fitting_free) struct fitting fitting = fitting_find(&job->runs, for_whole_job);
    AUTO(freep) char *options = format_options(job, 0, &fitting.resources),
                     *with_fewer = format_options(job, fitting.fewer_slots, &fitting.resources_of_fewer);
    print_table(job, for_whole_job);
    print_line("Suggested request: ", options);
    print_line("With fewer slots:  ", with_fewer);
    EACH (char, note, &fitting.notes)
        puts(note);
}

static void put_summary(struct json_writer *json, enum measure measure, struct summary summary)
{
    json_open(json, measure_names[measure], '{');
    json_put_text(json, "resource", summary.place < 0 ? NULL : sized_resources[summary.place].name);
    json_put_number(json, "requested", summary.requested);
    for (size_t i = 0; i < SPREAD_COUNT; i++)
        json_put_number(json, spread_names[i], round(summary.spread[i] * 1000) / 1000);
    json_put_number(json, "efficiency", round(summary.percent * 10) / 10);
    json_close(json, '}');
}

void efficiency_put_json(struct json_writer *json, const struct sized_job *job, unsigned for_whole_job)
{
    AUTO(fitting_free) struct fitting fitting =
        job->runs.count ? fitting_find(&job->runs, for_whole_job) : (struct fitting){ 0 };
    AUTO(freep) char *options = format_options(job, 0, &fitting.resources),
                     *with_fewer = format_options(job, fitting.fewer_slots, &fitting.resources_of_fewer);
    json_open(json, NULL, '{');
    json_put_integer(json, "job_number", job->job);
    json_put_text(json, "job_name", job->name);
    json_put_text(json, "owner", job->owner);
    json_open(json, "runs", '{');
    for (enum end_state state = 0; state < END_STATE_COUNT; state++)
        json_put_integer(json, end_state_name(state), job->by_state[state]);
    json_put_integer(json, "running", job->running);
    json_put_integer(json, "waiting", job->waiting);
    json_close(json, '}');
    for (enum measure measure = 0; measure < ARRAY_SIZE(measure_names); measure++)
        put_summary(json, measure, summarize(&job->runs, measure, for_whole_job));
    json_put_text(json, "suggested", options);
    json_put_text(json, "suggested_with_fewer_slots", with_fewer);
    json_open(json, "notes", '[');
    EACH (char, note, &fitting.notes)
        json_put_text(json, NULL, note);
    json_close(json, ']');
    json_close(json, '}');
}
