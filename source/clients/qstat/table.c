#include "table.h"

#include "base/number.h"
#include "views/fields.h"

#define MOST_ALIGNED 48 /* a longer cell pushes the rest of its line aside, and no other line */

void table_print_help(void)
{
    for (const struct row_field *field = row_fields; field < row_fields + row_field_count; field++)
        printf("%-10s %s\n", field->name, field->help);
}

static char *format_value(struct cell_value value)
{
    struct buf out = { 0 };
    if (value.kind == VALUE_TEXT)
        text_append_printable(&out, value.text);
    else if (value.kind == VALUE_TIME)
        buf_puts(&out, status_date((uint64_t)value.number, DATE_ISO));
    else if (value.kind == VALUE_SECONDS)
        format_duration(&out, value.number);
    else if (value.kind == VALUE_BYTES)
        format_size(&out, value.number, 1);
    else if (value.kind != VALUE_NONE)
        buf_put_fixed(&out, value.number, value.kind == VALUE_COUNT ? 0 : 5);
    free(value.text);
    for (char *at = out.data; at && (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    return out.size ? buf_take(&out) : xstrdup("-");
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static bool has_field(const struct vec *fields, const char *name)
{
    EACH (const struct row_field, field, fields)
        if (streq(field->name, name))
            return true;
    return false;
}

static void print_text(const struct vec *fields, const struct vec *rows)
{
    AUTO(strv_free) struct strv cells = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    AUTO(freep) size_t *widths = xcalloc(fields->count, sizeof *widths);
    bool has_tasks = has_field(fields, "tasks");
    EACH (const struct row_field, field, fields)
        strv_push(&cells, field->name);
    EACH (struct job_row, row, rows)
        EACH (const struct row_field, field, fields)
            strv_push_owned(&cells, row->tasks && !has_tasks && streq(field->name, "job")
                                        ? xasprintf("%u.%s", row->job, row->tasks)
                                        : format_value(field->get(row)));
    for (uint32_t i = 0; i < cells.count; i++)
        if (width_of(cells.items[i]) <= MOST_ALIGNED)
            widths[i % fields->count] = MAX(widths[i % fields->count], width_of(cells.items[i]));
    for (uint32_t i = 0; i < cells.count; i++) {
        size_t column = i % fields->count, gap = widths[column] - MIN(widths[column], width_of(cells.items[i])) + 2;
        buf_puts(&out, cells.items[i]);
        if (column + 1 < fields->count)
            buf_put_padded(&out, "", gap, gap);
        else
            buf_putc(&out, '\n');
        status_flush(&out, i + 1 == cells.count);
    }
}

static void print_json(const struct vec *fields, const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    bool adds_tasks = has_field(fields, "job") && !has_field(fields, "tasks");
    status_open_json(&json, "jobs");
    EACH (struct job_row, row, rows) {
        json_open(&json, NULL, '{');
        row_fields_put_json(&json, fields, row);
        if (adds_tasks && row->tasks)
            json_put_text(&json, "tasks", row->tasks);
        json_close(&json, '}');
        status_flush(&out, false);
    }
    status_close_json(&json);
    status_flush(&out, true);
}

void table_print(const struct vec *fields, const struct vec *rows, enum format format)
{
    if (format == FORMAT_JSON)
        print_json(fields, rows);
    else if (rows->count)
        print_text(fields, rows);
}
