#include "report_table.h"

static const struct figure {
    const char *name;
    int decimals, decimals_for_programs;
} figures[] = {
    { "jobs" },          { "failed" },        { "slot_hours", 1, 6 }, { "gpu_hours", 1, 6 }, { "cpu_hours", 1, 6 },
    { "cpu_eff", 1, 3 }, { "mem_eff", 1, 3 }, { "wait_p50" },         { "wait_p90" },        { "wait_p99" },
    { "wait_max" },
};

static void figures_of(const struct usage_row *row, double ret[ARRAY_SIZE(figures)])
{
    const double values[] = {
        (double)row->jobs,
        (double)row->failed,
        row_hours(row, SLOT_SECONDS),
        row_hours(row, GPU_SECONDS),
        row_hours(row, CPU_MILLIONTHS),
        percent_of(row_hours(row, CPU_MILLIONTHS), row_hours(row, SLOT_SECONDS)),
        percent_of(row_hours(row, MEMORY_USED), row_hours(row, MEMORY_ASKED)),
        waits_percentile(&row->waits, 50),
        waits_percentile(&row->waits, 90),
        waits_percentile(&row->waits, 99),
        row->waits.count ? (double)row->longest_wait : NAN,
    };
    _Static_assert(ARRAY_SIZE(values) == ARRAY_SIZE(figures), "a value for each column");
    memcpy(ret, values, sizeof values);
}

static void put_figures(struct table *table, const struct usage_row *row)
{
    bool for_people = table->format == TABLE_TEXT || table->format == TABLE_HTML;
    double values[ARRAY_SIZE(figures)];
    figures_of(row, values);
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        table_number(table, values[i], for_people ? figures[i].decimals : figures[i].decimals_for_programs);
    table_end_row(table);
}

static void put_json_total(struct json_writer *json, const struct usage_row *total)
{
    double values[ARRAY_SIZE(figures)];
    figures_of(total, values);
    json_open(json, "total", '{');
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        double scale = pow(10, figures[i].decimals_for_programs);
        json_put_number(json, figures[i].name, round(values[i] * scale) / scale);
    }
    json_close(json, '}');
}

/* CSV has no total, which would be summed with the rest. */
void report_print_table(const struct report_result *result, enum table_format format)
{
    const struct usage_row *total = result->rows[VIEW_TOTAL].items[0];
    struct table table = { .format = format };
    EACH (char, key, &result->keys)
        table_add_column(&table, key, true);
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        table_add_column(&table, figures[i].name, false);
    table_start(&table, "report");
    EACH (struct usage_row, row, &result->rows[VIEW_ASKED]) {
        for (size_t i = 0; i < result->keys.count; i++)
            table_text(&table, row_key(row, i));
        put_figures(&table, row);
    }
    if (format == TABLE_TEXT || format == TABLE_HTML) {
        for (size_t i = 0; i < result->keys.count; i++)
            table_text(&table, i ? "" : "TOTAL");
        put_figures(&table, total);
    }
    table_end_rows(&table);
    if (format == TABLE_JSON)
        put_json_total(&table.json, total);
    table_finish(&table);
}
