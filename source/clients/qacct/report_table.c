#include "report_table.h"

#include "base/text.h"
#include "client/markup.h"
#include "columns.h"

static int decimals_of(const struct column *column, enum table_format format)
{
    static const int decimals[][2] = { [UNIT_HOURS] = { 1, 6 }, [UNIT_PERCENT] = { 1, 3 }, [UNIT_MONEY] = { 2, 2 } };
    return decimals[column->unit][format != TABLE_TEXT];
}

static void put_figures(struct table *table, const struct report *report, const struct usage_row *row)
{
    ITEMS_EACH (const struct column, column, &report->columns)
        table_number(table, column->value(report, row, column->parameter), decimals_of(column, table->format));
    table_end_row(table);
}

static void put_json_rest(struct json_writer *json, const struct report *report)
{
    json_open(json, "total", '{');
    ITEMS_EACH (const struct column, column, &report->columns) {
        double scale = pow(10, decimals_of(column, TABLE_JSON));
        json_put_number(json, column->name,
                        round(column->value(report, report_total(report), column->parameter) * scale) / scale);
    }
    json_close(json, '}');
    json_put_text(json, "title", report->title);
    json_put_integer(json, "judged_records", (int64_t)report->judged);
    json_put_list(json, "notes", &report->notes);
}

static void put_line(FILE *file, const char *start, const char *text)
{
    AUTO(buf_free) struct buf printable = { 0 };
    text_append_printable(&printable, text);
    fprintf(file, "%s%s\n", start, buf_text(&printable));
}

/* CSV has no total, which would be summed with the rest, and no other line. */
void report_print_table(const struct report *report, enum table_format format)
{
    struct table table = { .format = format };
    if (format == TABLE_TEXT)
        put_line(stdout, "Usage ", report->title);
    EACH (char, key, &report->keys)
        table_add_column(&table, key, true);
    ITEMS_EACH (const struct column, column, &report->columns)
        table_add_column(&table, column->name, false);
    table_start(&table, "report");
    EACH (struct usage_row, row, &report->views[VIEW_ASKED].rows) {
        for (size_t i = 0; i < report->keys.count; i++)
            table_text(&table, row_key(row, i));
        put_figures(&table, report, row);
    }
    if (format == TABLE_TEXT) {
        for (size_t i = 0; i < report->keys.count; i++)
            table_text(&table, i ? "" : "TOTAL");
        put_figures(&table, report, report_total(report));
    }
    table_end_rows(&table);
    if (format == TABLE_JSON)
        put_json_rest(&table.json, report);
    table_finish(&table);
    fflush(stdout); /* command_finish() looks for errors */
    for (uint32_t i = 0; format != TABLE_JSON && i < report->notes.count; i++)
        put_line(format == TABLE_TEXT ? stdout : stderr, format == TABLE_TEXT ? "" : "qacct: ", report->notes.items[i]);
}
