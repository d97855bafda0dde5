#include "table.h"

#include "base/text.h"
#include "client/status.h"

#include <ctype.h>
#include <math.h>

/* A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe makes it text. */
void csv_escape(struct buf *out, const char *text)
{
    AUTO(buf_free) struct buf printable = { 0 };
    text_append_printable(&printable, text);
    char first = text[strspn(text, BLANKS)];
    buf_puts(out, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (const char *at = buf_text(&printable); *at; at++)
        buf_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    buf_putc(out, '"');
}

static void put_cell(struct table *table, const char *text, bool is_title)
{
    bool is_text = table->is_text.items[table->column], first = table->column++ == 0;
    AUTO(buf_free) struct buf printable = { 0 };
    if (table->format == TABLE_CSV) {
        buf_puts(&table->out, first ? "" : ",");
        if (text && is_text && !is_title)
            csv_escape(&table->out, text);
        else
            buf_puts(&table->out, text_or(text, ""));
        return;
    }
    text_append_printable(&printable, text_or(text, "-"));
    for (size_t i = 0; is_title && i < printable.size; i++)
        printable.data[i] = (char)toupper(text[i]);
    strv_push(&table->cells, buf_text(&printable));
}

void table_add_column(struct table *table, const char *name, bool is_text)
{
    strv_push(&table->names, name);
    ids_push(&table->is_text, is_text);
}

void table_start(struct table *table, const char *list)
{
    if (table->format == TABLE_JSON) {
        table->json.out = &table->out;
        status_open_json(&table->json, list);
        return;
    }
    EACH (char, name, &table->names)
        put_cell(table, name, true);
    table_end_row(table);
}

const char *table_next_key(struct table *table)
{
    if (table->column == 0)
        json_open(&table->json, NULL, '{');
    return table->names.items[table->column++];
}

void table_text(struct table *table, const char *text)
{
    if (table->format == TABLE_JSON)
        json_put_text(&table->json, table_next_key(table), text);
    else
        put_cell(table, text, false);
}

void table_number(struct table *table, double number, int decimals)
{
    char text[64];
    snprintf(text, sizeof text, "%.*f", decimals, number);
    if (table->format == TABLE_JSON)
        json_put_number(&table->json, table_next_key(table), strtod(text, NULL));
    else
        put_cell(table, isfinite(number) ? text : NULL, false);
}

void table_end_row(struct table *table)
{
    if (table->format == TABLE_JSON)
        json_close(&table->json, '}');
    else if (table->format != TABLE_TEXT)
        buf_putc(&table->out, '\n');
    table->column = 0;
    status_flush(&table->out, false);
}

static uint32_t characters_in(const char *text)
{
    uint32_t count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xc0) != 0x80;
    return count;
}

static void lay_out(struct table *table)
{
    uint32_t columns = table->names.count;
    AUTO(freep) uint32_t *widths = xcalloc(columns, sizeof *widths);
    for (uint32_t i = 0; i < table->cells.count; i++)
        widths[i % columns] = MAX(widths[i % columns], characters_in(table->cells.items[i]));
    for (uint32_t i = 0; i < table->cells.count; i++) {
        const char *cell = table->cells.items[i];
        uint32_t column = i % columns;
        int padding = (int)(widths[column] - characters_in(cell)), left = table->is_text.items[column] ? 0 : padding;
        bool is_last = column + 1 == columns;
        buf_printf(&table->out, "%*s%s%*s%s", left, "", cell, is_last ? 0 : padding - left, "", is_last ? "\n" : "  ");
        status_flush(&table->out, false);
    }
}

void table_end_rows(struct table *table)
{
    if (table->format == TABLE_JSON)
        json_close(&table->json, ']');
}

void table_finish(struct table *table)
{
    if (table->format == TABLE_JSON)
        json_close(&table->json, '}');
    else if (table->format == TABLE_TEXT)
        lay_out(table);
    status_flush(&table->out, true);
    buf_free(&table->out);
    strv_free(&table->names);
    strv_free(&table->cells);
    ids_free(&table->is_text);
}
